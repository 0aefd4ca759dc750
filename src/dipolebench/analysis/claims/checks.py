"""The rule that holds a claim against the scores. `docs/statistics.md` states it in words.

A check takes one value for each location: a score, or a paired difference of scores. It is made on the
locations as they are and on every resample of them at once.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from dipolebench.analysis.claims.claim import NOT_RUN, Check, Claim, describe, resamples, verdict
from dipolebench.analysis.labels import number
from dipolebench.analysis.statistics.scores import NotRun, Scores
from dipolebench.analysis.statistics.selection import Frequency, model_frequency
from dipolebench.analysis.statistics.student import ALPHA, Mean, bonferroni, critical_t, resampled_t_test
from dipolebench.arrays import Array

# The median standard error of a condition's mean is 0.035 (SAI) or 0.026 (TAI), and this is under two.
TOLERANCE = 0.05
# The accuracy that the paper's results call good.
GOOD = 0.70
# The paper corrects for its seven configurations times five SNRs.
PAPER_TESTS = 35
# A claim that nothing differs is tested with the power of at least this many, so a small study earns nothing.
PAPER_LOCATIONS = 50
# The exceedance probability from which a model counts as favoured.
DECISIVE = 1 - ALPHA

Part = Callable[[Scores], Sequence[Check]]


class Statement(NamedTuple):
    """A claim of the paper, before it is judged."""

    id: str
    place: str
    claim: str
    paper: str
    first: Part
    second: Part | None = None  # of a claim that needs two effects, such as "good here and poor there"
    figure: str = ""  # the one that shows it, if not that of its part of the paper

    def judge(self, scores: Scores) -> Claim:
        source = f"Belardinelli et al. 2012, {self.place}"
        try:
            parts = [part(scores) for part in (self.first, self.second) if part]
        except NotRun as lack:
            return Claim(self.claim, self.paper, str(lack), NOT_RUN, source, self.id)
        result, stability = verdict(parts)
        return Claim(self.claim, self.paper, describe(parts), result, source, self.id, stability, self.figure)


def near(label: str, values: Array, low: float, high: float | None = None) -> Check:
    """The mean is within the tolerance of the paper's value, or of its range."""
    test, high = _test(values), low if high is None else high
    text = _describe(label, test, limits=(low - TOLERANCE, high + TOLERANCE))
    return Check(text, _within(test.mean, low, high), f"a mean of {_range(low, high)}")


def at_least(label: str, values: Array, level: float = GOOD) -> Check:
    """The mean is at most the tolerance under `level`, and its 95% interval reaches it."""
    test = _test(values)
    needs = f"a mean ≥ {level - TOLERANCE:.2f} and an interval that reaches {level:.2f}"
    text = _describe(label, test, limits=(level - TOLERANCE, level))
    return Check(text, (test.mean >= level - TOLERANCE) & (test.ci_high >= level), needs)


def poor(label: str, values: Array) -> Check:
    """Fails both conditions of being good, so that no mean can be both."""
    test = _test(values)
    needs = f"a mean < {GOOD - TOLERANCE:.2f} and an interval under {GOOD:.2f}"
    text = _describe(label, test, limits=(GOOD - TOLERANCE, GOOD))
    return Check(text, (test.mean < GOOD - TOLERANCE) & (test.ci_high < GOOD), needs)


def above(label: str, values: Array, level: float = 0.0) -> Check:
    """The whole 95% interval is over `level`."""
    test = _test(values)
    return Check(_describe(label, test, limits=[level]), test.ci_low > level, f"an interval above {level:g}")


def significant(label: str, differences: Array, n_tests: int = PAPER_TESTS) -> Check:
    """Positive, and significant after Bonferroni's correction."""
    test = _test(differences)
    holds = test.t > critical_t(test.n, ALPHA / n_tests)
    return Check(_describe(label, test, n_tests), holds, f"a difference above 0 with p < {ALPHA}")


def no_gain(label: str, differences: Array, n_tests: int = PAPER_TESTS) -> Check:
    """Not significantly positive."""
    test = _test(differences)
    return _undetected(label, test, test.t, n_tests, f"p ≥ {ALPHA}, or a difference of at most 0")


