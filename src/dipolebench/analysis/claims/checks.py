"""The rule that holds a claim against the scores. `docs/findings.md` states it in words.

A check takes one value for each location: a score, or a paired difference of scores.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from dipolebench.analysis.claims.claim import NOT_RUN, Claim, verdict
from dipolebench.analysis.labels import number
from dipolebench.analysis.statistics.scores import NotRun, Scores
from dipolebench.analysis.statistics.selection import Selection, select_model
from dipolebench.analysis.statistics.student import ALPHA, Mean, bonferroni, t_test
from dipolebench.arrays import Array

# About two standard errors of a mean score over the paper's 50 locations.
TOLERANCE = 0.10
# The accuracy that the paper's results call good.
GOOD = 0.70
# The paper corrects for its seven configurations times five SNRs.
PAPER_TESTS = 35
# The exceedance probability from which a model counts as favoured.
DECISIVE = 1 - ALPHA


class Check(NamedTuple):
    text: str
    holds: bool


class Statement(NamedTuple):
    """A claim of the paper, before it is judged."""

    id: str
    place: str
    claim: str
    paper: str
    checks: Callable[[Scores], Sequence[Check]]

    def judge(self, scores: Scores) -> Claim:
        try:
            checks = self.checks(scores)
        except NotRun as lack:
            measured, result = str(lack), NOT_RUN
        else:
            measured = "; ".join(check.text + ("" if check.holds else " (fails)") for check in checks)
            result = verdict(check.holds for check in checks)
        return Claim(self.claim, self.paper, measured, result, f"Belardinelli 2012, {self.place}", self.id)


def near(label: str, values: Array, low: float, high: float | None = None) -> Check:
    """The mean is within the tolerance of the paper's value, or of its range."""
    test = _test(values)
    return Check(_describe(label, test), _within(float(test.mean), low, low if high is None else high))


def at_least(label: str, values: Array, level: float = GOOD) -> Check:
    return near(label, values, level, math.inf)


def below(label: str, values: Array, level: float = GOOD) -> Check:
    """The whole 95% interval is under `level`."""
    test = _test(values)
    return Check(_describe(label, test), bool(test.ci_high < level))


def above(label: str, values: Array, level: float = 0.0) -> Check:
    """The whole 95% interval is over `level`."""
    test = _test(values)
    return Check(_describe(label, test), bool(test.ci_low > level))


def significant(label: str, differences: Array, n_tests: int = PAPER_TESTS) -> Check:
    """Positive, and significant after Bonferroni's correction."""
    test = _test(differences)
    p = bonferroni(test.p, n_tests)
    return Check(_describe(label, test, float(p)), bool(test.mean > 0 and p < ALPHA))


def no_gain(label: str, differences: Array) -> Check:
    """Neither significantly positive nor over the tolerance, so that a small sample earns nothing."""
    gain = significant(label, differences)
    return Check(gain.text, not gain.holds and near(label, differences, -math.inf, 0).holds)


def no_difference(label: str, differences: Array) -> Check:
    one_way = no_gain(label, differences)
    return Check(one_way.text, one_way.holds and no_gain(label, -differences).holds)


def favoured(label: str, log_bayes_factors: Array) -> Check:
    selection = _select(log_bayes_factors)
    return Check(_describe_exceedance(label, selection), bool(selection.exceedance >= DECISIVE))


def comparable(label: str, log_bayes_factors: Array) -> Check:
    """Neither model is favoured."""
    selection = _select(log_bayes_factors)
    return Check(_describe_exceedance(label, selection), bool(1 - DECISIVE < selection.exceedance < DECISIVE))


def posterior_near(label: str, log_bayes_factors: Array, value: float) -> Check:
    selection = _select(log_bayes_factors)
    return Check(f"{label}: {_posterior(selection)}", _within(selection.expected_posterior, value, value))


def _within(value: float, low: float, high: float) -> bool:
    return bool(low - TOLERANCE <= value <= high + TOLERANCE)


def _test(values: Array) -> Mean:
    if (test := t_test(values)).n < 2:
        raise NotRun("needs two locations at which the score is defined")
    return test


def _select(log_bayes_factors: Array) -> Selection:
    if log_bayes_factors.shape[-1] < 2:
        raise NotRun("needs two locations")
    return select_model(log_bayes_factors)


def _interval(value: Array | float, low: Array | float, high: Array | float) -> str:
    return "{} [{}, {}]".format(*(number(float(x), ".2f") for x in (value, low, high)))


def _describe(label: str, test: Mean, p: float | None = None) -> str:
    text = f"{label}: {_interval(test.mean, test.ci_low, test.ci_high)}"
    return text if p is None else f"{text}, t({test.n - 1}) = {number(float(test.t), '.1f')}, p = {p:.2g}"


def _posterior(selection: Selection) -> str:
    return _interval(selection.expected_posterior, selection.ci_low, selection.ci_high)


def _describe_exceedance(label: str, selection: Selection) -> str:
    return f"{label}: exceedance {selection.exceedance:.3f}, posterior {_posterior(selection)}"
