"""A temporal basis for brief responses: short windowed cosines, of which only those with signal are kept."""

from dataclasses import replace

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.problem import Problem
from dipolebench.reduction.temporal import EVERY_FREQUENCY, Timing, from_band, to_band

# An atom is kept if its energy is this many standard deviations of noise above the median atom's.
THRESHOLD_SD = 4.0


def local_cosines(data: Array, hop: int, timing: Timing) -> Array:
    """(rows, windows, frequencies): the spectrum in the band under sine windows of 2 `hop` samples."""
    padded = np.pad(data, ((0, 0), (hop, hop + -data.shape[1] % hop)))
    pieces = np.lib.stride_tricks.sliding_window_view(padded, 2 * hop, axis=1)[:, ::hop]
    return to_band(pieces * _window(hop), timing)


def from_local_cosines(spectra: Array, hop: int, timing: Timing, n_samples: int) -> Array:
    """The inverse. The windows overlap by half and their squares sum to 1, so this is a tight frame."""
    pieces = from_band(spectra, 2 * hop, timing) * _window(hop)
    return (pieces[:, :-1, hop:] + pieces[:, 1:, :hop]).reshape(len(spectra), -1)[:, :n_samples]


def transient_problem(problem: Problem, window_ms: float) -> Problem:
    """The trial mean without its atoms of mere noise. It is not tapered, as that hides early bursts."""
    (u, n_samples), timing = problem.mean.shape, replace(problem.timing, taper=False)
    hop = int(np.clip(round(window_ms * problem.sfreq / 2000), 1, n_samples))
    spectra = local_cosines(problem.mean, hop, timing)
    # The windows at the ends hold fewer samples, and so less noise.
    sizes = np.sum(local_cosines(np.ones((1, n_samples)), hop, Timing(1.0, EVERY_FREQUENCY)) ** 2, axis=2).T
    energies = np.sum(np.tensordot(problem.whitener, spectra, 1) ** 2, axis=0) / sizes
    kept = energies >= min(np.median(energies) * (1 + THRESHOLD_SD * np.sqrt(2 / u)), energies.max())
    return replace(problem, mean=from_local_cosines(spectra * kept, hop, timing, n_samples)).averaged(timing)


def _window(hop: int) -> Array:
    return np.sin(np.pi * (np.arange(2 * hop) + 0.5) / (2 * hop))
