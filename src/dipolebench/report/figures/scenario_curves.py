"""The miss rate against the SNR or the amplitude in each scenario."""

import math

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dipolebench.analysis.statistics.scenario_scores import axis_title, case_titles, labels, level_of, samples
from dipolebench.analysis.statistics.scores import defined_mean
from dipolebench.report.figures.panels import plot_means, snr_axis
from dipolebench.report.figures.style import (
    PAGE_WIDTH,
    add_numbers,
    method_labels,
    method_legend,
    method_styles,
    new_figure,
)

COLUMNS = 4
MOST_METHODS = 7


def draw(cube: xr.Dataset) -> Figure:
    misses, names, scenarios = samples(cube, "miss"), labels(cube, "method"), case_titles(cube)
    level = level_of(cube)
    places = defined_mean(misses).argsort(axis=1, kind="stable").argsort(axis=1)
    merit = np.sum(1 / (1 + places) ** 2, axis=0)
    shown = np.sort(np.argsort(-merit, kind="stable")[:MOST_METHODS])
    styles, snrs = method_styles(names[i] for i in shown), cube[level].values.tolist()

    columns = min(COLUMNS, len(scenarios))
    rows = math.ceil(len(scenarios) / columns)
    figure = new_figure(1.6 * rows + 0.5, min(PAGE_WIDTH, 1.4 + 2 * columns))
    for i, scenario in enumerate(scenarios):
        axes = figure.add_subplot(rows, columns, i + 1, ylim=(-0.04, 1.04))
        axes.set_title(scenario.replace(" + ", " +\n").replace(", ", ",\n"))
        for j in shown:
            by_snr = misses[i, j].reshape(cube.sizes["configuration"], len(snrs), -1).swapaxes(0, 1)
            values = by_snr.reshape(len(snrs), -1)
            plot_means(axes, snrs, values, **styles[names[j]])
            add_numbers(
                figure, scenario=scenario, method=names[j], **{level: snrs}, mean=defined_mean(values)
            )
        if level == "snr_db":
            snr_axis(axes, snrs)
        else:
            axes.set(xscale="log", xlabel="Amplitude (nA m)")
            axes.set_xticks(snrs, [f"{value:g}" for value in snrs])
            axes.minorticks_off()
        axes.set_ylabel("" if i % columns else axis_title(cube, "miss"))
    method_legend(figure, {name: label for name, label in method_labels(cube).items() if name in styles})
    return figure
