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
    p: Array  # two-sided


def t_test(values: Array) -> Mean:
    n, mean = np.sum(~np.isnan(values), axis=-1), defined_mean(values)
    df = np.where(n > 1, n - 1, np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        se = np.sqrt(defined_mean((values - mean[..., None]) ** 2) / df)
        se = se * (se > ROUNDING)
        t = np.where((np.abs(mean) <= ROUNDING) & (se == 0), 0.0, mean / se)
    margin = special.stdtrit(df, 1 - ALPHA / 2) * se
    return Mean(n, mean, se, mean - margin, mean + margin, t, 2 * special.stdtr(df, -np.abs(t)))


def bonferroni(p: Array, n_tests: Array | int) -> Array:
    return np.minimum(p * n_tests, 1.0)


def effect_size(test: Mean) -> tuple[Array, Array, Array]:
    """Cohen's d_z, the mean over the standard deviation, and its interval from the noncentral t."""
    df, large = np.where(test.n > 1, test.n - 1, np.nan), np.abs(test.t) > LARGE_T
    bounds = []
    for level in (ALPHA / 2, 1 - ALPHA / 2):
        exact = special.nctdtrinc(df, 1 - level, np.where(large, 0, test.t))
        # With a large t, only the sample's standard deviation is uncertain.
        limit = test.t * np.sqrt(special.chdtri(df, np.where(test.t > 0, 1 - level, level)) / df)
        bounds.append(np.where(large, limit, exact))
    root = np.sqrt(df + 1)
    return test.t / root, bounds[0] / root, bounds[1] / root
