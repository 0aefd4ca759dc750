"""Each method's CPU time beside its miss rate."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dipolebench.analysis.statistics.scenario_scores import (
    axis_title,
    by_location,
    case_titles,
    cases,
    samples,
)
from dipolebench.analysis.statistics.scores import defined_mean
from dipolebench.analysis.statistics.student import t_test
from dipolebench.report.figures.style import add_numbers, method_labels, new_figure

LOOKS = (("#0072b2", "o"), ("#d55e00", "s"))
PREFERRED = ("mismatch", "other_head")


def draw(cube: xr.Dataset) -> Figure:
    misses, seconds = t_test(by_location(cube, "miss")), defined_mean(samples(cube, "cpu_seconds"))
    scenarios, names = case_titles(cube), list(method_labels(cube).values())
    others = [case["scenario"] not in PREFERRED for case in cases(cube)]
    shown = np.argsort(others, kind="stable")[: len(LOOKS)]
    order = np.argsort(defined_mean(misses.mean[shown].T), kind="stable")
    figure = new_figure(0.17 * len(names) + 1.0)
    left, right = figure.subplots(1, 2, sharey=True)
    for i, (colour, marker), offset in zip(shown, LOOKS, (-0.15, 0.15), strict=False):
        y = np.arange(len(names)) + offset
        left.hlines(
            y, misses.ci_low[i, order].clip(0), misses.ci_high[i, order].clip(max=1), colour, linewidth=0.7
        )
        left.plot(misses.mean[i, order], y, marker, color=colour, label=scenarios[i])
        interval = {"miss_rate": misses.mean[i], "ci_low": misses.ci_low[i], "ci_high": misses.ci_high[i]}
        add_numbers(figure, scenario=scenarios[i], method=names, **interval, cpu_seconds=seconds[i])
        right.plot(1000 * seconds[i, order], y, marker, color=colour)
    left.set(xlabel=axis_title(cube, "miss"), xlim=(-0.02, 1.02), ylim=(len(names) - 0.5, -0.5))
    left.set_yticks(range(len(names)), [names[j] for j in order])
    right.set(xlabel="CPU time a data set (ms)", xscale="log")
    for axes in (left, right):
        axes.grid(color="0.92", linewidth=0.5)
    figure.legend(loc="outside lower center", ncols=len(LOOKS))
    return figure
