"""A figure of before and now for each change, and the trend over earlier reports."""

from collections.abc import Sized

from reportgen.document.context import Context
from reportgen.document.gate.rows import Row
from reportgen.document.parts import Figure, Topic
from reportgen.figures.panel import FULL_WIDTH, HALF_WIDTH, Panel
from reportgen.figures.plots import changes as plots
from reportgen.model.changes import GateTest, Trend
from reportgen.text.sentences import paragraph


def change_figure(row: Row) -> Figure:
    change, metric = row.change, row.metric
    panel, caption = _panel_and_caption(row)
    where = metric.words.on(change.problem) if change.test is GateTest.PROBLEM else ""
    return Figure(row.anchor, title=f"{row.algorithm}{where}", caption=caption, panel=panel, topic=change_topic(row))


def change_topic(row: Row) -> Topic:
    """A case that is better at some efforts and worse at others has two rows, which share one picture."""
    change = row.change
    kind = {GateTest.FAILED_RUNS: "lost-runs", GateTest.DRIFT: "drift"}.get(change.test, "change")
    problem = change.problem if kind == "change" else ""
    return Topic(kind, metric=_further_label(row.metric), algorithm=change.algorithm, problem=problem)


def _further_label(context: Context) -> str:
    return context.label if context.main else ""


def _panel_and_caption(row: Row) -> tuple[Panel, str]:
    change, metric = row.change, row.metric
    changes, trend, colour = metric.analysis.changes, metric.analysis.trend, metric.style.colour(change.algorithm)
    assert changes is not None
    if change.test is GateTest.FAILED_RUNS:
        cases = [case for case in changes.lost if case.algorithm == change.algorithm]
        return plots.lost_runs(cases, colour), f"The share of its runs that were lost.{_largest_only(cases)}"
    if change.test is GateTest.DRIFT and trend:
        return _trend_panel(trend, metric, [change.algorithm], HALF_WIDTH), _trend_caption(trend, metric)
    net = " They are net of the control." if changes.control else ""
    results = [result for (algorithm, _), result in changes.cases.items() if algorithm == change.algorithm]
    if change.test is GateTest.SUITE:
        caption = f"The change of each problem's median at the end.{_largest_only(results)}{net}"
        return plots.by_problem(results, colour), caption
    result = changes.cases[change.algorithm, change.problem]
    if len(result.samples.efforts) > 1:
        what = (
            "The median and the quartiles"
            if result.samples.design.has_traces and result.samples.design.has_values
            else "The share of runs solved"
        )
        return plots.along_runs(result, colour, metric.settings), f"{what}, before and now.{net}"
    return plots.every_run(result, colour), f"Each point is a run, and a bar marks the median.{net}"


def _largest_only(problems: Sized) -> str:
    return f" These are the {plots.MOST_PROBLEMS} largest." if len(problems) > plots.MOST_PROBLEMS else ""


def trend_figure(trend: Trend, context: Context) -> Figure:
    names = [name for _, name in context.style.in_order(context.analysis.records.algorithms)]
    panel = _trend_panel(trend, context, names, FULL_WIDTH)
    title = f"Trend of {context.label}" if context.is_one_of_several else "Trend"
    topic = Topic("trend", metric=_further_label(context))
    return Figure(context.prefix + "trend", title, _trend_caption(trend, context), panel, topic=topic)


def _quantity(context: Context) -> str:
    design = context.words.design
    return f"{design.effort_name} to solve" if design.is_judged_by_success else design.metric.label


def _trend_panel(trend: Trend, context: Context, names: list[str], width: float) -> Panel:
    label = f"median {_quantity(context)}" if trend.medians else "% of the first report"
    rows = {name: context.analysis.records.algorithms.index(name) for name in names}
    return plots.trend_lines(trend, rows, label, context.style, width)


def _trend_caption(trend: Trend, context: Context) -> str:
    if trend.medians:
        what = f"Each report's median final {_quantity(context)}."
    else:
        what = f"The median final {_quantity(context)} against the algorithm's first report, averaged over problems."
    direction = "Lower is better." if context.words.design.is_judged_by_success else f"{context.directions}."
    return paragraph(
        what,
        "Higher is better." if trend.is_turned else direction,
        f"All but {context.settings.control} are net of that control." if trend.is_net_of_control else "",
    )
