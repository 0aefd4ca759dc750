"""A picture of an MNE source estimate that needs no display and no FreeSurfer folder."""

from typing import Any

import mne
import numpy as np
from matplotlib.figure import Figure

from dipolebench.figures.cortex import SIDE_VIEWS, Cortex, draw_cortex, mark_vertices
from dipolebench.figures.style import new_figure, plain
from dipolebench.head.sources import drawing_positions, mesh_of
from dipolebench.recordings.peaks import peak_indices

TIME_COURSES = 4
# Values under this share of the full scale stay grey.
SHOWN_FROM = 0.25


def draw_estimate(
    stc: Any,
    forward: mne.Forward,
    *,
    title: str = "",
    label: str = "Root mean square over time, share of the largest",
    full_scale: float | None = None,
) -> Figure:
    """Four views of the cortex with the strongest peaks ringed, and their time courses.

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
    figure = new_figure(3.6 if moves else 1.9)
    grid = figure.add_gridspec(1 + moves, len(SIDE_VIEWS))
    views = [figure.add_subplot(grid[0, i], title=view.capitalize()) for i, view in enumerate(SIDE_VIEWS)]
    limits = (0.02 if full_scale else SHOWN_FROM, 1.0)
    for axes, view in zip(views, SIDE_VIEWS, strict=True):
        scale = draw_cortex(axes, cortex, view, size / (full_scale or size.max() or 1), limits=limits)
        for i, peak in enumerate(peaks):
            mark_vertices(axes, cortex, view, peak[None], edgecolors=f"C{i}")
    figure.colorbar(scale, ax=views, label=label, location="bottom", shrink=0.4, aspect=40)
    if moves:
        axes = figure.add_subplot(
            grid[1, :], xlabel="Time (ms)", ylabel="Estimate (A m, or the method's statistic)"
        )
        for i, peak in enumerate(peaks):
            name = "({:.0f}, {:.0f}, {:.0f}) mm".format(*mesh.positions_mm[peak])
            axes.plot(1000 * stc.times, stc.data[peak], color=f"C{i}", label=name)
        if len(peaks):
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), title="Peaks")
    figure.suptitle(plain(title))
    return figure
