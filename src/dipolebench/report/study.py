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
        blocks.append(picture(png, **words))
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
