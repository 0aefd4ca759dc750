"""The one-dimensional examples of Bekhti et al. (2018): 10 measurements, 20 locations, two sources."""

from dataclasses import replace

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError, unknown
from dipolebench.sparse.problem import Problem

# lam / lam_max in each example.
PENALTIES = {"ex1": 0.2, "ex1raw": 0.2, "ex2": 0.5}
N_LOCATIONS = 20
TRUE_SUPPORT = (4, 14)


def toy_problem(name: str = "ex1", *, seed: int = 0, noise: float = 0.2) -> tuple[Problem, Array]:
    """A random problem and its true x, of shape (20,).

    In `ex1` the first ten columns are weakly correlated and the last ten strongly; `ex1raw` is the same
    without unit columns. In `ex2` the last ten columns repeat the first ten, so each mode has a twin.
    `noise` is the standard deviation as a share of the largest measurement. The data are not whitened.
    """
    if name not in PENALTIES:
        raise InputError(unknown("example", name, PENALTIES))
    rng = np.random.RandomState(seed)
    lags = np.abs(np.subtract.outer(np.arange(10), np.arange(10)))
    if name == "ex2":
        gain = np.tile(rng.multivariate_normal(np.zeros(10), 0.95**lags, size=10), 2)
    else:
        covariance = np.zeros((N_LOCATIONS, N_LOCATIONS))
        covariance[:10, :10], covariance[10:, 10:] = 0.5**lags, 0.95**lags
        gain = rng.multivariate_normal(np.zeros(N_LOCATIONS), covariance, size=10)
    if name != "ex1raw":
        gain /= np.linalg.norm(gain, axis=0)
    truth = np.zeros(N_LOCATIONS)
    truth[list(TRUE_SUPPORT)] = 1
    signal = gain @ truth
    problem = Problem(gain, (signal + noise * np.abs(signal).max() * rng.randn(10))[:, None], lam=1)
    return replace(problem, lam=PENALTIES[name] * problem.lam_max), truth
