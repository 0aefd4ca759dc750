"""A picture of an MNE source estimate that needs no display and no FreeSurfer folder."""

from typing import Any

import mne
import numpy as np
from matplotlib.figure import Figure

from dipolebench.head.sources import drawing_positions, mesh_of
from dipolebench.recordings.peaks import peak_indices
from dipolebench.report.figures.cortex import RING, SIDE_VIEWS, Cortex, draw_cortex
from dipolebench.report.figures.style import new_figure, plain

VIEWS = (*SIDE_VIEWS[:2], "dorsal", "posterior", *SIDE_VIEWS[2:])
TIME_COURSES = 4
# Values under this share of the full scale stay grey.
SHOWN_FROM = 0.25
# A peak is ringed wherever the cosine between its normal and the eye exceeds this.
IN_VIEW = 0.7


def draw_estimate(
    stc: Any,
    forward: mne.Forward,
    *,
    title: str = "",
    label: str = "Root mean square over time, share of the largest",
    full_scale: float | None = None,
) -> Figure:
    """Six views of the cortex with the strongest peaks ringed, and their time courses.

    `forward` is the model that `stc` was estimated with. Save the figure with its `savefig`.
    """
    mesh = mesh_of(forward)
    is_left = mesh.positions_mm[:, 0] < 0
    if forward["src"].kind == "surface":
        is_left = np.arange(len(is_left)) < len(stc.vertices[0])
    cortex = Cortex(drawing_positions(forward), mesh.triangles, is_left)
    size = np.sqrt(np.mean(stc.data**2, axis=1))
    peaks = peak_indices(size**2, mesh)[:TIME_COURSES]
    moves = len(stc.times) > 1
    figure = new_figure(3.2 if moves else 1.7)
    grid = figure.add_gridspec(1 + moves, len(VIEWS), height_ratios=[1, 1.1][: 1 + moves])
    views = [figure.add_subplot(grid[0, i], title=view.capitalize()) for i, view in enumerate(VIEWS)]
    limits = (0.02 if full_scale else SHOWN_FROM, 1.0)
    for axes, view in zip(views, VIEWS, strict=True):
        scale = draw_cortex(axes, cortex, view, size / (full_scale or size.max() or 1), limits=limits)
        for i, peak in enumerate(peaks):
            if cortex.project(view).facing[peak] > IN_VIEW or cortex.best_views(peak[None], VIEWS) == view:
                (x, y), ring = cortex.project(view).points[peak], dict[str, Any](RING, edgecolors=f"C{i}")
                axes.scatter(x, y, **ring)
    figure.colorbar(scale, ax=views, label=label, location="bottom", shrink=0.4, aspect=40)
    if moves:
        axes = figure.add_subplot(grid[1, :], xlabel="Time (ms)", ylabel="Estimate")
        for i, peak in enumerate(peaks):
            name = "({:.0f}, {:.0f}, {:.0f}) mm".format(*mesh.positions_mm[peak])
            axes.plot(1000 * stc.times, stc.data[peak], color=f"C{i}", label=name)
        if len(peaks):
            figure.legend(loc="outside lower center", ncols=TIME_COURSES)
    figure.suptitle(plain(title))
    return figure
