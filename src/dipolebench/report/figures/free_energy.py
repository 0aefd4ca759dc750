"""Which method of each pair the free energy favours, in each condition."""

import numpy as np
from matplotlib.figure import Figure

from dipolebench.analysis.statistics.comparisons import selection_rows
from dipolebench.analysis.statistics.scores import Scores
from dipolebench.report.figures.mosaic import draw_mosaic
from dipolebench.report.figures.style import add_numbers, new_figure, say_missing


def draw(scores: Scores) -> Figure:
    labels = scores.labels
    posteriors = {
        (row["method_a"], row["method_b"], row["configuration"], row["snr_db"]): row["expected_posterior"]
        for row in selection_rows(scores)
    }
    pairs = list(dict.fromkeys(place[:2] for place in posteriors))
    if not pairs:
        figure = new_figure(0.8, width=4.5)
        say_missing(figure.add_subplot(), "No two methods have free energies of the same data.")
        return figure
    blocks = [
        [[posteriors.get((*pair, name, snr), np.nan) for snr in scores.snrs] for pair in pairs]
        for name in scores.configurations
    ]
    figure = draw_mosaic(
        np.array([blocks]),
        [""],
        scores.configurations,
        scores.snrs,
        y_ticks={i: f"{labels[a]} / {labels[b]}" for i, (a, b) in enumerate(pairs)},
        y_label="",
        block_inches=0.2 + 0.14 * len(pairs),
        colours="PuOr",
        colour_label="Expected posterior of the pair's first method",
    )
    for (a, b, name, snr), value in posteriors.items():
        if name in scores.configurations and snr in scores.snrs:
            add_numbers(
                figure, method_a=a, method_b=b, configuration=name, snr_db=snr, expected_posterior=value
            )
    return figure
