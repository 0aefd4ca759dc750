"""The source variances that a minimum-variance beamformer sees (the paper's eq. 5)."""

import numpy as np
from scipy.linalg import blas

from dipolebench.arrays import Array
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.gaussian import inverse_cholesky, mean_diagonal
from dipolebench.solvers.priors import BLOCK, VertexPrior

# Diagonal loading, as a share of the mean variance, that lets noise-free data be factorised.
LOADING = 1e-12
# A vertex whose l'l is under this share of the largest is silent, and would get unbounded variance.
SILENT = 1e-12


def inverse_root(problem: Problem) -> Array:
    """The lower triangular W with W'W = inv(C).

    With no more samples than spatial modes C is singular, and its noise is added.
    """
    covariance = problem.covariance
    if problem.n_samples <= len(covariance):
        covariance = covariance + problem.noise_cov * problem.n_pooled / problem.n_trials
    root, log_det = inverse_cholesky(covariance.copy(), LOADING * float(mean_diagonal(covariance)))
    if np.isnan(log_det):
        raise np.linalg.LinAlgError("the covariance of the data is not positive definite")
    return root


def beamformer_prior(problem: Problem, *, pseudo_z: bool) -> VertexPrior:
    """R = diag(1 / (l' inv(C) l)), times l'l for the pseudo-Z form."""
    lead_field, root = problem.lead_field, np.asfortranarray(inverse_root(problem))
    n_vertices = lead_field.shape[1]
    gain: Array = np.empty(n_vertices)
    for start in range(0, n_vertices, BLOCK):
        whitened = blas.dtrmm(1.0, root, lead_field[:, start : start + BLOCK], lower=True).T
        gain[start : start + BLOCK] = np.vecdot(whitened, whitened)
    power = problem.model.column_power
    audible = power > SILENT * power.max()
    return VertexPrior(
        lead_field, np.divide(power if pseudo_z else 1, gain, np.zeros(n_vertices), where=audible)
    )
