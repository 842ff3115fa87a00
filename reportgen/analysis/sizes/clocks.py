"""The doubt about a time that comes from how its effort was counted."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.align.alignment import rounded_clocks
from reportgen.analysis.align.counting import counted_from_zero
from reportgen.analysis.align.grid import checkpoints
from reportgen.analysis.sizes.solve_times import Times
from reportgen.model.traces import Traces


def allow_for_clocks(times: Times, traces: Traces) -> Times:
    """Whole efforts beside fractions may be off by one either way, and those counted from 0 are one step short."""
    is_certainly_short, steps = counted_from_zero(traces)
    is_rounded = rounded_clocks(traces, [None] * len(traces.algorithms))
    if is_rounded.any() and traces.design.has_traces:
        is_rounded = rounded_clocks(traces, checkpoints(traces))
    if not (is_rounded.any() or steps.any()):
        return times
    earlier, later = is_rounded - is_certainly_short * steps, np.maximum(is_rounded, steps)
    return replace(
        times,
        earliest=np.maximum(times.earliest - traces.each_run(earlier)[:, None], 0),
        latest=times.latest + traces.each_run(later)[:, None],
    )
