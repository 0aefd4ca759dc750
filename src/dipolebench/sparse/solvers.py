"""MxNE and irMxNE, by working sets."""

from dataclasses import dataclass

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.sparse.descent import descend, reweight
from dipolebench.sparse.problem import Problem, Solution, block_norms

# The duality gap at which a convex solve stops, as a share of its objective.
TOLERANCE = 1e-9
# MM converges linearly, and slowly only where a source is about to vanish.
MAX_PASSES = 200
# MM stops when no weight changes by this share. The objective is then settled to about its square.
SETTLED = 1e-5
# Locations that join a working set at once, by their number of orientations. Their Gram matrix costs less
# than one look at all the others.
NEW_LOCATIONS = {1: 160, 3: 80}
# Gathering more than this share of the gain's columns is slower than a new landmark.
MOST_SUSPECTS = 0.2


@dataclass(frozen=True, eq=False)
class Landmark:
    """A residual with a bound on its correlation at every location.

    Near it, most locations are provably inactive: ||G_i' R|| <= ||G_i' R0|| + ||G_i||_2 ||R - R0||_2.
    """

    residual: Array
    correlations: Array

    @classmethod
    def at(cls, problem: Problem, residual: Array) -> "Landmark":
        return cls(residual, problem.correlation_bounds(residual))


def mxne(
    problem: Problem,
    weights: Array | None = None,
    *,
    tolerance: float = TOLERANCE,
    landmark: Landmark | None = None,
) -> Solution:
    """Minimise ||M - G X||^2 / 2 + sum w_i ||X_i||, where every w_i is `problem.lam` by default.

    A `landmark` near the final residual saves time when many similar problems are solved.
    """
    weights = np.full(problem.n_locations, problem.lam) if weights is None else np.asarray(weights, float)
    if weights.shape != (problem.n_locations,) or not 0 < weights.min() <= weights.max() < np.inf:
        raise InputError(f"weights must be {problem.n_locations} positive finite numbers, one a location")
    landmark = landmark or Landmark.at(problem, problem.data)
    shape = (problem.n_orient, problem.data.shape[1])
    support, amplitudes = np.empty(0, int), np.empty((0, *shape))
    pressure = landmark.correlations / weights
    best = np.inf
    while True:
        pressure[support] = np.inf
        size = len(support) + max(NEW_LOCATIONS[problem.n_orient], len(support))
        working = np.sort(np.argpartition(-pressure, min(size, len(pressure)) - 1)[:size])
        x = np.zeros((len(working), *shape))
        x[np.searchsorted(working, support)] = amplitudes
        lipschitz = problem.spectral_norms[working] ** 2
        gap = descend(
            *_normal_equations(problem, working),
            x.reshape(-1, shape[1]),
            weights[working],
            lipschitz,
            tolerance,
        )
        norms = block_norms(x)
        support, amplitudes = working[norms > 0], x[norms > 0]
        residual = problem.residual(support, amplitudes)
        objective = float(np.vdot(residual, residual) / 2 + weights[working] @ norms)
        if len(working) == problem.n_locations:
            return Solution(support, amplitudes, objective, gap)

        pressure, landmark = _pressure(problem, residual, weights, landmark)
        # With no violation outside the working set, its dual point and gap hold for the whole problem.
        if pressure.max() <= max(1.0, pressure[working].max()):
            return Solution(support, amplitudes, objective, gap)
        if objective >= best:  # What is left to gain is below rounding error.
            dual = residual / pressure.max()
            gap = objective - float(np.vdot(dual, problem.data - dual / 2))
            return Solution(support, amplitudes, objective, gap)
        best = objective


def irmxne(
    problem: Problem,
    weights: Array | None = None,
    *,
    passes: int = MAX_PASSES,
    tolerance: float = TOLERANCE,
    landmark: Landmark | None = None,
) -> Solution:
    """Find a local minimum of F = ||M - G X||^2 / 2 + lam sum sqrt(||X_i||) by majorisation-minimisation.

    The first of at most `passes` passes is `mxne` with `weights`: by default, the uniform start.
    """
    if passes < 1:
        raise InputError(f"passes must be at least 1, not {passes}")
    first = mxne(problem, weights, tolerance=tolerance, landmark=landmark)
    support, x, gap = first.support, first.amplitudes, first.gap
    if len(support) and passes > 1:
        gap = reweight(
            *_normal_equations(problem, support),
            x.reshape(-1, x.shape[2]),
            problem.lam,
            problem.spectral_norms[support] ** 2,
            tolerance,
            passes - 1,
            SETTLED,
        )
    norms = block_norms(x)
    return Solution(support[norms > 0], x[norms > 0], objective_at(problem, support, x), gap)


def objective_at(problem: Problem, support: Array, amplitudes: Array) -> float:
    """irMxNE's objective F, where X is zero outside `support`."""
    residual = problem.residual(support, amplitudes)
    return float(np.vdot(residual, residual) / 2 + problem.lam * np.sqrt(block_norms(amplitudes)).sum())


def _normal_equations(problem: Problem, locations: Array) -> tuple[Array, Array, float]:
    rows = problem.rows(locations)
    return rows @ rows.T, rows @ problem.data, float(np.vdot(problem.data, problem.data))


def _pressure(
    problem: Problem, residual: Array, weights: Array, landmark: Landmark
) -> tuple[Array, Landmark]:
    """||G_i' R|| / w_i wherever it may be above 1, an estimate elsewhere, and the landmark to keep."""
    shift = residual - landmark.residual
    square = shift.T @ shift if shift.shape[1] <= len(shift) else shift @ shift.T
    distance = np.sqrt(np.linalg.eigvalsh(square)[-1])
    suspects = np.flatnonzero(landmark.correlations + distance * problem.spectral_norms > weights)
    if len(suspects) > MOST_SUSPECTS * problem.n_locations:
        landmark = Landmark.at(problem, residual)
        suspects = np.flatnonzero(landmark.correlations > weights)
    correlations = landmark.correlations.copy()
    correlations[suspects] = problem.correlations(residual, suspects)
    return correlations / weights, landmark
