"""Evidence maximisation over weights that may vanish, for ARD and GS.

Scoring on log weights creeps towards a weight of zero. Here each step maximises the likelihood's
quadratic model in the weights themselves, which switches many components on or off at once.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from dipolebench.arrays import Array
from dipolebench.solvers.gaussian import Dense
from dipolebench.solvers.reml import Hyperprior

# The paper's section 7.
HYPERPRIOR = Hyperprior(mean=-32.0, variance=256.0)
# A weight under this share of the data's variance has vanished. Noise weights stop here.
PRUNED = np.exp(-16)
# Keeps the information positive definite when components repeat.
RIDGE = 1e-9
MAX_PIVOTS = 12
MAX_HALVINGS = 12


def ascend(
    likelihood: Callable[[Array], Dense],
    weights: Array,
    derivatives: tuple[Array, Array],
    value: float,
    n_noise: int,
    tolerance: float,
) -> tuple[Array, Dense, float, float] | None:
    """One scoring step from `weights`, whose first `n_noise` stay positive.

    None if it promises less than `tolerance` nats, or does not go up.

    Returns the new weights, their likelihood, the gain in nats and the gain that was promised. The
    hyperprior enters through its tangent, a lower bound, so a gain here is a gain in the log posterior.
    """
    gradient, information = derivatives
    size = np.sqrt(information.diagonal())
    # A component that is off is charged the slope at the weight that it would take alone.
    at = np.where(weights > 0, weights, np.maximum(gradient / size**2, PRUNED))
    slope = (np.log(at) - HYPERPRIOR.mean) / (HYPERPRIOR.variance * at)
    lowest = np.zeros(len(weights))
    lowest[:n_noise] = np.maximum(weights[:n_noise] / 100, PRUNED)
    correlation = information / size / size[:, None]
    correlation.flat[:: len(size) + 1] += RIDGE
    excess = (weights - lowest) * size
    step = (_non_negative(correlation, (gradient - slope) / size + correlation @ excess) - excess) / size
    promised = float(step @ (gradient - slope - information @ step / 2))
    if promised < tolerance:
        return None
    for _ in range(MAX_HALVINGS):
        trial = weights + step
        trial[n_noise:][trial[n_noise:] < PRUNED] = 0
        reached = likelihood(trial)
        gain = reached.value - value - float(slope @ (trial - weights))
        if gain > 0:
            return trial, reached, gain, promised
        step /= 2
    return None


def _non_negative(matrix: Array, linear: Array) -> Array:
    """Minimise x' matrix x / 2 - linear' x over x >= 0, by block pivoting."""
    free = np.ones(len(linear), bool)
    for pivot in range(len(linear) + MAX_PIVOTS):
        x = np.zeros(len(linear))
        if free.any():
            x[free] = lapack.dposv(matrix.compress(free, 0).compress(free, 1).T, linear[free])[1]
        wrong = x < 0
        if pivot < MAX_PIVOTS:  # after that it may be cycling, and only drops
            wrong |= ~free & (matrix @ x < linear)
        if not wrong.any():
            break
        free ^= wrong
    return np.maximum(x, 0)
