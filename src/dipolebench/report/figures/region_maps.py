"""A score of each method at the places of a region, on the cortex."""

from itertools import product

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dipolebench.analysis.statistics.region import region_scores
from dipolebench.analysis.statistics.scenario_scores import level_of
from dipolebench.arrays import Array
from dipolebench.head.head import Head
from dipolebench.report.figures.cortex import SIDE_VIEWS, Cortex, draw_cortex
from dipolebench.report.figures.style import PAGE_WIDTH, add_numbers, method_labels, new_figure, plain
from dipolebench.simulation.scenarios import title_of

# A source colours the cortex this far around it, or to the next vertices of a coarse grid.
REACH_MM = 8.0
LARGEST_ERROR_MM = 40.0
COLOURS, PANEL_INCHES, MOST_COLUMNS = "viridis_r", 1.3, 6


def draw(cube: xr.Dataset, maps: list[Head], score: str) -> Figure:
    """`maps` has each head of the cube."""
    scores, names, level = region_scores(cube), method_labels(cube), cube[level_of(cube)]
    values, heads, ticks = scores[score].values, scores["head"].values.tolist(), None
    label, top = ("Merged error (mm)", LARGEST_ERROR_MM) if score == "error_mm" else ("Miss rate", 1.0)
    shades = values
    if score == "weakest":  # in steps of the grid, and one more for never
        label, top = f"Weakest source found ({level.attrs['units']})", len(level)
        shades, ticks = np.searchsorted(level.values, values), [*map("{:g}".format, level.values), "never"]
    cortices, vertices = [Cortex.of(head, pixels=260) for head in maps], scores["source_vertex"].values
    seen = np.concatenate([cortex.best_views(at) for cortex, at in zip(cortices, vertices, strict=True)])
    views = [view for view in SIDE_VIEWS if view in seen]
    cases = list(product(range(len(names)), range(len(heads))))
    across = min(
        len(cases), len(heads) if 1 < len(heads) <= MOST_COLUMNS // len(views) else MOST_COLUMNS // len(views)
    )
    rows, columns = -(-len(cases) // across), across * len(views)
    figure = new_figure(0.85 * PANEL_INCHES * rows + 0.9, np.clip(PANEL_INCHES * columns, 3.5, PAGE_WIDTH))
    for i, (j, h) in enumerate(cases):
        method, painted = list(names)[j], _painted(maps[h], vertices[h], np.minimum(shades[h, j], top))
        for k, view in enumerate(views):
            axes = figure.add_subplot(rows, columns, i * len(views) + k + 1)
            colours = draw_cortex(axes, cortices[h], view, painted, limits=(-1e-6, top), colours=COLOURS)
            axes.set_title(", ".join(filter(None, [names[method], plain(heads[h])])) * (k == 0), loc="left")
        add_numbers(figure, head=heads[h], method=method, source_vertex=vertices[h], **{score: values[h, j]})
    bar = figure.colorbar(colours, ax=figure.axes, location="bottom", shrink=0.6, aspect=30, label=label)
    if ticks:
        bar.set_ticks(range(len(ticks)), labels=ticks)
    figure.suptitle(f"{title_of(scores['scenario'].item())}: {', '.join(views)}")
    return figure


def _painted(head: Head, vertices: Array, values: Array) -> Array:
    """The mean of the nearest sources on the inflated cortex, and NaN far from all."""
    places, (start, end) = head.inflated_mm + 1000.0 * head.is_left[:, None], head.mesh.edges
    reach = max(REACH_MM, 1.5 * np.median(np.linalg.norm(places[start] - places[end], axis=1)))
    gaps = np.array([np.linalg.norm(places - places[vertex], axis=1) for vertex in vertices])
    nearest = gaps == gaps.min(axis=0)
    return np.where(gaps.min(axis=0) <= reach, values @ nearest / nearest.sum(axis=0), np.nan)
