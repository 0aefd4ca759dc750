"""The paper's Figure 5: time courses, their instantaneous frequencies and their correlations."""

import numpy as np
import seaborn as sns
from matplotlib.figure import Figure

from dipolebench.analysis.labels import number
from dipolebench.report.figures.style import add_numbers, new_figure
from dipolebench.simulation.configurations import CONFIGURATIONS
from dipolebench.simulation.courses import MEAN_HZ, SD_HZ, draw_courses
from dipolebench.simulation.streams import stream

# Greys and dashes, since colours stand for methods.
LINES = (("0.0", "-"), ("0.55", "-"), ("0.25", ":"))


def draw(configurations: list[str], seed: int, samples: int, sfreq: float) -> Figure:
    # Of the configurations that were run, the last of each kind has the most sources.
    kinds = {
        (kind.n_sources > 1, kind.correlated): name
        for name in configurations
        for kind in [CONFIGURATIONS[name]]
    }
    figure = new_figure(0.2 + 1.45 * len(kinds))
    grid = figure.subplots(len(kinds), 3, squeeze=False, width_ratios=(3.4, 1.3, 1))
    for (lines, histogram, matrix), name in zip(grid, kinds.values(), strict=True):
        kind = CONFIGURATIONS[name]
        courses, frequencies = draw_courses(kind, samples, sfreq, stream(seed, "example courses", name))
        source, time = np.ix_(np.arange(1, kind.n_sources + 1), np.arange(samples) / sfreq)
        add_numbers(
            figure,
            configuration=name,
            source=source,
            time_s=time,
            amplitude=courses,
            frequency_hz=frequencies,
        )
        numbers = [str(i + 1) for i in range(kind.n_sources)]
        for course, label, (colour, dashes) in zip(courses, numbers, LINES, strict=False):
            lines.plot(np.arange(samples) / sfreq, course, color=colour, linestyle=dashes, label=label)
        lines.set(xlabel="Time (s)", ylabel="Amplitude", yticks=(-1, 0, 1), xmargin=0)
        lines.set_title(kind.title, loc="left")
        bins = (MEAN_HZ + SD_HZ * np.linspace(-4, 4, 21)).tolist()
        sns.histplot(x=frequencies.ravel(), bins=bins, color="0.5", linewidth=0.3, ax=histogram)
        histogram.set(xlabel="Frequency (Hz)", ylabel="Samples")
        if kind.n_sources == 1:
            matrix.set_axis_off()
            continue
        lines.legend(
            loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderpad=0, borderaxespad=0.3, columnspacing=1
        )
        r = np.corrcoef(courses)
        sns.heatmap(
            r,
            vmin=-1,
            vmax=1,
            cmap="RdBu_r",
            annot=np.vectorize(number)(r, ".2f"),
            fmt="",
            annot_kws={"size": 6},
            cbar=False,
            square=True,
            xticklabels=numbers,
            yticklabels=numbers,
            ax=matrix,
        )
        matrix.set(title="Correlation", xlabel="Source")
        matrix.tick_params(length=0, rotation=0)
    return figure
