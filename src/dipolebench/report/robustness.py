"""The words and tables of the report's section on realistic conditions. Every number comes from the cube."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import xarray as xr

from dipolebench.analysis.labels import method_label, number
from dipolebench.analysis.statistics.advice import RULE, advise
from dipolebench.analysis.statistics.scenario_scores import by_location, calibration, case_titles, labels
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM
from dipolebench.analysis.statistics.student import t_test
from dipolebench.arrays import Array
from dipolebench.report.advice import TOLD, advice_cell
from dipolebench.report.heads import head_differences
from dipolebench.report.section import Block, folded, heading, paragraph, picture, table, terms
from dipolebench.scoring.peaks import LOBE_MM
from dipolebench.simulation.scenarios import title_of

# Each of the paper's proposals: the method that carries it out, and the one from which it differs by that.
PROPOSALS = (
    ("Model averaging", "bma", "ard_uni"),
    ("All priors in one ReML", "all_priors", "ard_uni"),
    ("EBB in the GS library", "gs_ebb", "gs_uni"),
    ("More and smaller patches", "ard_fine", "ard_uni"),
    ("A basis for transients", "transient", "ard_averaged"),
    ("The pseudo-Z beamformer", "ebb_z", "ebb"),
)
COMPARED = ("miss", "sai", "cpu_seconds")
TERMS = {
    "Miss rate": "The share of the true sources that are not among the largest peaks: 1 less the recall.",
    "Merged": f"A peak within {LOBE_MM:g} mm of a larger one counts as a lobe of the same source. A method "
    "that fits dipoles is scored at their own positions.",
    "False sources": "How many of those merged sources have no true source of their own nearby.",
    "ROC area": "The chance that the map is higher somewhere near a source than at a vertex far from all.",
    "Earth mover's distance": "How far the estimated current must move, on average, to reach the sources.",
    "Spatial dispersion": "The root mean square distance of the map from the nearest source.",
}


def summary(cube: xr.Dataset) -> list[Block]:
    sai, recall = by_location(cube, "sai"), by_location(cube, "recall")
    methods, told = labels(cube, "method"), cube["told_n_sources"].values.tolist()
    rows = [
        [title, advice_cell(methods, told, sai[i], recall[i])] for i, title in enumerate(case_titles(cube))
    ]
    notes = [f"{RULE} Means are over {sai.shape[2]} data sets a row.", *[TOLD] * any(told)]
    return [
        heading("Which method to use in each scenario"),
        table(["Scenario", "Best method"], rows),
        *map(paragraph, notes),
    ]


def body(cube: xr.Dataset, pictures: Sequence[Path]) -> list[Block]:
    first, *others = map(picture, pictures)
    blocks = [
        terms(TERMS),
        *head_differences(cube),
        first,
        *(folded(each["title"], [each]) for each in others),
    ]
    if rows := list(_frequencies(cube)):
        columns = [
            "Scenario",
            "Mean frequency",
            "Vertices",
            "A source's vertex",
            f"Within {SEARCH_SIZE_MM:g} mm",
        ]
        blocks.append(folded("The numbers behind the calibration", [table(columns, rows)]))
    scores = {name: by_location(cube, name) for name in COMPARED}
    differences = ["Change in miss rate", "Change in SAI", "CPU time"]
    paired = "Means of paired differences with 95% intervals, and the ratio of the mean CPU times."
    if rows := list(_against_rivals(cube, scores)):
        blocks += [
            heading("sbl against its rivals"),
            paragraph(
                "The rival is the best method that is no variant of sbl, by the same rule as above. A change "
                "is the score of sbl less the rival's."
            ),
            table(["Scenario", "Rival", "Its miss rate", "That of sbl", *differences], rows, paired),
        ]
    if rows := list(_proposals(cube, scores)):
        blocks += [
            folded(
                "The paper's future work",
                [table(["Proposal", "Methods", "Scenario", *differences], rows, paired)],
            ),
        ]
    return blocks


def _against_rivals(cube: xr.Dataset, scores: Mapping[str, Array]) -> Iterator[list[str]]:
    methods, told = labels(cube, "method"), cube["told_n_sources"].values
    settings = json.loads(cube.attrs["settings"])["methods"]
    variants = [method["name"] for method in settings if method["function"] == "sbl"]
    others = np.flatnonzero(~np.isin(methods, variants))
    if "sbl" not in methods or not len(others):
        return
    own, misses = methods.index("sbl"), scores["miss"]
    for i, title in enumerate(case_titles(cube)):
        rival = others[advise(scores["sai"][i, others], 1 - misses[i, others], told[others].tolist()).best]
        rates = _mean(misses[i, rival]), _mean(misses[i, own])
        yield [title, method_label(methods[rival], told[rival]), *rates, *_changes(scores, i, own, rival)]


def _proposals(cube: xr.Dataset, scores: Mapping[str, Array]) -> Iterator[list[str]]:
    methods = labels(cube, "method")
    for proposal, *pair in PROPOSALS:
        if set(pair) <= set(methods):
            new, old = map(methods.index, pair)
            for i, title in enumerate(case_titles(cube)):
                yield [proposal, " against ".join(pair), title, *_changes(scores, i, new, old)]


def _frequencies(cube: xr.Dataset) -> Iterator[list[str]]:
    for scenario, tally in calibration(cube).items():
        for count, frequency, exact, near in zip(*tally.values(), strict=True):
            yield [title_of(scenario), f"{frequency:.2f}", f"{count:.0f}", f"{exact:.2f}", f"{near:.2f}"]


def _changes(scores: Mapping[str, Array], case: int, new: int, old: int) -> list[str]:
    miss, sai, seconds = (scores[name][case] for name in COMPARED)
    ratio = np.nansum(seconds[new]) / (np.nansum(seconds[old]) or np.nan)
    return [_mean(miss[new] - miss[old]), _mean(sai[new] - sai[old]), f"{ratio:.2g} times"]


def _mean(values: Array) -> str:
    test = t_test(values)
    mean, margin = number(float(test.mean), ".3f"), float(test.ci_high - test.mean)
    return mean if np.isnan(margin) else f"{mean} ± {margin:.3f}"
