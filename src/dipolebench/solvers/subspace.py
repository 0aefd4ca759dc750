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
# The standard deviation, in frequency steps, of the window that smooths the signal's spectrum.
SPECTRAL_SMOOTHING = 2.0


def signal_modes(problem: Problem, *, faint: bool = False) -> Array:
    """Orthonormal courses (samples, modes) of the whitened mean, strongest first; none for pure noise.

    A mode is kept while its energy exceeds the Marchenko-Pastur edge. The level of the noise is that of
    the weaker modes, and at most what the noise covariance gives if all its power lies in the band.
    `faint` adds the likeliest course of a source under the edge.
    """
    band = band_basis(problem.mean.shape[1], problem.timing)
    spectrum = problem.whitener @ (problem.mean @ band)
    (u, m), gram = spectrum.shape, spectrum.T @ spectrum
    energies, vectors = np.linalg.eigh(gram)
    energies = np.maximum(energies[::-1][: min(u, m)], NOISE_FLOOR * energies[-1])
    k = np.arange(len(energies))
    level = np.cumsum(energies[::-1])[::-1] / ((u - k) * (m - k))
    level = np.minimum(level, max(len(band) / m, NOISE_FLOOR * energies[0]))
    above = energies > EDGE_MARGIN * level * (np.sqrt(u - k) + np.sqrt(m - k)) ** 2
    count = min(int(np.append(above, False).argmin()), problem.timing.max_modes)
    modes = vectors[:, ::-1][:, :count]
    if faint and 0 < count < len(energies):
        modes = np.linalg.qr(np.column_stack([modes, _faint_mode(gram, modes, energies[:count])]))[0]
    return band @ modes


def _faint_mode(gram: Array, modes: Array, energies: Array) -> Array:
    """The strongest course left, under the prior that it shares the spectrum of those found."""
    steps = np.arange(len(gram))
    window = np.exp(-(((steps[:, None] - steps) / SPECTRAL_SMOOTHING) ** 2) / 2)
    prior_sd = np.sqrt(window @ modes**2 @ (energies / energies[0]))
    rest = gram - modes * energies @ modes.T
    return prior_sd * np.linalg.eigh(prior_sd[:, None] * rest * prior_sd)[1][:, -1]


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
