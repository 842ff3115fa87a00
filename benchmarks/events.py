"""Write a million TensorBoard scalars, or time their loading: python events.py write|tbparse|reportgen FOLDER ENCODING

Each tool runs in its own environment, and prints the CPU seconds that it took after its imports.
"""

import itertools
import sys
import time
from pathlib import Path

import numpy as np

ALGORITHMS, PROBLEMS, SEEDS, STEPS = 4, 5, 5, 10_000
SCALARS = ALGORITHMS * PROBLEMS * SEEDS * STEPS
TAG = "charts/episodic_return"


def write(folder: Path, encoding: str) -> None:
    """All scalars have one tag, so that both tools hand back every one."""
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboardX.record_writer import RecordWriter

    rng = np.random.default_rng(0)
    for algorithm, problem, seed in itertools.product(range(ALGORITHMS), range(PROBLEMS), range(SEEDS)):
        (run := folder / f"Env{problem}-v0__algo{algorithm}__{seed}__1798800000").mkdir(parents=True)
        writer = RecordWriter(str(run / "events.out.tfevents.1798800000.host"))
        writer.write(Event(wall_time=1798800000, file_version="brain.Event:2").SerializeToString())
        for step, number in enumerate(rng.normal(0.1 * algorithm, 1, STEPS).cumsum(), 1):
            event = Event(wall_time=1798800000 + step, step=100 * step)
            if encoding == "tensors":
                tensor = {"dtype": "DT_FLOAT", "tensor_content": np.float32(number).tobytes()}
                event.summary.value.add(tag=TAG, tensor=tensor, metadata={"plugin_data": {"plugin_name": "scalars"}})
            else:
                event.summary.value.add(tag=TAG, simple_value=number)
            writer.write(event.SerializeToString())
        writer.close()


def tbparse(folder: Path, encoding: str) -> None:
    import tensorflow  # noqa: F401 (tbparse would import it on the clock)
    from tbparse import SummaryReader

    kind = "tensors" if encoding == "tensors" else "scalars"
    start = time.process_time()
    frame = getattr(SummaryReader(str(folder), extra_columns={"dir_name"}, event_types={kind}), kind)
    assert len(frame) == SCALARS
    print(time.process_time() - start)


def reportgen(folder: Path, encoding: str) -> None:
    from reportgen.readers.load import load_records
    from reportgen.settings import Settings

    start = time.process_time()
    records = load_records([str(folder)], Settings(pattern="{problem}__{algorithm}__{run}__*/*"))
    assert records.runs["records"].sum() == SCALARS
    print(time.process_time() - start)


if __name__ == "__main__":
    {"write": write, "tbparse": tbparse, "reportgen": reportgen}[sys.argv[1]](Path(sys.argv[2]), sys.argv[3])
