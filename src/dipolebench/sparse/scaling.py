"""Depth weighting, loose orientation and the choice of the penalty."""

from dataclasses import replace

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.reduction.model import SILENT
from dipolebench.sparse.problem import Problem, Solution, block_eigenvalues, block_norms, check_arrays

# The bound on the chance that pure noise gives a source under the default penalty.
FALSE_ALARM = 0.05
# MNE scales the gain so that lam_max has this value, which makes its alpha a percentage.
MNE_LAM_MAX = 100.0
# The weakest spatial directions, which together hold this share of the gain's power, show only noise.
BLIND_POWER = 1e-3
# The median of fewer such directions is no measure of the noise.
MIN_BLIND_DIRECTIONS = 10
# A source of whitened norm 100 loses about 0.1 of its squared norm with this share.
DROPPED_POWER = 1e-5


def noise_level(gain: Array, data: Array) -> float:
    """The noise's standard deviation, seen in the directions that sources hardly reach; at least 1.

    Whitened recordings are often noisier than their covariance says, and the excess would be fitted.
    """
    blind, _ = _split_directions(gain, BLIND_POWER)
    if blind.shape[1] < MIN_BLIND_DIRECTIONS:
        return 1.0
    return max(1.0, float(np.sqrt(np.median(((blind.T @ data) ** 2).mean(axis=1)))))


def compress(problem: Problem, share: float = DROPPED_POWER) -> Problem:
    """Drop the spatial directions that hold this `share` of the gain's power, which halves the work for MEG.

    The noise stays white, and every objective falls by nearly the same amount.
    """
    _, kept = _split_directions(problem.gain, share)
    return replace(problem, gain=kept.T @ problem.gain, data=kept.T @ problem.data)


def _split_directions(gain: Array, share: float) -> tuple[Array, Array]:
    """Orthonormal columns: the weakest, which together hold under `share` of the power, and the others."""
    power, directions = np.linalg.eigh(gain @ gain.T)
    weak = np.cumsum(power) < share * power.sum()
    return directions[:, weak], directions[:, ~weak]


def noise_ceiling(blocks: Array, n_times: int) -> float:
    """A level that max_i ||G_i' N||_F passes with probability under FALSE_ALARM, for white noise N.

    Each square is a weighted sum of chi-squares, which Laurent and Massart's inequality bounds.
    """
    weights = block_eigenvalues(blocks)
    tail = np.log(len(blocks) / FALSE_ALARM)
    spread = np.sqrt(n_times * tail * (weights**2).sum(axis=1))
    return float(np.sqrt((n_times * weights.sum(axis=1) + 2 * spread + 2 * tail * weights[:, -1]).max()))


def scale_problem(
    gain: Array,
    data: Array,
    *,
    n_orient: int = 1,
    depth: float = 1.0,
    loose: float = 1.0,
    strength: float = 1.0,
    alpha: float | None = None,
    nave: float = 1,
) -> tuple[Problem, Array]:
    """Weight a whitened gain and choose the penalty.

    Parameters
    ----------
    gain : (channels, locations x n_orient)
        In any unit. With three orientations and `loose` < 1, a location's last column is the surface
        normal, as in MNE's surface-oriented forward models.
    data : (channels, times)
        Whitened to unit noise.
    depth
        Each location's columns are divided by their norm to this power. Only 1 is free of location bias.
    loose
        The prior variance of the tangential orientations, relative to the normal one.
    strength
        The penalty as a multiple of what noise can reach. The data are divided by their `noise_level`,
        lam = 4 (q + 1), which makes the prior mean of gamma 1 / lam, and the gain is scaled so that lam is
        `strength` times its `noise_ceiling`.
    alpha
        Instead, the penalty as a percentage of lam_max, in MNE's scaling.
    nave
        How many trials were averaged. MNE whitens an average as if it were one trial, and irMxNE's penalty
        is not linear, so `alpha` has MNE's meaning only if the whole objective is multiplied by this.

    Returns
    -------
    problem
    factors : (locations, n_orient)
        Amplitudes times these are in the units of `gain`. They are zero at silent locations.
    """
    gain, data = np.asarray(gain, dtype=float), np.asarray(data, dtype=float)
    check_arrays(gain, data, n_orient)
    if not 0 <= depth <= 1:
        raise InputError(f"depth must be between 0 and 1, not {depth}")
    if not 0 < loose <= 1:
        raise InputError(f"loose must be above 0 and at most 1, not {loose}; n_orient=1 fixes orientations")
    if not 0 < strength < np.inf:
        raise InputError(f"strength must be positive and finite, not {strength}")
    if alpha is not None and strength != 1:
        raise InputError("give strength or alpha, not both")
    if alpha is not None and not 0 < alpha < np.inf:
        raise InputError(f"alpha must be a positive percentage of lam_max, not {alpha}")

    orientation = np.append(np.full(n_orient - 1, np.sqrt(loose)), 1.0)
    blocks = np.ascontiguousarray(gain.T).reshape(-1, n_orient, len(gain)) * orientation[:, None]
    norms = block_norms(blocks)
    if not norms.any():
        raise InputError("gain is zero everywhere")
    seen = norms > np.sqrt(SILENT) * norms.max()
    weights = np.zeros(len(blocks))
    weights[seen] = norms[seen] ** -depth
    blocks *= weights[:, None, None]
    weighted = blocks.reshape(-1, len(gain)).T

    if alpha is None:
        noise = noise_level(weighted, data)
        lam = 4.0 * (n_orient * data.shape[1] + 1)
        scale = lam / (strength * noise_ceiling(blocks, data.shape[1]))
    else:
        noise, lam = 1.0, alpha * nave
        # Data that no location sees give an empty solution at any scale.
        lam_max = Problem(weighted, data, lam, n_orient).lam_max or block_norms(blocks).max()
        scale = MNE_LAM_MAX * nave / lam_max
    weighted *= scale
    return Problem(weighted, data / noise, lam, n_orient), noise * scale * np.outer(weights, orientation)


def to_currents(solution: Solution, factors: Array) -> Array:
    """The solution in the units of the original gain: (locations x orientations, times), mostly zero."""
    currents = np.zeros((*factors.shape, solution.amplitudes.shape[2]))
    currents[solution.support] = solution.amplitudes * factors[solution.support, :, None]
    return currents.reshape(factors.size, -1)
