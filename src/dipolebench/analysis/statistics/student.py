"""Student's t for a mean or a paired difference, along the last axis. NaN is left out."""

from typing import NamedTuple

import numpy as np
from scipy import special

from dipolebench.analysis.statistics.scores import defined_mean
from dipolebench.arrays import Array

ALPHA = 0.05
# Scores are of order 1, so a mean or a spread under this is rounding error.
ROUNDING = 1e-12
# Beyond this |t| SciPy's search for a noncentrality is slow or fails, and a limit form is as good.
LARGE_T = 100.0


class Mean(NamedTuple):
    """With fewer than two values, all but `n` and `mean` are NaN."""

    n: Array
    mean: Array
    se: Array
    ci_low: Array
    ci_high: Array
    t: Array  # against zero; 0 if every value is zero, infinite if all are one other value

    @property
    def p(self) -> Array:
        """Two-sided."""
        return 2 * special.stdtr(_degrees(self.n), -np.abs(self.t))


def t_test(values: Array) -> Mean:
    n, mean = np.sum(~np.isnan(values), axis=-1), defined_mean(values)
    return _from_moments(n, mean, defined_mean((values - mean[..., None]) ** 2))


def clustered(values: Array, groups: Array) -> Array:
    """One value for each of the `groups` (values,), whose members are not independent.

    They have the mean of `values`, and their standard error is the cluster-robust one. Groups of one size
    give their means.
    """
    members, defined = groups[:, None] == np.unique(groups), ~np.isnan(values)
    mean, counts = defined_mean(values)[..., None], defined.astype(float) @ members
    size = defined_mean(np.where(counts > 0, counts, np.nan))[..., None]
    return np.where(counts > 0, mean + np.where(defined, values - mean, 0) @ members / size, np.nan)


def resampled_t_test(values: Array, counts: Array) -> Mean:
    """The test of each resample, in which the (units,) values are drawn `counts` (resamples, units) times."""
    defined, centre = ~np.isnan(values), defined_mean(values)
    deviations = np.where(defined, values - centre, 0)
    n, sums, squares = np.array([defined, deviations, deviations**2]) @ counts.T
    with np.errstate(invalid="ignore"):
        shift, square = sums / n, squares / n
    variance = square - shift**2
    return _from_moments(n, centre + shift, np.where(variance > ROUNDING * square, variance, 0))


def critical_t(n: Array, alpha: float = ALPHA) -> Array:
    """The |t| of n values beyond which the two-sided p is under `alpha`."""
    sizes, which = np.unique(n, return_inverse=True)  # the quantile is slow, and most sizes are the same
    return special.stdtrit(_degrees(sizes), 1 - alpha / 2)[which].reshape(np.shape(n))


def bonferroni(p: Array, n_tests: Array | int) -> Array:
    return np.minimum(p * n_tests, 1.0)


def effect_size(test: Mean) -> tuple[Array, Array, Array]:
    """Cohen's d_z, the mean over the standard deviation, and its interval from the noncentral t."""
    df, large = _degrees(test.n), np.abs(test.t) > LARGE_T
    bounds = []
    for level in (ALPHA / 2, 1 - ALPHA / 2):
        exact = special.nctdtrinc(df, 1 - level, np.where(large, 0, test.t))
        # With a large t, only the sample's standard deviation is uncertain.
        limit = test.t * np.sqrt(special.chdtri(df, np.where(test.t > 0, 1 - level, level)) / df)
        bounds.append(np.where(large, limit, exact))
    root = np.sqrt(df + 1)
    return test.t / root, bounds[0] / root, bounds[1] / root


def _from_moments(n: Array, mean: Array, variance: Array) -> Mean:
    with np.errstate(invalid="ignore", divide="ignore"):
        se = np.sqrt(variance / _degrees(n))
        se = se * (se > ROUNDING)
        t = np.where((np.abs(mean) <= ROUNDING) & (se == 0), 0.0, mean / se)
    margin = critical_t(n) * se
    return Mean(n, mean, se, mean - margin, mean + margin, t)


def _degrees(n: Array) -> Array:
    return np.where(n > 1, n - 1, np.nan)
