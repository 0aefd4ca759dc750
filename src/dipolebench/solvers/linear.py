"""MNE's linear estimates, computed on arrays: the four minimum norms and the LCMV beamformer.

With whitened data Y and a weighted gain G, the minimum norm is X = G' inv(G G' + lambda^2 I) Y.
"""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.reduction.model import SILENT
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.beamformer import best_axes
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.subspace import temporal_basis

# MNE's limits for the iteration of eLORETA's weights.
ELORETA_STEPS, ELORETA_TOLERANCE = 20, 1e-6
# A beamformer cancels any source that its lead field misses by more than its loading, and the covariance of
# an average has no noise to load it. In a real head a fixed dipole misses about this share of a source.
MISMATCH = 0.1


def weighted_gain(problem: Problem, depth: float) -> tuple[Array, Array]:
    """The whitened gain (columns, spatial modes) times its `weights` (columns,), and those.

    A location's variance is its whitened power to the -`depth`, and the gain's mean square is 1 a mode.
    """
    if not 0 <= depth <= 1:
        raise InputError(f"depth must be from 0 to 1, not {depth}")
    gain = problem.lead_field.T @ problem.whitener.T
    power = _by_location(np.vecdot(gain, gain), problem)
    weights = np.where(
        power > SILENT * power.max(), np.maximum(power, SILENT * power.max()) ** (-depth / 2), 0
    )
    weights /= np.sqrt(power @ weights**2 / problem.model.n_orient / gain.shape[1])
    gain *= weights[:, None]
    return gain, weights


def minimum_norm(problem: Problem, method: str, *, snr: float | None, depth: float, modes: str) -> Estimate:
    """`method` is MNE's name. lambda^2 is 1 / snr^2; None takes the amplitude SNR of the whitened data."""
    if snr is not None and not snr > 0:
        raise InputError(f"snr must be positive, not {snr}")
    basis = temporal_basis(problem, modes)
    lambda2 = 1 / (np.mean((problem.whitener @ (problem.mean @ basis)) ** 2) if snr is None else snr**2)
    gain, weights = weighted_gain(problem, 0 if method == "eLORETA" else depth)
    if method == "eLORETA":
        factors = _eloreta_factors(problem, gain, lambda2)
        gain, weights = gain * factors[:, None], weights * factors
    inverse = np.linalg.inv(gain.T @ gain + lambda2 * np.eye(gain.shape[1]))
    if method in ("MNE", "eLORETA"):
        return _estimate(problem, basis, weights, gain, inverse @ problem.whitener)
    kernel = gain @ inverse
    variances = np.vecdot(kernel, kernel) if method == "dSPM" else np.vecdot(kernel, gain) / lambda2
    variances *= np.resize(problem.model.column_weights**2, len(variances))
    scales = _inverse_root(_by_location(variances, problem))
    return _estimate(problem, basis, scales, kernel, problem.whitener, statistic=True)


def unit_noise_gain(problem: Problem, *, reg: float, modes: str) -> Estimate:
    """The filters inv(C) l / |inv(C) l| for whitened single trials, at each location's best orientation."""
    if not reg >= 0:
        raise InputError(f"reg must not be negative, and is {reg}")
    whitener, u = problem.whitener / np.sqrt(problem.n_trials), len(problem.mean)
    covariance = whitener @ problem.covariance @ whitener.T
    if problem.n_samples <= u:
        mismatch = MISMATCH * np.trace(covariance) if problem.model.head_error.sd_mm else 0
        covariance += (problem.n_pooled / problem.n_trials + mismatch) * np.eye(u)
    covariance += reg * np.trace(covariance) / u * np.eye(u)
    root, n_orient = np.linalg.inv(np.linalg.cholesky(covariance)), problem.model.n_orient
    if n_orient == 1:  # the filter's size is set below, so the gain needs no weights
        power = problem.model.column_power
        axes = (power > SILENT * power.max())[:, None, None]
        filters = problem.lead_field.T @ (whitener.T @ root.T @ root)
    else:
        blocks = weighted_gain(problem, 1)[0].reshape(-1, n_orient, u)
        axes = best_axes(blocks, root)[:, :, :1]
        filters = (axes.mT @ blocks)[:, 0] @ (root.T @ root)
    scales = (axes[:, :, 0] * _inverse_root(np.vecdot(filters, filters))[:, None]).ravel()
    kernel = filters if n_orient == 1 else filters.repeat(n_orient, axis=0)
    return _estimate(problem, temporal_basis(problem, modes), scales, kernel, whitener, statistic=True)


def best_factor(field: Array, data: Array) -> float:
    """The size of the factor with which `field` best fits `data`. It turns a statistic into currents."""
    return abs(float(np.vdot(field, data) / np.vdot(field, field)))


def _estimate(
    problem: Problem, basis: Array, scales: Array, kernel: Array, first: Array, *, statistic: bool = False
) -> Estimate:
    """The map is diag(scales) kernel first Y. A statistic gets the one factor with which it best fits Y."""
    data = problem.mean @ basis
    values, factor = scales[:, None] * (kernel @ (first @ data)), 1.0
    if statistic:
        factor = best_factor(problem.whitener @ (problem.lead_field @ values), problem.whitener @ data)

    def apply(other: Array) -> Array:
        currents = kernel @ (first @ other)
        currents *= factor * scales[:, None]
        return currents

    return Estimate(
        factor * values, basis=basis, filter=apply, to_statistic=1 / factor if statistic else None
    )


def _eloreta_factors(problem: Problem, gain: Array, lambda2: float) -> Array:
    """Standard deviations whose squares are (g' inv(G R G' + lambda^2 I) g)^(-1/2), up to one factor."""
    u, power = gain.shape[1], np.vecdot(gain, gain)
    variances = np.ones(len(gain))
    for _ in range(ELORETA_STEPS):
        weighted = gain * np.sqrt(variances)[:, None]
        whitened = gain @ np.linalg.inv(np.linalg.cholesky(weighted.T @ weighted + lambda2 * np.eye(u))).T
        before, variances = variances, _inverse_root(_by_location(np.vecdot(whitened, whitened), problem))
        variances *= u / (variances @ power)
        if np.linalg.norm(variances - before) < ELORETA_TOLERANCE * np.linalg.norm(before):
            break
    return np.sqrt(variances)


def _by_location(values: Array, problem: Problem) -> Array:
    """For each column, the sum over the columns of its location."""
    n_orient = problem.model.n_orient
    return values.reshape(-1, n_orient).sum(axis=1).repeat(n_orient)


def _inverse_root(values: Array) -> Array:
    return np.divide(1, np.sqrt(np.abs(values)), np.zeros(len(values)), where=values > 0)
