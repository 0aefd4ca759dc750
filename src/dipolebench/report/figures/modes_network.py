"""Support frequency on the cortex, and the network of locations that are active together."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from dipolebench.analysis.ambiguity.sensors import TITLES
from dipolebench.analysis.labels import place
from dipolebench.arrays import Array
from dipolebench.report.figures.cortex import ACTIVITY_COLOURS, Cortex, draw_cortex, mark_vertices
from dipolebench.report.figures.style import TRUE_COLOUR, add_numbers, coordinates, new_figure, say_missing

VIEWS = (("left lateral", "right lateral"), ("left medial", "right medial"))
# Rarer locations are not drawn.
LEAST_FREQUENCY = 0.01
MOST_NODES, MOST_LINES = 24, 40
SCALE = mpl.cm.ScalarMappable(mpl.colors.PowerNorm(0.5, 0, 1), ACTIVITY_COLOURS)


def draw(cubes: Sequence[xr.Dataset]) -> Figure:
    figure = new_figure(2.6 * len(cubes) + 0.4)
    cortex = Cortex(cubes[0]["inflated_mm"].values, cubes[0]["triangles"].values, cubes[0]["is_left"].values)
    grid = figure.add_gridspec(2 * len(cubes), 3, width_ratios=(1, 1, 1.7))
    for i, cube in enumerate(cubes):
        frequency = cube["support_frequency"].values
        shown = np.argsort(frequency, kind="stable")[np.sort(frequency) >= LEAST_FREQUENCY]
        where = {"sensors": cube.attrs["sensors"], "location": shown}
        add_numbers(
            figure, **where, **coordinates(cube["position_mm"].values[shown]), frequency=frequency[shown]
        )
        for row, column in np.ndindex(2, 2):
            view = VIEWS[row][column]
            axes = figure.add_subplot(grid[2 * i + row, column])
            draw_cortex(axes, cortex, view)
            seen = shown[cortex.best_views(shown) == view]
            mark_vertices(axes, cortex, view, seen, **_dots(frequency[seen]))
            if "true_location" in cube:
                mark_vertices(axes, cortex, view, cube["true_location"].values, s=110)
            axes.set_title(view.capitalize(), fontsize=6, color="0.35", pad=1)
        axes = figure.add_subplot(grid[2 * i : 2 * i + 2, 2])
        title = f"{TITLES[cube.attrs['sensors']]}: spread {float(cube['spread_mm']):.1f} mm"
        axes.set_title(title, fontweight="bold")
        _network(figure, axes, cube, shown[-MOST_NODES:])
    figure.colorbar(
        SCALE,
        ax=figure.axes,
        label="Support frequency",
        location="bottom",
        shrink=0.3,
        ticks=[0, 0.05, 0.2, 0.5, 1],
        pad=0.01,
    )
    return figure


def _dots(frequency: Array) -> dict[str, Any]:
    return {
        "s": 6 + 34 * frequency,
        "facecolors": SCALE.to_rgba(frequency),
        "edgecolors": "0.2",
        "linewidths": 0.3,
    }


def _network(figure: Figure, axes: Axes, cube: xr.Dataset, nodes: Array) -> None:
    """Each hemisphere on its own side of a circle, the front at the top."""
    if not len(nodes):
        say_missing(axes, "No location is active")
        return
    positions = cube["position_mm"].values
    nodes = nodes[np.argsort(-positions[nodes, 1], kind="stable")]
    is_left = cube["is_left"].values[nodes]
    angles = np.empty(len(nodes))
    for side, sign in (is_left, 1), (~is_left, -1):
        angles[side] = np.pi / 2 + sign * np.linspace(0, np.pi, side.sum() + 2)[1:-1]
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    together = np.triu(cube["coactivation"].sel(active=nodes, partner=nodes).values, 1)
    for a, b in np.argwhere(together > np.sort(together, axis=None)[-MOST_LINES - 1 :][0]):
        add_numbers(
            figure,
            sensors=cube.attrs["sensors"],
            location=nodes[a],
            partner=nodes[b],
            frequency=together[a, b],
        )
        bend = (points[a] + points[b]) / 6
        curve = Path([points[a], bend, points[b]], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        share = together[a, b] / together.max()
        axes.add_patch(
            PathPatch(curve, fill=False, color="0.15", linewidth=0.2 + 1.6 * share, alpha=0.15 + 0.75 * share)
        )
    axes.scatter(points[:, 0], points[:, 1], zorder=3, **_dots(cube["support_frequency"].values[nodes]))
    true = cube["true_location"].values if "true_location" in cube else ()
    for node, point, angle, left in zip(nodes, points, np.degrees(angles), is_left, strict=True):
        axes.text(
            1.1 * point[0],
            1.1 * point[1],
            place(positions[node]),
            rotation=angle - 180 * left,
            rotation_mode="anchor",
            ha="right" if left else "left",
            va="center",
            fontsize=5,
            color=TRUE_COLOUR if node in true else "black",
            fontweight="bold" if node in true else "normal",
        )
    axes.set(xlim=(-1.9, 1.9), ylim=(-1.9, 1.9), aspect="equal")
    axes.set_axis_off()
