"""The paper's Figure 6: every method's image of the same sources, in little and in much noise."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dipolebench.analysis.labels import TOLD_MARK, TOLD_NOTE, decibels
from dipolebench.head.head import Head
from dipolebench.report.figures.cortex import SIDE_VIEWS, Cortex, draw_cortex, mark_vertices
from dipolebench.report.figures.style import add_numbers, coordinates, new_figure, plain

SHOWN = 0.1  # of the largest amplitude
# In inches. The panels are placed by hand, as a layout engine takes seconds for so many.
LEFT, TOP, BOTTOM, PANEL_WIDTH, PANEL_HEIGHT, BLOCK_GAP = 0.9, 0.35, 0.45, 1.55, 0.95, 0.1


def draw(head: Head, examples: list[dict[str, Any]]) -> Figure:
    cortex = Cortex.of(head, pixels=400)
    snrs, sources = examples[0]["snr_db"], examples[0]["source_vertex"]
    views = _views(cortex, sources)
    block = len(views) * PANEL_WIDTH + BLOCK_GAP
    width, height = LEFT + len(snrs) * block, TOP + len(examples) * PANEL_HEIGHT + BOTTOM + 0.15
    figure = new_figure(height, width, layout=None)
    inches = figure.dpi_scale_trans
    per_inch = 1 / np.array([width, height, width, height])
    for row, example in enumerate(examples):
        y, label = height - TOP - (row + 1) * PANEL_HEIGHT, plain(str(example["label"]))
        figure.text(
            LEFT - 0.05,
            y + PANEL_HEIGHT / 2,
            textwrap.fill(label, 11),
            ha="right",
            va="center",
            transform=inches,
        )
        for i in range(len(snrs)):
            power = example[f"{i}/image"]
            amplitude = np.sqrt(power / (power.max() or 1))
            lit = np.union1d(np.flatnonzero(amplitude >= SHOWN), sources)
            where = {
                "vertex": lit,
                **coordinates(head.mesh.positions_mm[lit]),
                "is_source": np.isin(lit, sources),
            }
            add_numbers(figure, method=example["label"], snr_db=snrs[i], **where, amplitude=amplitude[lit])
            for column, view in enumerate(views):
                x = LEFT + i * block + column * PANEL_WIDTH
                axes = figure.add_axes(tuple(per_inch * (x, y, PANEL_WIDTH, PANEL_HEIGHT)))
                scale = draw_cortex(axes, cortex, view, amplitude, limits=(SHOWN, 1))
                mark_vertices(axes, cortex, view, sources, s=110, linewidths=0.7)
                if not row:
                    title = f"{decibels(snrs[i])}\n{view}"
                    figure.text(
                        x + PANEL_WIDTH / 2,
                        height - TOP + 0.03,
                        title,
                        ha="center",
                        va="bottom",
                        transform=inches,
                    )
    bar = figure.add_axes(tuple(per_inch * ((LEFT + width) / 2 - 1.1, BOTTOM + 0.04, 2.2, 0.07)))
    figure.colorbar(
        scale, bar, orientation="horizontal", label="Amplitude, as a share of each image's maximum"
    )
    if any(str(example["label"]).endswith(TOLD_MARK) for example in examples):
        figure.text(0.05, 0.04, TOLD_NOTE, va="bottom", transform=inches)
    return figure


def _views(cortex: Cortex, sources: np.ndarray) -> list[str]:
    """The views that show the sources, and at least two."""
    needed = set(cortex.best_views(sources))
    for spare in ("left lateral", "right lateral"):
        if len(needed) < 2:
            needed.add(spare)
    return [view for view in SIDE_VIEWS if view in needed]