def no_difference(label: str, differences: Array) -> Check:
    """Not significant either way."""
    test = _test(differences)
    return _undetected(label, test, np.abs(test.t), PAPER_TESTS, f"p ≥ {ALPHA}")


def similar(label: str, differences: Array) -> Check:
    """Within the tolerance of zero, or not significant."""
    same, small = no_difference(label, differences), near(label, differences, 0)
    return Check(same.text, same.holds | small.holds, f"{same.needs}, or {small.needs}")


def favoured(label: str, log_bayes_factors: Array) -> Check:
    frequency = _frequency(log_bayes_factors)
    needs = f"an exceedance ≥ {DECISIVE}"
    return Check(_describe_exceedance(label, frequency), frequency.exceedance >= DECISIVE, needs)


def comparable(label: str, log_bayes_factors: Array) -> Check:
    """Neither model is favoured."""
    frequency = _frequency(log_bayes_factors)
    times = max(1, PAPER_LOCATIONS / log_bayes_factors.shape[-1])
    exceedance = Frequency(1 + times * (frequency.a - 1), 1 + times * (frequency.b - 1)).exceedance
    text, needs = _describe_exceedance(label, frequency), f"an exceedance of {ALPHA} to {DECISIVE}"
    if times > 1:
        text += f", exceedance {exceedance[0]:.3f} at {PAPER_LOCATIONS} locations"
    return Check(text, np.abs(exceedance - 0.5) < DECISIVE - 0.5, needs)


def posterior_near(label: str, log_bayes_factors: Array, value: float) -> Check:
    frequency = _frequency(log_bayes_factors)
    needs = f"a posterior of {_range(value, value)}"
    return Check(f"{label}: {_posterior(frequency)}", _within(frequency.mean, value, value), needs)


def _range(low: float, high: float) -> str:
    return f"{number(low - TOLERANCE, '.2f')} to {number(high + TOLERANCE, '.2f')}"


def _within(values: Array, low: float, high: float) -> Array:
    return (low - TOLERANCE <= values) & (values <= high + TOLERANCE)


def _undetected(label: str, test: Mean, t: Array, n_tests: int, needs: str) -> Check:
    """Not significant, nor would it be with the same mean and spread at the paper's size."""
    n = np.maximum(test.n, PAPER_LOCATIONS)
    holds, text = (
        t * np.sqrt(n / test.n.clip(1)) <= critical_t(n, ALPHA / n_tests),
        _describe(label, test, n_tests),
    )
    if not holds[0] and n[0] > test.n[0]:
        text += f", significant at {PAPER_LOCATIONS} locations"
    return Check(text, holds, needs)


def _test(values: Array) -> Mean:
    if np.sum(~np.isnan(values)) < 2:
        raise NotRun("needs two locations at which the score is defined")
    return resampled_t_test(values, resamples(len(values)))


def _frequency(log_bayes_factors: Array) -> Frequency:
    if np.sum(~np.isnan(np.atleast_2d(log_bayes_factors)).all(axis=0)) < 2:
        raise NotRun("needs two locations")
    return model_frequency(log_bayes_factors, resamples(log_bayes_factors.shape[-1]))[0]


def _interval(*values: Array | float, limits: Sequence[float] = ()) -> str:
    """With more digits for a value that would round to one of the `limits` it is held against."""
    specs = (".4f" if any(abs(float(x) - limit) < 0.005 for limit in limits) else ".2f" for x in values)
    return "{} [{}, {}]".format(*map(number, map(float, values), specs))


def _describe(label: str, test: Mean, n_tests: int | None = None, limits: Sequence[float] = ()) -> str:
    own = Mean(*(values[0] for values in test))
    text = f"{label}: {_interval(own.mean, own.ci_low, own.ci_high, limits=limits)}"
    if n_tests is None:
        return text
    return f"{text}, t({own.n - 1:.0f}) = {number(float(own.t), '.1f')}, p = {bonferroni(own.p, n_tests):.2g}"


def _posterior(frequency: Frequency) -> str:
    own = Frequency(frequency.a[0], frequency.b[0])
    return _interval(own.mean, *own.interval)


def _describe_exceedance(label: str, frequency: Frequency) -> str:
    return f"{label}: exceedance {frequency.exceedance[0]:.3f}, posterior {_posterior(frequency)}"
