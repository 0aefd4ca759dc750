"""The words and tables of the study's section."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dipolebench.analysis.labels import decibels
from dipolebench.analysis.statistics.example import example_rows
from dipolebench.analysis.statistics.scores import Scores
from dipolebench.report.advice import advice_cell
from dipolebench.report.figures.catalogue import DESIGN
from dipolebench.report.ranking import count, wins
from dipolebench.report.section import Block, folded, heading, paragraph, picture, table, terms
from dipolebench.simulation.configurations import CONFIGURATIONS

TERMS = {
    "Location": "Where the first source of a data set lies. All conditions share their locations.",
    "Symmetric": "Two sources at mirrored places in the hemispheres. Asymmetric ones are unrelated.",
    "Correlation": "How alike the sources' time courses are.",
    "Search size": "How far from a true source an estimate may lie and still count as right.",
    "TAI": "The temporal accuracy index: the share of the data's variance (R²) that the currents within "
    "the search size explain.",
    "Free energy": "A Bayesian method's own measure of the evidence for its model. It needs no true sources.",
}
SCHEMES = {
    "MNM, EBB": "The minimum norm (mnm) and the empirical Bayesian beamformer (ebb).",
    "ARD, GS": "Automatic relevance determination (ard_bi) and greedy search (gs_bi). Bilateral priors (_bi) "
    "offer them mirrored pairs of patches, and unilateral ones (_uni) single patches only.",
    "Exceedance": "The probability that the free energy favours one method in most data sets.",
}
# The reader opens these. A figure that none of them names is always shown.
FOLDS = {
    "Accuracy against noise, with significant differences": ("sai_against_snr", "recall_against_snr"),
    "Time courses (TAI)": ("tai_heatmaps", "tai_against_snr", "r2_curves"),
    "Priors, correlation and free energy": ("priors_and_correlation", "free_energy"),
    "One example, method by method": ("reconstructions", "ppv_curves"),
    "How the data were simulated": tuple(DESIGN),
}


def headline(scores: Scores, ranked: Mapping[str, Any]) -> str:
    """`ranked` is the `ranking` of the same cube."""
    _, (head,), sources, noise = map(list, ranked["options"])
    each = sources[-len(scores.configurations) :], noise[-len(scores.snrs) :]
    good = [c["good"] for c in ranked["cases"] if c["choice"][2] in each[0] and c["choice"][3] in each[1]]
    overall, data_sets = ranked["cases"][0]["good"], count(scores.at("sai")[0].size, "simulated data set")
    return (
        f"Ran {count(len(scores.methods), 'method')} on {data_sets} ({head}). "
        f"Over {count(len(good), 'condition')} of sources and noise, {wins(good, ranked['methods'])}."
    ) + f" On average over all, {overall} leads." * bool(overall and set(good) != {overall})


def summary(scores: Scores) -> list[Block]:
    rows = [
        [CONFIGURATIONS[name].title, *(_advice(scores, name, snr) for snr in scores.snrs)]
        for name in scores.configurations
    ]
    kinds = [CONFIGURATIONS[name] for name in scores.configurations]
    applies = {
        "Symmetric": any(kind.n_sources == 2 for kind in kinds),
        "Correlation": any(kind.n_sources > 1 for kind in kinds),
        "Free energy": not np.isnan(scores.values["free_energy"]).all(),
    }
    return [
        paragraph(
            "The simulation follows the paper, Belardinelli et al. (2012), whose figure "
            "numbers the captions give. The head model is exact and the noise is white, which favours sharp "
            "methods. The noise is given as the signal-to-noise ratio (SNR) of one trial."
        ),
        terms({term: meaning for term, meaning in TERMS.items() if applies.get(term, True)}),
        heading("The best method in each condition"),
        table(["Sources", *map(decibels, scores.snrs)], rows),
    ]


def body(scores: Scores, pngs: Sequence[Path], example: Mapping[str, Any]) -> list[Block]:
    words = {"example": CONFIGURATIONS[example["configuration"]].title, "snr": decibels(example["snr_db"][0])}
    pictures = [picture(png, **words) for png in pngs]
    # A figure with no numbers has nothing to show for this grid.
    shown = {each["name"]: [each] for each in pictures if "csv" in each["files"]}
    if "ppv_curves" in shown:
        shown["ppv_curves"].append(_example_table(scores, example))
    folds = {title: [b for name in names for b in shown.pop(name, ())] for title, names in FOLDS.items()}
    return [*itertools.chain(*shown.values()), *(folded(*fold) for fold in folds.items() if fold[1])]


def before_claims(changed: Sequence[str]) -> list[Block]:
    """`changed` names the settings, other than the grid, that are not the paper's."""
    care = f"These settings are not the paper's, so read its verdicts with care: {', '.join(changed)}."
    return [terms(SCHEMES), *[paragraph(care)] * bool(changed)]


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
