"""The words and tables of the study's section."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from dipolebench.analysis.labels import decibels
from dipolebench.analysis.statistics.advice import RULE
from dipolebench.analysis.statistics.example import example_rows
from dipolebench.analysis.statistics.scores import Scores
from dipolebench.report.advice import TOLD, advice_cell
from dipolebench.report.section import Block, heading, paragraph, picture, table
from dipolebench.simulation.configurations import CONFIGURATIONS

AGAINST_SNR = (
    "Means with standard errors over locations. A square marks a significant difference between two methods "
    "(paired t-test, Bonferroni-corrected p < 0.05), in the colour of the better one. "
    "With more than six methods, only the pairs with the best one on average are shown."
)
FLOOR = " Values under -1 are drawn at -1."
# Title and caption by file name. {example} and {snr} describe the example data set.
CAPTIONS = {
    "sai_heatmaps": (
        "Spatial accuracy (the paper's Figure 9B)",
        "SAI is 1 when every peak of the image lies within the search size of a true source.",
    ),
    "tai_heatmaps": (
        "Temporal accuracy (Figure 9C)",
        "TAI is the variance of the data that currents within the search size explain. It can be negative. "
        "With one temporal mode it is not defined; means are over the locations where it is.",
    ),
    "sai_against_snr": ("SAI against SNR (Figure 10A)", AGAINST_SNR),
    "tai_against_snr": (
        "TAI against SNR (Figure 10B)",
        AGAINST_SNR + " A gap means that TAI is not defined." + FLOOR,
    ),
    "recall_against_snr": (
        "Recall against SNR",
        "The share of the k sources found among the k largest peaks. SAI does not see a missed source. "
        + AGAINST_SNR,
    ),
    "priors_and_correlation": (
        "Bilateral priors, and correlated sources (Figure 11)",
        "Means with standard errors. A black square marks a significant difference between the two curves.",
    ),
    "free_energy": (
        "Free energy",
        "Random-effects model selection over locations. "
        "Purple favours the first method of a pair, orange the second.",
    ),
    "reconstructions": (
        "Example reconstructions (Figure 6)",
        "{example}, at the first location. Rings mark the true sources. Only the views named are shown, so a "
        "peak may lie out of sight.",
    ),
    "ppv_curves": (
        "Positive predictive value (Figure 7)",
        "The example at {snr}. Each step adds the next largest peak; the mean of a curve is the SAI. "
        "Curves that coincide are drawn one within another.",
    ),
    "r2_curves": ("Explained variance (Figure 8)", "{example}: the mean over locations." + FLOOR),
    "patches": (
        "Patch profiles (Figure 2)",
        "The patch at one vertex, for four values of the smoothness s. ARD and GS use 0.6 by default.",
    ),
    "locations": (
        "Source locations (Figure 4)",
        "The first source of each data set, on the inflated cortex.",
    ),
    "courses": (
        "Time courses (Figure 5)",
        "A draw from the study's generator for each kind of source set, with its instantaneous frequencies.",
    ),
}
TABLE_AFTER = "ppv_curves"


def summary(scores: Scores, changed: Sequence[str]) -> list[Block]:
    """`changed` names the settings, other than the grid, that are not the paper's."""
    n_locations = scores.at("sai").shape[-1]
    rows = [
        [CONFIGURATIONS[name].title, *(_advice(scores, name, snr) for snr in scores.snrs)]
        for name in scores.configurations
    ]
    notes = [
        f"{RULE} Means are over {n_locations} location{'s' * (n_locations > 1)}. "
        "The SNR is that of a single trial. "
        "The head model is exact and the noise is white, which favours sharp methods."
    ]
    if any(scores.told.values()):
        notes.append(TOLD)
    if changed:
        notes.append(
            f"These settings are not the paper's, so read the verdicts with care: {', '.join(changed)}."
        )
    return [
        heading("Which method to use"),
        table(["Sources", *map(decibels, scores.snrs)], rows),
        *map(paragraph, notes),
    ]


def body(scores: Scores, pngs: Sequence[Path], example: Mapping[str, Any]) -> list[Block]:
    words = {"example": CONFIGURATIONS[example["configuration"]].title, "snr": decibels(example["snr_db"][0])}
    blocks = [
        paragraph("The figures are also in figures/ as PNG and PDF, and their numbers in statistics/ as CSV.")
    ]
    for png in pngs:
        title, caption = CAPTIONS[png.stem]
        blocks.append(picture(png, title, caption.format(**words)))
        if png.stem == TABLE_AFTER:
            blocks.append(_example_table(scores, example))
    return blocks


def _advice(scores: Scores, configuration: str, snr_db: float) -> str:
    place = slice(None), scores.configurations.index(configuration), scores.snrs.index(snr_db)
    told = list(scores.told.values())
    return advice_cell(scores.methods, told, scores.at("sai")[place], scores.at("recall")[place])


def _example_table(scores: Scores, example: Mapping[str, Any]) -> Block:
    rows = example_rows(scores, example["configuration"], example["snr_db"])
    groups = itertools.groupby(rows, lambda row: f"{scores.labels[row['method']]}, {decibels(row['snr_db'])}")
    return table(
        ["Method", *(f"{size:.1f} mm" for size in scores.sizes_mm)],
        ([name, *(f"{row['sai']:.2f}" for row in group)] for name, group in groups),
        "SAI of the example reconstructions, by search size (Table 1)",
    )
