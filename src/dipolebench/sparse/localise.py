"""A sparse solver as a method of the study."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dipolebench.reduction.problem import Problem
from dipolebench.reduction.temporal import from_band, to_band
from dipolebench.solvers.estimate import Estimate
from dipolebench.sparse import problem as sparse
from dipolebench.sparse.scaling import scale_problem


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
    n_orient = problem.model.n_orient
    scaled, factors = scale_problem(
        (problem.lead_field.T @ problem.whitener.T).T,
        problem.whitener @ to_band(problem.mean, problem.timing),
        n_orient=n_orient,
        depth=depth,
        strength=strength,
        alpha=alpha,
        nave=problem.n_trials,
    )
    # A rotation in time changes no norm, and leaves at most one column of data for each row.
    turn, triangle = np.linalg.qr(scaled.data.T)
    solution = solver(replace(scaled, data=triangle.T))
    spectra = (solution.amplitudes * factors[solution.support, :, None]).reshape(-1, len(triangle)) @ turn.T
    rows = (n_orient * solution.support[:, None] + np.arange(n_orient)).ravel()
    return Estimate.of_rows(factors.size, rows, from_band(spectra, problem.mean.shape[1], problem.timing))
