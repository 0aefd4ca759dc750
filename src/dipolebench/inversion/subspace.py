"""The time courses along which a trial mean rises above its noise."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError, unknown
from dipolebench.reduction.noise import NOISE_FLOOR
from dipolebench.reduction.problem import Problem
from dipolebench.reduction.temporal import band_basis

MODES = ("signal", "reduced", "band")
# The largest eigenvalue of noise passes its limit by a few per cent in a finite matrix.
EDGE_MARGIN = 1.05


def signal_modes(problem: Problem) -> Array:
    """Orthonormal courses (samples, modes) of the whitened mean, strongest first; none for pure noise.

    A mode is kept while its energy exceeds the Marchenko-Pastur edge. The level of the noise is that of
    the weaker modes, and at most what the noise covariance gives if all its power lies in the band.
    """
    band = band_basis(problem.mean.shape[1], problem.timing)
    spectrum = problem.whitener @ (problem.mean @ band)
    u, m = spectrum.shape
    energies, vectors = np.linalg.eigh(spectrum.T @ spectrum)
    energies = np.maximum(energies[::-1][: min(u, m)], NOISE_FLOOR * energies[-1])
    k = np.arange(len(energies))
    level = np.cumsum(energies[::-1])[::-1] / ((u - k) * (m - k))
    level = np.minimum(level, max(len(band) / m, NOISE_FLOOR * energies[0]))
    above = energies > EDGE_MARGIN * level * (np.sqrt(u - k) + np.sqrt(m - k)) ** 2
    count = min(np.append(above, False).argmin(), problem.timing.max_modes)
    return band @ vectors[:, ::-1][:, :count]


def temporal_basis(problem: Problem, modes: str) -> Array:
    """The `signal_modes`, the problem's own ("reduced") or every frequency of its "band".

    Where no mode rises above the noise, "signal" is "reduced".
    """
    if modes not in MODES:
        raise InputError(unknown("modes", modes, MODES))
    if modes == "band":
        return band_basis(problem.mean.shape[1], problem.timing)
    if modes == "signal" and (signal := signal_modes(problem)).size:
        return signal
    return problem.temporal_modes
