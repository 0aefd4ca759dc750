"""Fisher scoring steps: the small systems between two evaluations of a likelihood, compiled.

Each takes the likelihood's gradient and information in the weights w, and the mean and variance of the
Gaussian prior on h = ln w.
"""

import math

import numpy as np

from dipolebench.arrays import Array
from dipolebench.jit import kernel

# Limits on a step in h.
LARGEST_STEP = 50.0
LARGEST_FALL = 2.0
# A weight under this share of the data's variance has vanished. Noise weights stop here.
PRUNED = math.exp(-16)
# Keeps the information positive definite when components repeat.
RIDGE = 1e-9
MAX_PIVOTS = 12


@kernel
def log_step(
    h: Array, gradient: Array, information: Array, mean: float, variance: float
) -> tuple[Array, float, float, float]:
    """The scoring step on h that climbs the free energy.

    Also returns the log posterior's slope along it, twice the gain that it promised before it was
    limited, and ln|variance H| of the curvature H.
    """
    k = len(h)
    slope, step, straight, curvature = np.empty(k), np.empty(k), np.empty(k), np.empty((k, k))
    for i in range(k):
        slope[i] = step[i] = math.exp(h[i]) * gradient[i] - (h[i] - mean) / variance
        for j in range(k):
            curvature[i, j] = math.exp(h[i] + h[j]) * information[i, j] + (i == j) / variance
    _solve(curvature, step, k)
    promised, log_det, shrink, along = 0.0, 0.0, 1.0, 0.0
    for i in range(k):
        promised += slope[i] * step[i]
        log_det += math.log(variance * curvature[i, i] * curvature[i, i])
        shrink = np.minimum(shrink, LARGEST_STEP / math.fabs(step[i]))
    for i in range(k):
        step[i] *= shrink
        # The likelihood is nearer quadratic in exp(h) than in h, so the step is taken there.
        straight[i] = math.log(np.maximum(1 + step[i], math.exp(-LARGEST_FALL)))
        along += slope[i] * straight[i]
    if along > 0:
        return straight, along, promised, log_det
    return step, shrink * promised, promised, log_det


@kernel
def bounded_step(
    weights: Array, gradient: Array, information: Array, n_noise: int, mean: float, variance: float
) -> tuple[Array, Array, float]:
    """The step in w that maximises the quadratic model, with w >= 0 and the first `n_noise` positive.

    Also returns the slope of the hyperprior's cost, and the gain that the step promises.
    """
    k = len(weights)
    size, slope, excess, linear = np.empty(k), np.empty(k), np.empty(k), np.empty(k)
    for i in range(k):
        size[i] = math.sqrt(information[i, i])
        # A component that is off is charged the slope at the weight that it would take alone.
        at = weights[i] if weights[i] > 0 else np.maximum(gradient[i] / information[i, i], PRUNED)
        slope[i] = (math.log(at) - mean) / (variance * at)
        lowest = np.maximum(weights[i] / 100, PRUNED) if i < n_noise else 0.0
        excess[i] = (weights[i] - lowest) * size[i]
    correlation = np.empty((k, k))
    for i in range(k):
        for j in range(k):
            correlation[i, j] = information[i, j] / (size[i] * size[j])
        correlation[i, i] += RIDGE
        linear[i] = (gradient[i] - slope[i]) / size[i] + _dot(correlation[i], excess, k)
    step, promised = non_negative(correlation, linear), 0.0
    for i in range(k):
        step[i] = (step[i] - excess[i]) / size[i]
    for i in range(k):
        promised += step[i] * (gradient[i] - slope[i] - _dot(information[i], step, k) / 2)
    return step, slope, promised


@kernel
def non_negative(matrix: Array, linear: Array) -> Array:
    """Minimise x' matrix x / 2 - linear' x over x >= 0, by block pivoting."""
    k = len(linear)
    x, free, solved, block = np.empty(k), np.empty(k), np.empty(k), np.empty((k, k))
    for i in range(k):
        free[i] = 1
    for pivot in range(k + MAX_PIVOTS):
        count = np.intp(0)  # with a literal, numba would compile `_solve` a second time
        for i in range(k):
            if free[i]:
                column = 0
                for j in range(i + 1):
                    block[count, column] = matrix[i, j]
                    column += free[j] > 0
                solved[count] = linear[i]
                count += 1
        _solve(block, solved, count)
        for i in range(k - 1, -1, -1):
            count -= free[i] > 0
            x[i] = solved[count] if free[i] else 0.0
        settled = True
        for i in range(k):
            # After MAX_PIVOTS it may be cycling, and only drops.
            if x[i] < 0 if free[i] else pivot < MAX_PIVOTS and _dot(matrix[i], x, k) < linear[i]:
                free[i], settled = 1 - free[i], False
        if settled:
            break
    return x


@kernel
def _solve(matrix: Array, x: Array, k: int | np.intp) -> None:
    """Solve the leading k equations in place, leaving the Cholesky factor in the lower triangle."""
    for j in range(k):
        rest = matrix[j, j] - _dot(matrix[j], matrix[j], j)
        matrix[j, j] = math.sqrt(np.maximum(rest, 1e-14 * matrix[j, j]))  # rounding can take it under zero
        for i in range(j + 1, k):
            matrix[i, j] = (matrix[i, j] - _dot(matrix[i], matrix[j], j)) / matrix[j, j]
        x[j] = (x[j] - _dot(matrix[j], x, j)) / matrix[j, j]
    for i in range(k - 1, -1, -1):
        x[i] /= matrix[i, i]
        for j in range(i):
            x[j] -= matrix[i, j] * x[i]


@kernel
def _dot(a: Array, b: Array, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += a[i] * b[i]
    return total
