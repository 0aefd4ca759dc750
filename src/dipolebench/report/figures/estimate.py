"""A picture of an MNE source estimate that needs no display and no FreeSurfer folder."""

from pathlib import Path
from typing import Any

import mne
import numpy as np
from matplotlib.figure import Figure

from dipolebench.head.atlas import anatomy_of, place
from dipolebench.head.sources import drawing_positions, mesh_of
from dipolebench.recordings.peaks import LOBE_MM, peak_indices
from dipolebench.report.figures.cortex import SIDE_VIEWS, Cortex, draw_cortex
from dipolebench.report.figures.style import PAGE_WIDTH, new_figure, plain

VIEWS = (*SIDE_VIEWS[:2], "dorsal", "posterior", *SIDE_VIEWS[2:])
TIME_COURSES = 4
PIXELS = 220  # along a view, which is about an inch wide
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
    courses: bool = True,
    unit: tuple[str, float] = ("Estimate", 1.0),
    subjects_dir: str | Path | None = None,
) -> Figure:
    """Six views of the cortex with the strongest peaks ringed, and their time `courses`.

    `forward` is the model that `stc` was estimated with. `unit` is the label of the courses and the factor
    for them. Save the figure with its `savefig`.
    """
    mesh = mesh_of(forward)
    is_left = mesh.positions_mm[:, 0] < 0
    if forward["src"].kind == "surface":
        is_left = np.arange(len(is_left)) < len(stc.vertices[0])
    cortex = Cortex(drawing_positions(forward), mesh.triangles, is_left, PIXELS)
    size = np.sqrt(np.mean(stc.data**2, axis=1))
    peaks = peak_indices(size**2, mesh, LOBE_MM)[:TIME_COURSES]
    moves = courses and len(stc.times) > 1
    below = 0.5 + 1.75 * moves
    height = below + 1.25 + 0.2 * bool(title)
    figure, box = new_figure(height, layout=None), np.array([PAGE_WIDTH, height] * 2)
    limits, width = (0.02 if full_scale else SHOWN_FROM, 1.0), PAGE_WIDTH / len(VIEWS)
    values = size / (full_scale or size.max() or 1)
    best = cortex.best_views(peaks, VIEWS)
    for column, view in enumerate(VIEWS):
        axes = figure.add_axes(tuple([column * width + 0.03, below, width - 0.06, 1.05] / box))
        figure.text((column + 0.5) / len(VIEWS), (below + 1.1) / height, view.capitalize(), ha="center")
        scale = draw_cortex(axes, cortex, view, values, limits=limits)
        for i, peak in enumerate(peaks):
            if cortex.project(view).facing[peak] > IN_VIEW or best[i] == view:
                x, y = cortex.project(view).points[peak]
                axes.plot(x, y, "o", color=f"C{i * moves}", fillstyle="none", markersize=7, clip_on=False)
                axes.plot(
                    x, y, "o", color=scale.to_rgba(values[peak]), markersize=2.5
                )  # one vertex hardly shows
    bar = figure.add_axes(tuple([PAGE_WIDTH / 2 - 1.2, below - 0.12, 2.4, 0.06] / box))
    figure.colorbar(scale, bar, label=label, orientation="horizontal", ticks=np.linspace(0.25, 1, 4))
    if moves:
        axes = figure.add_axes(tuple([0.6, 0.35, 3.9, 1.25] / box), xlabel="Time (ms)", ylabel=unit[0])
        anatomy = anatomy_of(forward, subjects_dir)
        for i, peak in enumerate(peaks):
            row = dict(zip(("x_mm", "y_mm", "z_mm"), mesh.positions_mm[peak], strict=True))
            row |= anatomy.columns(mesh.positions_mm[peak])
            axes.plot(
                1000 * stc.times,
                unit[1] * stc.data[peak],
                color=f"C{i}",
                label=f"{place(row)}\n{row['region']}".strip(),
            )
        if len(peaks):
            axes.legend(loc="center left", bbox_to_anchor=(1.03, 0.5))
    figure.text(0.5, 1 - 0.15 / height, plain(title), ha="center", size=8)
    return figure
