"""The source variances that a minimum-variance beamformer sees (the paper's eq. 5)."""

import numpy as np
from scipy.linalg import blas

from dipolebench.arrays import Array
from dipolebench.reduction.model import SILENT
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.gaussian import inverse_cholesky, mean_diagonal
from dipolebench.solvers.priors import BLOCK, TurnedPrior, VertexPrior

# Diagonal loading, as a share of the mean variance, that lets noise-free data be factorised.
LOADING = 1e-12
# A direction with under this share of a location's l'l is not seen, like a radial one in MEG.
UNSEEN = 1e-3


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
    """R = diag(1 / (l' inv(C) l)), times l'l for the pseudo-Z form.

    That suits a dipole only if it lies along a column, so three orientations are first turned to `best_axes`.
    """
    lead_field, root = problem.lead_field, np.asfortranarray(inverse_root(problem))
    if problem.model.n_orient == 1:
        return VertexPrior(lead_field, _variances(lead_field, problem.model.column_power, root, pseudo_z))
    blocks = lead_field.T.reshape(-1, 3, len(root))
    axes = best_axes(blocks, root)
    turned = (axes.mT @ blocks).reshape(-1, len(root))
    return TurnedPrior(turned.T, _variances(turned.T, np.vecdot(turned, turned), root, pseudo_z), axes)


def best_axes(blocks: Array, root: Array) -> Array:
    """For fields (locations, 3, modes): orthonormal columns, of which the first has the largest pseudo-Z."""
    power, axes = np.linalg.eigh(blocks @ blocks.mT)
    seen = power > UNSEEN * power[:, -1:]
    to_unit = axes * np.divide(1, np.sqrt(np.abs(power)), np.zeros_like(power), where=seen)[:, None]
    whitened = to_unit.mT @ (blocks.reshape(-1, len(root)) @ root.T).reshape(blocks.shape)
    cost = whitened @ whitened.mT
    cost += (2 * np.trace(cost, axis1=1, axis2=2)[:, None] * ~seen)[:, None] * np.eye(3)
    # The least cost comes first and unseen directions, which are zero, last.
    return np.linalg.qr(to_unit @ np.linalg.eigh(cost)[1])[0]


def _variances(lead_field: Array, power: Array, root: Array, pseudo_z: bool) -> Array:
    gain: Array = np.empty(len(power))
    for start in range(0, len(power), BLOCK):
        whitened = blas.dtrmm(1.0, root, lead_field[:, start : start + BLOCK], lower=True).T
        gain[start : start + BLOCK] = np.vecdot(whitened, whitened)
    return np.divide(power if pseudo_z else 1, gain, np.zeros(len(power)), where=power > SILENT * power.max())
