"""The deciding test written as plainly as possible, to check the fast one against."""

import numpy as np


def plain_step_down(z, penalties=0, bounds=np.inf):
    """Adjusted p-values from z (arrangements, hypotheses), of which the first row is the observed one."""
    scores, observed_z = z * abs(z) - penalties, np.minimum(z[0], bounds)
    observed = observed_z * abs(observed_z) - penalties
    order, p, highest = np.argsort(-observed), np.ones(z.shape[1]), 0
    for place, hypothesis in enumerate(order):
        share = np.mean(scores[:, order[place:]].max(axis=1) >= observed[hypothesis] - 1e-4)
        p[hypothesis] = highest = max(highest, share if observed_z[hypothesis] > 1e-9 else 1)
    return p
