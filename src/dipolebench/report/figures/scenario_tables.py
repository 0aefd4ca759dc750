"""The mean of some scores for each method and scenario, as shaded tables."""

import math

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dipolebench.analysis.statistics.scenario_scores import axis_title, case_titles, samples
from dipolebench.analysis.statistics.scores import defined_mean
from dipolebench.report.figures.style import (
    MISSING_COLOUR,
    PAGE_WIDTH,
    SCORE_COLOURS,
    add_numbers,
    method_labels,
    new_figure,
)

COLUMNS = 2
ROW_INCHES, CELL_INCHES = 0.14, 0.28


def draw(cube: xr.Dataset, scores: list[str]) -> Figure:
    methods, scenarios = list(method_labels(cube).values()), case_titles(cube)
    rows, label_inches = math.ceil(len(scores) / COLUMNS), 0.3 + 0.04 * max(map(len, scenarios))
    width = max(
        0.6 * PAGE_WIDTH, 0.05 * max(map(len, methods)) + 0.3 + COLUMNS * CELL_INCHES * len(scenarios)
    )
    figure = new_figure(rows * (ROW_INCHES * len(methods) + 0.3) + label_inches, width)
    grid = figure.subplots(rows, COLUMNS, sharex=True, sharey=True, squeeze=False)
    for axes, score in zip(grid.flat, scores, strict=True):
        means, is_cost = defined_mean(samples(cube, score)).T, score.endswith(("_mm", "false_sources"))
        add_numbers(figure, quantity=score, method=np.c_[methods], scenario=scenarios, mean=means)
        # The better end is always the bright one.
        shades = 1 - means / (np.nanmax(means) or 1) if is_cost else means
        colours = mpl.colormaps[SCORE_COLOURS].with_extremes(bad=MISSING_COLOUR)
        axes.imshow(shades, cmap=colours, vmin=0, vmax=1, aspect="auto")
        for row, column in np.argwhere(~np.isnan(means)):
            value, colour = means[row, column], "black" if shades[row, column] > 0.6 else "white"
            text = f"{value:.1f}" if is_cost else f"{value:.2f}"
            axes.text(column, row, text, ha="center", va="center", size=5.5, color=colour)
        axes.set_title(axis_title(cube, score))
        axes.set_xticks(range(len(scenarios)), scenarios, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(methods)), methods)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure
