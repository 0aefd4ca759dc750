"""Pieces of the figures that plot a score against SNR."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dipolebench.analysis.labels import number
from dipolebench.analysis.statistics.student import t_test
from dipolebench.arrays import Array
from dipolebench.report.figures.style import add_numbers
from dipolebench.simulation.configurations import CONFIGURATIONS

MOST_SNR_TICKS = 6
# R^2 has no lower bound, and one method in the wrong units would flatten every other curve.
LOWEST_DRAWN = -1.0


def configuration_title(name: str) -> str:
    return CONFIGURATIONS[name].title.replace(", ", ",\n")


def plot_means(axes: Axes, snrs: Sequence[float], values: Array, **style: Any) -> None:
    """The mean and standard error of `values` (SNRs, locations). NaN leaves a gap."""
    test = t_test(values)
    low, mean, high = np.maximum([test.mean - test.se, test.mean, test.mean + test.se], LOWEST_DRAWN)
    axes.vlines(snrs, low, high, style["color"], linewidth=0.7)
    axes.plot(snrs, mean, **style)


def add_means(figure: Figure, score: str, values: Array, **axes: Any) -> None:
    """Give the figure the means of `values` over their last axis, with a column for each of the others."""
    if not np.isnan(values).all():
        test = t_test(values)
        labels = dict(zip(axes, np.ix_(*axes.values()), strict=True))
        add_numbers(figure, **labels, n=test.n, **{f"mean_{score}": test.mean}, se=test.se)


def snr_ticks(
    snrs: Sequence[float], positions: Sequence[float] | Array, most: int
) -> tuple[list[float], list[str]]:
    """At most `most` ticks, far enough apart to be read."""
    room = (positions[-1] - positions[0]) / most
    kept = [0]
    for i, position in enumerate(positions):
        if position - positions[kept[-1]] > room:
            kept.append(i)
    return [positions[i] for i in kept], [number(snrs[i], ".3g") for i in kept]


def snr_axis(axes: Axes, snrs: Sequence[float], *, labelled: bool = True) -> None:
    margin = 0.08 * (snrs[-1] - snrs[0]) or 1
    axes.set_xlim(snrs[0] - margin, snrs[-1] + margin)
    if labelled:
        axes.set_xticks(*snr_ticks(snrs, snrs, MOST_SNR_TICKS))
        axes.set_xlabel("SNR (dB)")
    else:
        axes.set_xticks([])


def score_limits(values: Array) -> tuple[float, float]:
    """From 0 to 1, and further down if a mean over the last axis is: R^2 can be negative."""
    test = t_test(values)
    lowest = max(LOWEST_DRAWN, np.nanmin(test.mean - np.nan_to_num(test.se), initial=0.0))
    margin = 0.04 * (1 - lowest)
    return lowest - margin, 1 + margin
