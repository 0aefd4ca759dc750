"""The paper's Figure 10: a score against SNR, and which differences are significant."""

import itertools
import math
from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dipolebench.analysis.statistics.comparisons import t_test_rows
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM, Scores, defined_mean
from dipolebench.report.figures.panels import (
    add_means,
    configuration_title,
    plot_means,
    score_limits,
    snr_axis,
)
from dipolebench.report.figures.style import PAGE_WIDTH, method_legend, method_styles, new_figure, numbers_of
from dipolebench.scoring.scores import SCORES

COLUMNS = 4
MOST_PAIRS = 15  # all those of the paper's six methods
CURVE_INCHES, PAIR_INCHES = 1.35, 0.11


def draw(scores: Scores, score: str) -> Figure:
    labels = scores.labels
    values, styles = scores.at(score), method_styles(labels)
    pairs = _pairs(scores, score)
    names = [f"{labels[a]} / {labels[b]}" for a, b in pairs]
    winners = _winners(scores, score)

    columns = min(COLUMNS, len(scores.configurations))
    rows = math.ceil(len(scores.configurations) / columns)
    heights = [CURVE_INCHES, PAIR_INCHES * (len(pairs) + 0.5)] if pairs else [CURVE_INCHES]
    name_inches = 0.055 * max(map(len, names), default=0)
    width = min(PAGE_WIDTH, 1.4 + 2 * columns) + max(0, name_inches - 1.5)
    figure = new_figure(1, width)
    method_legend(figure, labels)
    legend_inches = figure.legends[0].get_window_extent().height / figure.dpi
    figure.set_figheight(rows * (sum(heights) + 0.8) + 0.1 + legend_inches)
    grid = figure.add_gridspec(rows * len(heights), columns, height_ratios=heights * rows)
    limits = score_limits(values)
    for i, configuration in enumerate(scores.configurations):
        row, column = divmod(i, columns)
        axes = figure.add_subplot(grid[row * len(heights), column], ylim=limits)
        axes.set_title(configuration_title(configuration))
        for method, curve in zip(scores.methods, values[:, i], strict=True):
            plot_means(axes, scores.snrs, curve, **styles[method])
        if np.isnan(values[:, i]).all():
            axes.text(0.5, 0.5, "not defined", ha="center", color="0.35", transform=axes.transAxes)
        snr_axis(axes, scores.snrs, labelled=not pairs)
        axes.tick_params(labelleft=not column)
        axes.set_ylabel("" if column else f"{SCORES[score].title} at {SEARCH_SIZE_MM:g} mm")
        if pairs:
            below = figure.add_subplot(grid[2 * row + 1, column])
            marks = [
                (snr, y, styles[winner]["color"])
                for y, pair in enumerate(pairs)
                for snr in scores.snrs
                if (winner := winners.get((*pair, configuration, snr)))
            ]
            _significance(below, marks, len(pairs), [] if column else names)
            snr_axis(below, scores.snrs)
    grid_axes = {"method": scores.methods, "configuration": scores.configurations, "snr_db": scores.snrs}
    add_means(figure, score, values, **grid_axes)
    beaten = defaultdict(list)
    for (a, b, *condition), winner in winners.items():
        beaten[winner, *condition].append(b if winner == a else a)
    for mean in numbers_of(figure):
        mean["significantly_ahead_of"] = " ".join(beaten[tuple(map(mean.get, grid_axes))])
    return figure


def _pairs(scores: Scores, score: str) -> list[tuple[str, str]]:
    """Every pair; or, if they are too many, those with the method that is best on average."""
    pairs = list(itertools.combinations(scores.methods, 2))
    means = defined_mean(scores.at(score).reshape(len(scores.methods), -1))
    best = scores.methods[np.nan_to_num(means, nan=-np.inf).argmax()]
    return pairs if len(pairs) <= MOST_PAIRS else [pair for pair in pairs if best in pair]


def _winners(scores: Scores, score: str) -> dict[tuple[Any, ...], str]:
    place = ("method_a", "method_b", "configuration_a", "snr_db")
    return {
        tuple(row[name] for name in place): row["method_a" if row["difference"] > 0 else "method_b"]
        for row in t_test_rows(scores, [score])
        if row["comparison"] == "methods" and row["significant"]
    }


def _significance(axes: Axes, marks: list[tuple[float, int, str]], n_pairs: int, names: list[str]) -> None:
    axes.hlines(range(n_pairs), 0, 1, "0.9", linewidth=0.5, transform=axes.get_yaxis_transform(), zorder=0)
    if marks:
        x, y, colours = zip(*marks, strict=True)
        axes.scatter(x, y, s=20, c=colours, marker="s", linewidths=0)
    axes.set_ylim(n_pairs - 0.25, -0.75)
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
