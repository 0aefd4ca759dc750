"""Random-effects Bayesian selection between two models (Stephan et al. 2009; Rigoux et al. 2014).

Each data set comes from the first model with an unknown frequency r, which has a flat prior. The
variational posterior of r is Beta(a, b), and g_i is the probability that data set i is the first model's:

    g_i = expit(log Bayes factor_i + digamma(a) - digamma(b)),   a = 1 + sum g_i,   b = 1 + sum (1 - g_i)
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from dipolebench.analysis.statistics.scores import defined_mean
from dipolebench.analysis.statistics.student import ALPHA
from dipolebench.arrays import Array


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
    """Compare two models on (conditions, locations) or (locations,). NaN is left out.

    Where the conditions at a location agree more than independent ones would, all data sets are weighted
    down by that design effect.
    """
    table = np.atleast_2d(log_bayes_factors)
    factors = table[~np.isnan(table)]
    a, b = _posterior(factors, 1.0)
    weight = 1 / _design_effect(_assignments(table, a, b))
    if weight < 1:
        a, b = _posterior(factors, weight)
    # Both evidences are relative to the second model's, which cancels. The first is the variational bound.
    log_r, log_rest = special.digamma([a, b]) - special.digamma(a + b)
    prior_cost = (a - 1) * log_r + (b - 1) * log_rest - special.betaln(a, b)
    varying = weight * np.logaddexp(factors + log_r, log_rest).sum() - prior_cost
    equal = weight * (np.logaddexp(factors, 0) - np.log(2)).sum()
    risk, exceedance = special.expit(equal - varying), special.betainc(b, a, 0.5)
    low, high = special.betaincinv(a, b, [ALPHA / 2, 1 - ALPHA / 2])
    protected = (1 - risk) * exceedance + risk / 2
    return Selection(len(factors), weight * len(factors), a / (a + b), low, high, exceedance, risk, protected)


def _assignments(factors: Array, a: float, b: float) -> Array:
    return special.expit(factors + special.digamma(a) - special.digamma(b))


def _posterior(factors: Array, weight: float) -> tuple[float, float]:
    """Solve for a directly: repeating the updates takes thousands of steps when the evidence is weak."""
    from scipy import optimize  # slow to import, and most figures select no model

    total = 2 + weight * len(factors)
    a = optimize.brentq(
        lambda a: 1 + weight * _assignments(factors, a, total - a).sum() - a, 0.5, total - 0.5
    )
    return a, total - a


def _design_effect(assignments: Array) -> float:
    """The variance of the sum, estimated from whole locations over that from single data sets; 1 or more."""
    deviations = assignments - defined_mean(assignments.ravel())
    independent = np.nansum(deviations**2)
    if len(assignments) == 1 or independent < 1e-12:
        return 1.0
    return max(1.0, float(np.sum(np.nansum(deviations, axis=0) ** 2) / independent))
