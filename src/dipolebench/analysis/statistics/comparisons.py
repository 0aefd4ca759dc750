"""The rows of the tidy tables: means, paired t-tests and model selection."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from dipolebench.analysis.statistics.groups import ASYMMETRIC, HIGH, LOW, SYMMETRIC, THREE, TWO, both
from dipolebench.analysis.statistics.scores import ACCURACIES, NotRun, Scores, defined_mean
from dipolebench.analysis.statistics.selection import Selection, select_model
from dipolebench.analysis.statistics.student import ALPHA, bonferroni, effect_size, t_test
from dipolebench.arrays import Array

Row = dict[str, Any]
POOLED = "all"
MEAN_COLUMNS = (
    *("score", "method", "told_n_sources", "configuration", "snr_db", "search_size_mm"),
    *("n", "mean", "se", "ci_low", "ci_high"),
)
TEST_COLUMNS = (
    *("comparison", "score", "method_a", "method_b", "told_n_sources_a", "told_n_sources_b"),
    *("configuration_a", "configuration_b", "snr_db", "n", "difference", "ci_low", "ci_high"),
    *("t", "p", "n_tests", "p_bonferroni", "significant", "cohen_dz", "dz_low", "dz_high"),
)
SELECTION_COLUMNS = (
    *("method_a", "method_b", "told_n_sources_a", "told_n_sources_b", "configuration", "snr_db"),
    *Selection._fields,
)
POOLS = {
    "two": TWO,
    "three": THREE,
    "low": LOW,
    "high": HIGH,
    "two_low": both(TWO, LOW),
    "two_high": both(TWO, HIGH),
    "two_asym": both(TWO, ASYMMETRIC),
    "asym_high": both(ASYMMETRIC, HIGH),
    "two_sym": SYMMETRIC,
}
# Pairs of configurations, or of pools, that are compared for each method.
CONTRASTS: dict[str, list[tuple[str, str]]] = {
    "correlation": [*zip(HIGH, LOW, strict=True), ("two_high", "two_low")],
    "symmetry": [("two_sym", "two_asym")],
    "sources": [("two", "single"), ("three", "two_asym")],
}
SELECTION_POOLS = ("low", "high", "asym_high")


def mean_rows(scores: Scores) -> Iterator[Row]:
    grid = scores.methods, scores.configurations, scores.snrs, scores.sizes_mm.tolist()
    for score in ACCURACIES:
        means = t_test(scores.values[score].swapaxes(-1, -2))
        for (method, *place), numbers in zip(
            itertools.product(*grid), _records(means._asdict()), strict=True
        ):
            yield (
                dict(zip(MEAN_COLUMNS, (score, method, scores.told[method], *place), strict=False)) | numbers
            )


def t_test_rows(scores: Scores, accuracies: Sequence[str] = ACCURACIES) -> Iterator[Row]:
    """Paired by location, at the paper's search size."""
    for score in accuracies:
        values = dict(zip(scores.methods, scores.at(score), strict=True))
        places = [(name, name, snr) for name in scores.configurations for snr in scores.snrs]
        for a, b in itertools.combinations(scores.methods, 2):
            shared = {"comparison": "methods", "score": score, **_pair(scores, a, b)}
            yield from _family(shared, places, (values[a] - values[b]).reshape(len(places), -1))
        for method, comparison in itertools.product(scores.methods, CONTRASTS):
            shared = {"comparison": comparison, "score": score, **_pair(scores, method, method)}
            yield from _family(shared, *_contrasts(scores, score, method, CONTRASTS[comparison]))


def selection_rows(scores: Scores) -> Iterator[Row]:
    """Each pair of methods whose free energies can be compared, in each condition and pool."""
    configurations: dict[str, Sequence[str]] = {name: [name] for name in scores.configurations}
    configurations |= {name: POOLS[name] for name in SELECTION_POOLS} | {POOLED: scores.configurations}
    for a, b in itertools.combinations(scores.methods, 2):
        for (name, members), (snr, snrs) in itertools.product(configurations.items(), _snr_pools(scores)):
            with contextlib.suppress(NotRun):
                selection = select_model(scores.log_bayes_factors(a, b, members, snrs))
                yield _pair(scores, a, b) | {"configuration": name, "snr_db": snr} | selection._asdict()


def _snr_pools(scores: Scores) -> list[tuple[float | str, list[float]]]:
    return [*((snr, [snr]) for snr in scores.snrs), (POOLED, scores.snrs)]


def _pair(scores: Scores, a: str, b: str) -> Row:
    return {
        "method_a": a,
        "method_b": b,
        "told_n_sources_a": scores.told[a],
        "told_n_sources_b": scores.told[b],
    }


def _contrasts(
    scores: Scores, score: str, method: str, pairs: Sequence[Sequence[str]]
) -> tuple[list[tuple[Any, ...]], Array]:
    places, differences = [], []
    for pair, (snr, snrs) in itertools.product(pairs, _snr_pools(scores)):
        with contextlib.suppress(NotRun):
            a, b = (scores.data_sets(score, method, POOLS.get(name, [name]), snrs) for name in pair)
            differences.append(defined_mean(a, axis=0) - defined_mean(b, axis=0))
            places.append((*pair, snr))
    return places, np.array(differences)


def _family(shared: Row, places: Sequence[tuple[Any, ...]], differences: Array) -> Iterator[Row]:
    """Tests that are corrected together, one for each row of `differences`."""
    if not places:
        return
    test = t_test(differences)
    n_tests = int(np.sum(test.n > 1))
    corrected = bonferroni(test.p, n_tests)
    columns = test._asdict() | dict(zip(("cohen_dz", "dz_low", "dz_high"), effect_size(test), strict=True))
    columns |= {"difference": test.mean, "p": test.p}
    columns |= {"p_bonferroni": corrected, "significant": corrected < ALPHA}
    for (a, b, snr), numbers in zip(places, _records(columns), strict=True):
        yield (
            shared | {"configuration_a": a, "configuration_b": b, "snr_db": snr, "n_tests": n_tests} | numbers
        )


def _records(columns: Mapping[str, Array]) -> Iterator[Row]:
    rows = zip(*(column.ravel().tolist() for column in columns.values()), strict=True)
    return (dict(zip(columns, row, strict=True)) for row in rows)
