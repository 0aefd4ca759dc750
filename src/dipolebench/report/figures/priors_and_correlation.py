"""The paper's Figure 11: bilateral against unilateral priors, and EBB by the correlation of its sources."""

import contextlib
import itertools
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dipolebench.analysis.statistics.comparisons import Row, t_test_rows
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM, NotRun, Scores
from dipolebench.arrays import Array
from dipolebench.report.figures.panels import add_means, configuration_title, plot_means, snr_axis
from dipolebench.report.figures.style import PAGE_WIDTH, method_styles, new_figure, numbers_of, say_missing

MARK_HEIGHT = -0.08


class Panel(NamedTuple):
    title: str
    methods: tuple[str, str]  # in the order of `t_tests.csv`
    configurations: tuple[str, str]
    labels: tuple[str, str]


def _priors(scheme: str) -> Panel:
    methods = f"{scheme}_uni", f"{scheme}_bi"
    return Panel(configuration_title("two_sym_high"), methods, ("two_sym_high",) * 2, methods)


def _correlation(title: str, stem: str) -> Panel:
    return Panel(title, ("ebb", "ebb"), (f"{stem}_high", f"{stem}_low"), ("ebb, high", "ebb, low"))


PANELS = (
    _priors("ard"),
    _priors("gs"),
    _correlation("Two symmetric,\nby correlation", "two_sym"),
    _correlation("Two asymmetric,\nby correlation", "two_asym"),
    _correlation("Three,\nby correlation", "three"),
)


def draw(scores: Scores) -> Figure:
    curves = {}
    for panel in PANELS:
        with contextlib.suppress(NotRun):
            places = zip(panel.methods, panel.configurations, strict=True)
            curves[panel] = [scores.data_sets("sai", method, [name], scores.snrs) for method, name in places]
    if not curves:
        figure = new_figure(0.8, width=4.5)
        say_missing(figure.add_subplot(), "The grid has none of the pairs that this figure compares.")
        return figure
    # A row for the priors and one for the correlation, each centred.
    rows = [list(row) for _, row in itertools.groupby(curves, lambda panel: panel.methods[0] == "ebb")]
    widest = max(map(len, rows))
    figure = new_figure(2.1 * len(rows), PAGE_WIDTH * widest / 3)
    grid = figure.add_gridspec(len(rows), 2 * widest)
    significant = [row for row in t_test_rows(scores, ["sai"]) if row["significant"]]
    for i, row in enumerate(rows):
        for j, panel in enumerate(row):
            start = widest - len(row) + 2 * j
            axes = figure.add_subplot(grid[i, start : start + 2], title=panel.title)
            marked = _draw_panel(axes, scores, panel, curves[panel], significant)
            for method, name, curve in zip(panel.methods, panel.configurations, curves[panel], strict=True):
                add_means(
                    figure,
                    "sai",
                    curve[None, None],
                    method=[method],
                    configuration=[name],
                    snr_db=scores.snrs,
                )
                for numbers in numbers_of(figure)[-len(scores.snrs) :]:
                    numbers["significant"] = numbers["snr_db"] in marked
    return figure


def _draw_panel(
    axes: Axes, scores: Scores, panel: Panel, curves: list[Array], significant: list[Row]
) -> list[float]:
    """Returns the SNRs at which the curves differ significantly."""
    styles = method_styles(panel.methods)
    for curve, method, label, line in zip(curves, panel.methods, panel.labels, ("--", "-"), strict=True):
        fill = {"markerfacecolor": "white"} if line == "--" else {}
        plot_means(axes, scores.snrs, curve, label=label, linestyle=line, **styles[method], **fill)
    place = ("method_a", "method_b", "configuration_a", "configuration_b")
    marked = {
        row["snr_db"]
        for row in significant
        if tuple(map(row.get, place)) == panel.methods + panel.configurations
    }
    snrs = [snr for snr in scores.snrs if snr in marked]
    axes.scatter(snrs, [MARK_HEIGHT] * len(snrs), s=14, color="black", marker="s", linewidths=0)
    axes.set(ylim=(2 * MARK_HEIGHT, 1.04), ylabel=f"SAI at {SEARCH_SIZE_MM:g} mm")
    snr_axis(axes, scores.snrs)
    axes.legend(loc="best", bbox_to_anchor=(0, 0.12, 1, 0.88))
    return snrs
