"""The time courses along which a trial mean rises above noise that is white in time."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError, unknown
from dipolebench.reduction.noise import NOISE_FLOOR, noise_edge
from dipolebench.reduction.problem import Problem
from dipolebench.reduction.temporal import from_band, principal_rows, to_band

MODES = ("signal", "reduced", "band")


def signal_modes(problem: Problem) -> Array:
    """Orthonormal courses (samples, modes) of the whitened mean, strongest first; none for pure noise.

    A mode is kept while its energy exceeds the Marchenko-Pastur edge. The level of the noise is that of
    the weaker modes, and at most what the noise covariance gives if all its power lies in the band.
    """
    spectrum, n_samples = problem.whitener @ to_band(problem.mean, problem.timing), problem.mean.shape[1]
    (u, m), (energies, courses) = spectrum.shape, principal_rows(spectrum, problem.timing.max_modes)
    energies, k = np.maximum(energies, NOISE_FLOOR * energies[0]), np.arange(len(energies))
    level = np.cumsum(energies[::-1])[::-1] / ((u - k) * (m - k))
    level = np.minimum(level, max(n_samples / m, NOISE_FLOOR * energies[0]))
    count = np.append(energies > level * noise_edge(u - k, m - k), False).argmin()
    return from_band(courses[:count], n_samples, problem.timing).T


def temporal_basis(problem: Problem, modes: str) -> Array:
    """The `signal_modes`, the problem's own ("reduced"), or courses that span all of the mean in its "band".

    Where no mode rises above the noise, "signal" is "reduced".
    """
    if modes not in MODES:
        raise InputError(unknown("modes", modes, MODES))
    if modes == "band":
        courses = principal_rows(to_band(problem.mean, problem.timing), len(problem.mean))[1]
        return from_band(courses, problem.mean.shape[1], problem.timing).T
    if modes == "signal" and (signal := signal_modes(problem)).size:
        return signal
    return problem.temporal_modes
