"""The paper's Figure 8: the variance explained from within each search size."""

import numpy as np
from matplotlib.figure import Figure

from dipolebench.analysis.labels import decibels
from dipolebench.analysis.statistics.scores import Scores, defined_mean
from dipolebench.report.figures.curves import graded_legend, method_panels
from dipolebench.report.figures.panels import LOWEST_DRAWN, add_means, score_limits
from dipolebench.report.figures.style import say_missing

TICKS_MM = (3, 5, 10, 20, 30)


def draw(scores: Scores, configuration: str) -> Figure:
    values = scores.values["tai"][:, scores.configurations.index(configuration)].swapaxes(2, 3)
    figure, panels = method_panels(list(scores.labels.values()), "Search size (mm)", "R²")
    colours = graded_legend(figure, "SNR", [decibels(snr) for snr in scores.snrs])
    add_means(
        figure, "tai", values, method=scores.methods, snr_db=scores.snrs, search_size_mm=scores.sizes_mm
    )
    limits = score_limits(values)
    for axes, curves in zip(panels, np.maximum(defined_mean(values), LOWEST_DRAWN), strict=True):
        if np.isnan(curves).all():
            say_missing(axes, "not defined with\none temporal mode")
            continue
        for curve, colour in zip(curves, colours, strict=True):
            axes.plot(scores.sizes_mm, curve, color=colour, marker="o", markersize=2)
        axes.set(xscale="log", ylim=limits)
        axes.set_xticks(TICKS_MM, map(str, TICKS_MM))
        axes.minorticks_off()
    return figure
