"""The paper's Figure 11: bilateral against unilateral priors, and EBB by the correlation of its sources."""

from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dipolebench.analysis.statistics.comparisons import Row, t_test_rows
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM, NotRun, Scores
from dipolebench.report.figures.panels import configuration_title, plot_means, snr_axis
from dipolebench.report.figures.style import method_styles, new_figure, say_missing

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
    figure = new_figure(4.2)
    spans = ((0, slice(1, 3)), (0, slice(3, 5)), (1, slice(0, 2)), (1, slice(2, 4)), (1, slice(4, 6)))
    grid = figure.add_gridspec(2, 6)
    significant = [row for row in t_test_rows(scores, ["sai"]) if row["significant"]]
    for panel, span in zip(PANELS, spans, strict=True):
        axes = figure.add_subplot(grid[span], title=panel.title)
        try:
            _draw_panel(axes, scores, panel, significant)
        except NotRun as lack:
            say_missing(axes, "not run:\n" + str(lack).replace(", ", ",\n"))
    return figure


def _draw_panel(axes: Axes, scores: Scores, panel: Panel, significant: list[Row]) -> None:
    places = zip(panel.methods, panel.configurations, strict=True)
    curves = [scores.data_sets("sai", method, [name], scores.snrs) for method, name in places]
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
