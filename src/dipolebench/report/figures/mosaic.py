"""A grid of small heatmaps. They share one axes, which draws many times faster than one axes each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from dipolebench.analysis.labels import TOLD_MARK, TOLD_NOTE
from dipolebench.arrays import Array
from dipolebench.report.figures.panels import snr_ticks
from dipolebench.report.figures.style import MISSING_COLOUR, PAGE_WIDTH, new_figure
from dipolebench.simulation.configurations import CONFIGURATIONS

# An SNR takes this many cells of the mosaic, and the gap between two blocks takes one.
WIDEN = 2
MISSING: dict[str, Any] = {
    "facecolor": MISSING_COLOUR,
    "edgecolor": "white",
    "hatch": "/////",
    "linewidth": 0,
}


def draw_mosaic(
    blocks: Array,
    row_titles: Sequence[str],
    configurations: Sequence[str],
    snrs: Sequence[float],
    *,
    y_ticks: dict[int, str],
    y_label: str,
    block_inches: float,
    colours: str,
    colour_label: str,
) -> Figure:
    """`blocks` is (row titles, configurations, rows of a block, SNRs), from 0 to 1.

    `y_ticks` labels some of the rows of every block.
    """
    n_rows, n_columns, height, _ = blocks.shape
    width = WIDEN * len(snrs)
    padded = np.pad(blocks.repeat(WIDEN, axis=3), ((0, 0), (0, 0), (0, 1), (0, 1)), constant_values=np.nan)
    mosaic = padded.swapaxes(1, 2).reshape(n_rows * (height + 1), -1)[:-1, :-1]
    tops, lefts = (height + 1) * np.arange(n_rows), (width + 1) * np.arange(n_columns)

    label_inches = sum(0.06 * max(map(len, texts), default=0) for texts in (row_titles, y_ticks.values()))
    inches = min(PAGE_WIDTH, 2.6 + 1.1 * n_columns) + max(0, label_inches - 1.2)
    figure = new_figure(1.55 + block_inches * n_rows, inches)
    axes = figure.add_subplot()
    backs = [Rectangle((left, top), width, height) for top in tops for left in lefts]
    axes.add_collection(PatchCollection(backs, zorder=0, **MISSING))
    scale = axes.pcolormesh(mosaic, vmin=0, vmax=1, cmap=colours, rasterized=True)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    positions, texts = snr_ticks(snrs, WIDEN * (np.arange(len(snrs)) + 0.5), 3 if n_columns > 4 else 5)
    axes.set_xticks(np.add.outer(lefts, positions).ravel(), texts * n_columns)
    axes.set_yticks(np.add.outer(tops + 0.5, list(y_ticks)).ravel(), list(y_ticks.values()) * n_rows)
    axes.set(xlabel="SNR (dB)", ylabel=y_label)
    for left, name in zip(lefts, configurations, strict=True):
        title = (
            CONFIGURATIONS[name]
            .title.replace(", ", "\n")
            .replace("Two ", "Two\n")
            .replace("correlation", "corr.")
        )
        axes.annotate(
            title, (left + width / 2, 0), (0, 3), textcoords="offset points", ha="center", va="bottom"
        )
    for top, title in zip(tops, row_titles, strict=False):
        axes.annotate(
            title, (mosaic.shape[1], top + height / 2), (4, 0), textcoords="offset points", va="center"
        )

    extend = "min" if np.nanmin(blocks, initial=0) < 0 else "neither"
    shrink = min(1.0, 3.0 / inches)
    figure.colorbar(
        scale,
        ax=axes,
        location="bottom",
        label=colour_label,
        extend=extend,
        shrink=shrink,
        aspect=30,
        pad=0.02,
        fraction=0.1,
    )
    notes = [Patch(label="not defined", **MISSING)] if np.isnan(blocks).any() else []
    if any(TOLD_MARK in title for title in (*row_titles, *y_ticks.values())):
        notes.append(Patch(label=TOLD_NOTE, visible=False))
    if notes:
        figure.legend(handles=notes, loc="outside lower center", ncols=2)
    return figure
