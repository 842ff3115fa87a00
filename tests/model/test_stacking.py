import numpy as np
import pandas as pd

from reportgen.model.stacking import stack_tables


def test_blank_columns_absent_columns_and_empty_tables():
    empty = pd.DataFrame(columns=["runs", "p"])
    tables = [empty, pd.DataFrame({"runs": [3], "p": [None]}, [7]), pd.DataFrame({"runs": [4], "p": [0.5], "n": [2]})]
    expected = pd.DataFrame({"runs": [3, 4], "p": np.array([None, 0.5], object), "n": [np.nan, 2]})
    pd.testing.assert_frame_equal(stack_tables(tables), expected)
    assert stack_tables([empty, empty]).shape == (0, 2)
