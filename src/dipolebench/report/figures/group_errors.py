"""Each method's distances from the true positions in real recordings."""

import numpy as np
from matplotlib.figure import Figure

from dipolebench.analysis.group.accuracy import MISS_MM, error_rows, ranking
from dipolebench.analysis.group.outcomes import Outcome
from dipolebench.report.figures.group_sources import OUTLINE, analysis_styles
from dipolebench.report.figures.style import add_numbers, new_figure, say_missing


def draw(group: list[Outcome]) -> Figure:
    ranked, errors, styles = ranking(group), error_rows(group), analysis_styles(group)
    figure = new_figure(0.7 + 0.35 * len(ranked), 5)
    axes = figure.add_subplot(xlabel="Distance from the true position (mm)")
    if not ranked:
        say_missing(axes, "No recording was scored")
        return figure
    heights = [i + 0.6 * row["comparison"] for i, row in enumerate(ranked)]
    for y, row in zip(heights, ranked, strict=True):
        own = [each for each in errors if all(each[key] == row[key] for key in ("comparison", "method"))]
        values = np.fmin([each["error_mm"] for each in own], MISS_MM)
        spread = y + 0.1 + 0.25 * np.linspace(0, 1, len(values))
        axes.scatter(values, spread, s=18, alpha=0.85, clip_on=False, **OUTLINE, **styles[row["method"]])
        axes.plot([row["ci_low"], min(row["ci_high"], MISS_MM)], [y - 0.1] * 2, color="black")
        axes.plot(row["mean_error_mm"], y - 0.1, "o", color="black")
        add_numbers(figure, **row)
    axes.set_yticks(heights, [row["method"] for row in ranked])
    axes.set(xlim=(0, None), ylim=(heights[-1] + 0.6, heights[0] - 0.5))
    return figure
