"""A sparse solver as a method of the study."""

from collections.abc import Callable

from dipolebench.reduction.problem import Problem
from dipolebench.reduction.temporal import band_basis
from dipolebench.solvers.estimate import Estimate
from dipolebench.sparse import problem as sparse
from dipolebench.sparse.scaling import scale_problem, to_currents


def localise_sparse(
    problem: Problem,
    solver: Callable[[sparse.Problem], sparse.Solution],
    *,
    depth: float,
    strength: float,
    alpha: float | None,
) -> Estimate:
    """Fit the whitened trial mean in the frequency band.

    The temporal modes are not used: they are chosen for their power, so the noise in them is above the
    level for which the penalty is set.
    """
    band = band_basis(problem.mean.shape[1], problem.timing)
    scaled, factors = scale_problem(
        problem.whitener @ problem.lead_field,
        problem.whitener @ problem.mean @ band,
        depth=depth,
        strength=strength,
        alpha=alpha,
    )
    return Estimate(to_currents(solver(scaled), factors), basis=band)
