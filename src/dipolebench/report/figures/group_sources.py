"""Where on the brain, and when, the sources of many recordings fall."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.ndimage import gaussian_filter

from dipolebench.analysis.group.outcomes import Outcome, counted, split
from dipolebench.arrays import Array
from dipolebench.head import template
from dipolebench.report.figures.style import add_numbers, method_styles, new_figure, plain, say_missing

MOST_ROWS = 12
# The MNI axes to the right and to the top of each view.
VIEWS = {"From the right": (1, 2), "From behind": (0, 2), "From above": (0, 1)}
ENDS = (("L", "R"), ("P", "A"))
OUTLINE: dict[str, Any] = {"edgecolors": "black", "linewidths": 0.3}
PIXEL_MM = 1.5
AREAS = (50, 18)  # of the marker of a recording's largest source, and of the others


def draw(group: list[Outcome]) -> Figure:
    pools = split((each for each in group if "error" not in each), lambda each: each["label"])
    if len(pools) > MOST_ROWS:
        pools = {f"All {len(pools)} conditions": [each for own in pools.values() for each in own]}
    figure = new_figure(0.5 + 1.4 * max(len(pools), 1))
    if not pools:
        say_missing(figure.add_subplot(), "No recording was inverted")
        return figure
    styles = analysis_styles(group)
    grid = figure.subplots(len(pools), 4, squeeze=False, sharex="col", width_ratios=[1.35, 1.1, 0.85, 1.6])
    cortex = np.vstack([template.surface("white", side)[0] for side in ("lh", "rh")])
    for row, (label, pool) in zip(grid, pools.items(), strict=True):
        for axes, (title, view) in zip(row, VIEWS.items(), strict=False):
            _glass_brain(axes, cortex[:, view], ENDS[view[0]], title * (axes in grid[0]))
        row[0].set_ylabel(plain(textwrap.fill(label, 22, max_lines=4)))
        subjects = list(dict.fromkeys(each["subject"] for each in pool))
        for each in filter(counted, pool):
            keys = ("mni_x_mm", "mni_y_mm", "mni_z_mm", "latency_s")
            values = np.array([[source[key] for key in keys] for source in counted(each)])
            look = {"s": np.where(np.arange(len(values)), *AREAS[::-1]), "alpha": 0.85, **OUTLINE}
            look |= styles[each["analysis"]]
            for axes, view in zip(row, VIEWS.values(), strict=False):
                axes.scatter(*values[:, view].T, **look)
            row[3].scatter(1000 * values[:, 3], np.full(len(values), subjects.index(each["subject"])), **look)
            names = {key: each[key] for key in ("recording", "condition", "analysis")}
            add_numbers(figure, **names, **dict(zip(keys, values.T, strict=True)))
        step = -(-len(subjects) // 10)
        row[3].set_yticks(range(0, len(subjects), step), [plain(name[-16:]) for name in subjects[::step]])
        row[3].set_ylim(len(subjects) - 0.5, -0.5)
        if not any(np.isfinite(source["latency_s"]) for each in pool for source in counted(each)):
            reason = "Induced power has no latency" if any(map(counted, pool)) else "No response"
            row[3].text(0.5, 0.5, reason, ha="center", color="0.35", transform=row[3].transAxes)
    grid[0, 3].set_title("Each subject's peaks")
    grid[-1, 3].set_xlabel("Latency (ms)")
    handles = [Line2D([], [], linestyle="none", markersize=5, label=name, **s) for name, s in styles.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=6)
    return figure


def analysis_styles(group: list[Outcome]) -> dict[str, dict[str, Any]]:
    return method_styles(dict.fromkeys(each["analysis"] for each in group))


def _glass_brain(axes: Axes, points: Array, ends: tuple[str, str], title: str) -> None:
    """The template's cortex as if seen through: darker where the eye passes more of it."""
    edges = [
        np.arange(low - 8, high + 8, PIXEL_MM) for low, high in zip(points.min(0), points.max(0), strict=True)
    ]
    density = gaussian_filter(np.histogramdd(points, edges)[0].T, 1.5)
    extent = (edges[0][0], edges[0][-1], edges[1][0], edges[1][-1])
    axes.imshow(np.sqrt(density / density.max()), "Greys", vmin=0.12, vmax=2.2, origin="lower", extent=extent)
    axes.set(xticks=[], yticks=[], title=title, frame_on=False)
    for x, end in zip((0.03, 0.97), ends, strict=True):
        axes.text(x, 0.92, end, ha="center", color="0.35", transform=axes.transAxes)
