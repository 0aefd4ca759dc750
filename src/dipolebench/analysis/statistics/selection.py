"""Random-effects Bayesian selection between two models (Stephan et al. 2009; Rigoux et al. 2014).

Each data set comes from the first model with an unknown frequency r, which has a flat prior. The
variational posterior of r is Beta(a, b), and g_i is the probability that data set i is the first model's:

    g_i = expit(log Bayes factor_i + digamma(a) - digamma(b)),   a = 1 + sum g_i,   b = 1 + sum (1 - g_i)
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from dipolebench.analysis.statistics.student import ALPHA
from dipolebench.arrays import Array

# A log Bayes factor beyond this assigns its data set outright, to rounding error.
OUTRIGHT = 50.0
# Newton's method stops after a step this small, which leaves an error of about its square.
SETTLED = 1e-5


class Frequency(NamedTuple):
    """The posterior Beta(a, b) of r."""

    a: Array
    b: Array

    @property
    def mean(self) -> Array:
        return self.a / (self.a + self.b)

    @property
    def exceedance(self) -> Array:
        return special.betainc(self.b, self.a, 0.5)

    @property
    def interval(self) -> tuple[Array, Array]:
        return special.betaincinv(self.a, self.b, ALPHA / 2), special.betaincinv(
            self.a, self.b, 1 - ALPHA / 2
        )


Assigner = Callable[[Frequency], tuple[Array, Array]]


class Selection(NamedTuple):
    """All probabilities are the first model's."""

    n: int
    n_effective: float
    expected_posterior: float  # the posterior mean of r
    ci_low: float
    ci_high: float
    exceedance: float  # that r > 1/2
    omnibus_risk: float  # that r is exactly 1/2
    protected_exceedance: float


def select_model(log_bayes_factors: Array) -> Selection:
    """Compare two models on (conditions, locations) or (locations,). NaN is left out."""
    factors = log_bayes_factors[~np.isnan(log_bayes_factors)]
    ([a], [b]), [weight] = model_frequency(log_bayes_factors, np.ones((1, log_bayes_factors.shape[-1])))
    frequency = Frequency(a, b)
    # Both evidences are relative to the second model's, which cancels. The first is the variational bound.
    log_r, log_rest = special.digamma([a, b]) - special.digamma(a + b)
    prior_cost = (a - 1) * log_r + (b - 1) * log_rest - special.betaln(a, b)
    varying = weight * np.logaddexp(factors + log_r, log_rest).sum() - prior_cost
    equal = weight * (np.logaddexp(factors, 0) - np.log(2)).sum()
    risk, exceedance = special.expit(equal - varying), frequency.exceedance
    protected = (1 - risk) * exceedance + risk / 2
    numbers = weight * len(factors), frequency.mean, *frequency.interval, exceedance, risk, protected
    return Selection(len(factors), *map(float, numbers))


def model_frequency(log_bayes_factors: Array, counts: Array) -> tuple[Frequency, Array]:
    """The posterior and a data set's weight, with each location drawn `counts` (resamples, locations) times.

    Where the conditions at a location agree more than independent ones would, all data sets are weighted
    down by that design effect: the variance of the summed assignments estimated from whole locations, over
    that from single data sets.
    """
    table = np.atleast_2d(log_bayes_factors)
    sizes, assign = np.sum(~np.isnan(table), axis=0), _assigner(table)
    n = counts @ sizes
    frequency = _posterior(assign, counts, n)
    sums, squares = assign(frequency)
    mean = np.vecdot(counts, sums) / np.maximum(n, 1)
    independent = np.vecdot(counts, squares) - n * mean**2
    clustered = np.vecdot(counts, (sums - mean[:, None] * sizes) ** 2)
    is_down = (clustered > independent) & (independent > 1e-9) & (len(table) > 1)
    weight = np.divide(independent, clustered, out=np.ones(len(n)), where=is_down)
    if is_down.any():
        frequency = _posterior(assign, counts * weight[:, None], n * weight, frequency.mean)
    return frequency, weight


def _assigner(table: Array) -> Assigner:
    """Gives each location's sums of g and of g squared, (resamples, locations), under a posterior."""
    won = np.sum(table >= OUTRIGHT, axis=0, dtype=float)
    # Only the open data sets depend on the posterior. They are packed into as few rows as possible.
    is_open = np.abs(table) < OUTRIGHT
    odds = np.sort(np.exp(-np.where(is_open, table, -np.inf)), axis=0)[: is_open.sum(axis=0).max()]

    def assign(frequency: Frequency) -> tuple[Array, Array]:
        prior_odds = np.exp(special.digamma(frequency.a) - special.digamma(frequency.b))[:, None, None]
        g = prior_odds / (prior_odds + odds)
        return won + g.sum(axis=1), won + np.einsum("rcl,rcl->rl", g, g)

    return assign


def _posterior(assign: Assigner, weights: Array, n: Array, start: Array | float = 0.5) -> Frequency:
    """Solve for a by Newton's method: repeating the updates takes thousands of steps if evidence is weak."""
    total = 2 + n
    a, low, high = start * total, np.full(len(n), 0.5), total - 0.5
    for _ in range(100):
        sums, squares = (np.vecdot(weights, part) for part in assign(Frequency(a, total - a)))
        excess = 1 + sums - a
        low, high = np.where(excess > 0, a, low), np.where(excess < 0, a, high)
        slope = (sums - squares) * (special.zeta(2, a) + special.zeta(2, total - a)) - 1
        proposed = a - excess / np.minimum(slope, -1e-12)
        a, before = np.where((low <= proposed) & (proposed <= high), proposed, (low + high) / 2), a
        if np.abs(a - before).max() < SETTLED:
            break
    return Frequency(a, total - a)
