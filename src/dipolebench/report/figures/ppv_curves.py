"""The paper's Figure 7: the curves whose means are the SAI of one data set."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dipolebench.report.figures.curves import graded_legend, method_panels
from dipolebench.report.figures.style import add_numbers, plain, say_missing
from dipolebench.scoring.accuracy import SEARCH_SIZES_MM


def draw(examples: list[dict[str, Any]]) -> Figure:
    labels = [plain(str(example["label"])) for example in examples]
    figure, panels = method_panels(labels, "Peaks, largest first", "Positive predictive value")
    colours = graded_legend(figure, "Search size", [f"{size:.1f} mm" for size in SEARCH_SIZES_MM])
    for axes, example in zip(panels, examples, strict=True):
        curves = example["0/ppv"]
        if not (n := curves.shape[1]):
            say_missing(axes, "no peak")
            continue
        sizes, peaks = np.ix_(SEARCH_SIZES_MM, np.arange(1, n + 1))
        add_numbers(figure, method=example["label"], search_size_mm=sizes, peaks=peaks, ppv=curves)
        # Curves often coincide, so each is drawn over a wider one.
        for i in reversed(range(len(curves))):
            axes.stairs(
                curves[i], np.arange(n + 1) + 0.5, baseline=None, color=colours[i], linewidth=0.6 + 0.35 * i
            )
        axes.set(xlim=(0.5, n + 0.5), ylim=(-0.06, 1.06), xticks=np.unique(np.linspace(1, n, 4).round()))
    return figure
