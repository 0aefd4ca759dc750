"""The mean of some scores for each method and scenario, as shaded tables."""

import math

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dipolebench.analysis.statistics.scenario_scores import axis_title, labels, samples
from dipolebench.analysis.statistics.scores import defined_mean
from dipolebench.report.figures.style import (
    MISSING_COLOUR,
    PAGE_WIDTH,
    SCORE_COLOURS,
    method_labels,
    new_figure,
)
from dipolebench.simulation.scenarios import title_of

COLUMNS = 2
ROW_INCHES, CELL_INCHES = 0.14, 0.28


def draw(cube: xr.Dataset, scores: list[str]) -> Figure:
    methods, scenarios = list(method_labels(cube).values()), list(map(title_of, labels(cube, "scenario")))
    rows, label_inches = math.ceil(len(scores) / COLUMNS), 0.3 + 0.04 * max(map(len, scenarios))
    width = max(
        0.6 * PAGE_WIDTH, 0.05 * max(map(len, methods)) + 0.3 + COLUMNS * CELL_INCHES * len(scenarios)
    )
    figure = new_figure(rows * (ROW_INCHES * len(methods) + 0.3) + label_inches, width)
    grid = figure.subplots(rows, COLUMNS, sharex=True, sharey=True, squeeze=False)
    for axes, score in zip(grid.flat, scores, strict=True):
        means, is_distance = defined_mean(samples(cube, score)).T, score.endswith("_mm")
        # The better end is always the bright one.
        shades = 1 - means / (np.nanmax(means) or 1) if is_distance else means
        colours = mpl.colormaps[SCORE_COLOURS].with_extremes(bad=MISSING_COLOUR)
        axes.imshow(shades, cmap=colours, vmin=0, vmax=1, aspect="auto")
        for row, column in np.argwhere(~np.isnan(means)):
            value, colour = means[row, column], "black" if shades[row, column] > 0.6 else "white"
            text = f"{value:.1f}" if is_distance else f"{value:.2f}"
            axes.text(column, row, text, ha="center", va="center", size=5.5, color=colour)
        axes.set_title(axis_title(cube, score))
        axes.set_xticks(range(len(scenarios)), scenarios, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(methods)), methods)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure
