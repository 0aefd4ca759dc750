"""Time courses that are unequal, brief or differently timed in each trial, and 1/f noise."""

import numpy as np
from scipy.fft import idct

from dipolebench.arrays import Array

# Bursts peak within this part of the epoch.
BURST_SPAN = (0.1, 0.9)


def unequal(courses: Array, ratio: float, rng: np.random.Generator) -> Array:
    """Scale (sources, samples) by factors from 1 down to 1 / `ratio`, in random order."""
    return courses * rng.permutation(np.geomspace(1, 1 / ratio, len(courses)))[:, None]


def bursts(courses: Array, sd_samples: float, rng: np.random.Generator, *, together: bool) -> Array:
    """Multiply each course by a Gaussian at a random latency, which is the same for all if `together`."""
    k, n = courses.shape
    latencies = np.round((n - 1) * rng.uniform(*BURST_SPAN, (1 if together else k, 1)))
    return courses * np.exp(-(((np.arange(n) - latencies) / sd_samples) ** 2) / 2)


def jittered(courses: Array, n_trials: int, sd_samples: float, rng: np.random.Generator) -> Array:
    """(trials, sources, samples): each course at its own normal delay in each trial."""
    times = np.arange(courses.shape[1])
    delays = rng.normal(0, sd_samples, (len(courses), n_trials, 1))
    shifted = [np.interp(times - delay, times, course) for course, delay in zip(courses, delays, strict=True)]
    return np.stack(shifted, axis=1)


def pink_noise(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """Noise of mean variance 1 whose power falls as 1/f along the last axis, with nothing at 0 Hz."""
    power = np.append(0, 1 / np.arange(1, shape[-1]))
    return idct(rng.standard_normal(shape) * np.sqrt(power / power.mean()), norm="ortho")
