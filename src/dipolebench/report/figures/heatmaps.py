"""The paper's Figure 9: a score by SNR and search size, for each method and configuration."""

from matplotlib.figure import Figure

from dipolebench.analysis.statistics.scores import Scores, defined_mean
from dipolebench.report.figures.mosaic import draw_mosaic
from dipolebench.report.figures.panels import add_means
from dipolebench.report.figures.style import SCORE_COLOURS
from dipolebench.scoring.scores import SCORES


def draw(scores: Scores, score: str) -> Figure:
    figure = draw_mosaic(
        defined_mean(scores.values[score], axis=3).swapaxes(2, 3),
        list(scores.labels.values()),
        scores.configurations,
        scores.snrs,
        y_ticks={i: f"{scores.sizes_mm[i]:.0f}" for i in range(0, len(scores.sizes_mm), 3)},
        y_label="Search size (mm)",
        block_inches=0.65 if len(scores.methods) > 1 else 1.1,
        colours=SCORE_COLOURS,
        colour_label=f"Mean {SCORES[score].title}",
    )
    grid = {"method": scores.methods, "configuration": scores.configurations, "snr_db": scores.snrs}
    add_means(figure, score, scores.values[score].swapaxes(3, 4), **grid, search_size_mm=scores.sizes_mm)
    return figure
