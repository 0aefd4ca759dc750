"""The words and tables of the report's section on realistic conditions. Every number comes from the cube."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import xarray as xr

from dipolebench.analysis.labels import number
from dipolebench.analysis.statistics.advice import RULE
from dipolebench.analysis.statistics.scenario_scores import calibration, labels, samples
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM, defined_mean
from dipolebench.analysis.statistics.student import t_test
from dipolebench.arrays import Array
from dipolebench.methods.interface.registry import PAPER_METHODS
from dipolebench.report.advice import TOLD, advice_cell
from dipolebench.report.section import Block, heading, paragraph, picture, table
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


def summary(cube: xr.Dataset) -> list[Block]:
    sai, recall = samples(cube, "sai"), samples(cube, "recall")
    methods, told = labels(cube, "method"), cube["told_n_sources"].values.tolist()
    rows = [
        [title_of(scenario), advice_cell(methods, told, sai[i], recall[i])]
        for i, scenario in enumerate(labels(cube, "scenario"))
    ]
    notes = [f"{RULE} Means are over {sai.shape[2]} data sets a scenario.", *[TOLD] * any(told)]
    return [
        heading("Which method to use in each scenario"),
        table(["Scenario", "Best method"], rows),
        *map(paragraph, notes),
    ]


def body(cube: xr.Dataset, pictures: Sequence[Path]) -> list[Block]:
    blocks = list(map(picture, pictures))
    if rows := list(_frequencies(cube)):
        columns = [
            "Scenario",
            "Mean frequency",
            "Vertices",
            "A source's vertex",
            f"Within {SEARCH_SIZE_MM:g} mm",
        ]
        blocks.append(table(columns, rows, "The numbers behind the calibration."))
    differences = ["Change in miss rate", "Change in SAI", "CPU time"]
    paired = "Means of paired differences with 95% intervals, and the ratio of the mean CPU times."
    if rows := list(_against_rivals(cube)):
        blocks += [
            heading("sbl against its rivals"),
            paragraph(
                "The rivals are the variant of the paper's methods that misses the fewest, and gamma-MAP."
            ),
            table(["Scenario", "Rival", "Its miss rate", "That of sbl", *differences], rows, paired),
        ]
    if rows := list(_proposals(cube)):
        blocks += [
            heading("The paper's future work"),
            table(["Proposal", "Methods", "Scenario", *differences], rows, paired),
        ]
    return blocks


def _against_rivals(cube: xr.Dataset) -> Iterator[list[str]]:
    methods, misses = labels(cube, "method"), samples(cube, "miss")
    if "sbl" not in methods:
        return
    functions = [method["function"] for method in json.loads(cube.attrs["settings"])["methods"]]
    own, means = methods.index("sbl"), defined_mean(misses)
    for i, scenario in enumerate(labels(cube, "scenario")):
        for family in (PAPER_METHODS, ("gamma_map",)):
            if ran := [j for j, function in enumerate(functions) if function in family and means[i, j] >= 0]:
                rival = ran[means[i, ran].argmin()]
                rates = _mean(misses[i, rival]), _mean(misses[i, own])
                yield [title_of(scenario), methods[rival], *rates, *_changes(cube, i, own, rival)]


def _proposals(cube: xr.Dataset) -> Iterator[list[str]]:
    methods, ran = labels(cube, "method"), t_test(samples(cube, "recall")).n
    for title, *pair in PROPOSALS:
        if set(pair) <= set(methods):
            new, old = map(methods.index, pair)
            for i, scenario in enumerate(labels(cube, "scenario")):
                if ran[i, new] and ran[i, old]:
                    yield [title, " against ".join(pair), title_of(scenario), *_changes(cube, i, new, old)]


def _frequencies(cube: xr.Dataset) -> Iterator[list[str]]:
    for scenario, tally in calibration(cube).items():
        for count, frequency, exact, near in zip(*tally.values(), strict=True):
            yield [title_of(scenario), f"{frequency:.2f}", f"{count:.0f}", f"{exact:.2f}", f"{near:.2f}"]


def _changes(cube: xr.Dataset, scenario: int, new: int, old: int) -> list[str]:
    miss, sai, seconds = (samples(cube, score)[scenario] for score in ("miss", "sai", "cpu_seconds"))
    ratio = seconds[new].sum() / seconds[old].sum() if seconds[old].any() else np.nan
    return [_mean(miss[new] - miss[old]), _mean(sai[new] - sai[old]), f"{ratio:.2g} times"]


def _mean(values: Array) -> str:
    test = t_test(values)
    mean, margin = number(float(test.mean), ".3f"), float(test.ci_high - test.mean)
    return mean if np.isnan(margin) else f"{mean} ± {margin:.3f}"
