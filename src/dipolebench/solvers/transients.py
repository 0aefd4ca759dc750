"""A temporal basis for brief responses: short windowed cosines, of which only those with signal are kept."""

from dataclasses import replace

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.problem import Problem, average_problem
from dipolebench.reduction.temporal import Timing, band_basis

# An atom is kept if its energy is this many standard deviations of noise above the median atom's.
THRESHOLD_SD = 4.0


def local_cosines(n_samples: int, hop: int) -> Array:
    """A tight frame (samples, atoms): every cosine under each sine window of 2 `hop` samples, `hop` apart."""
    width = 2 * hop
    window = np.sin(np.pi * (np.arange(width) + 0.5) / width)
    block = window[:, None] * band_basis(width, Timing(1.0, (0.0, np.inf)))
    n_windows = -(-n_samples // hop) + 1
    frame = np.zeros(((n_windows + 1) * hop, n_windows, width))
    for i in range(n_windows):
        frame[i * hop : i * hop + width, i] = block
    return frame[hop : hop + n_samples].reshape(n_samples, -1)


def transient_problem(problem: Problem, window_ms: float) -> Problem:
    """The trial mean without its atoms of mere noise. It is not tapered, as that hides early bursts."""
    u, n_samples = problem.mean.shape
    frame = local_cosines(n_samples, int(np.clip(round(window_ms * problem.sfreq / 2000), 1, n_samples)))
    band = band_basis(n_samples, problem.timing)
    atoms = band.T @ frame
    sizes = np.sum(atoms**2, axis=0)
    # Atoms that lie mostly outside the band say nothing about the noise in it.
    inside = sizes > 0.1 * sizes.max()
    atoms, spectrum = atoms[:, inside], problem.mean @ band
    energies = np.sum((problem.whitener @ spectrum @ atoms) ** 2, axis=0) / sizes[inside]
    kept = atoms[
        :, energies >= min(np.median(energies) * (1 + THRESHOLD_SD * np.sqrt(2 / u)), energies.max())
    ]
    mean = spectrum @ kept @ (band @ kept).T
    timing = replace(problem.timing, taper=False)
    return average_problem(problem.model, mean, problem.n_trials, problem.noise_cov, timing)
