"""The noise covariance, for data that come without one."""

import numpy as np

from dipolebench.arrays import Array

# Samples of the residuals that go into the estimate, for each spatial mode.
SAMPLES_PER_MODE = 16
# The variance given to data without noise, as a share of their power. Keeps every inverse finite.
NOISE_FLOOR = 1e-10


def probe_times(n_samples: int, n_trials: int, n_modes: int) -> Array:
    """Evenly spaced samples at which the residuals of `n_trials` > 1 trials are enough for an estimate."""
    count = min(n_samples, -(-SAMPLES_PER_MODE * n_modes // (n_trials - 1)))
    return ((np.arange(count) + 0.5) * n_samples / count).astype(int)


def shrunk_covariance(samples: Array, noise_components: Array, floor: float) -> Array:
    """The covariance of `samples` (n, modes), shrunk towards white noise with a level a sensor type.

    The weight is the oracle-approximating one of Chen et al. (2010), on data whitened by that target.
    """
    n, u = samples.shape
    empirical = samples.T @ samples / n
    components = noise_components.reshape(-1, u * u)
    levels = np.linalg.lstsq(components @ components.T, components @ empirical.ravel())[0]
    target = (np.maximum(levels, floor) @ components).reshape(u, u)
    whitened = empirical / target[0, 0] if len(levels) == 1 else np.linalg.solve(target, empirical)
    square, trace = np.sum(whitened * whitened.T), np.trace(whitened)
    excess = (n + 1) * (square - trace**2 / u)
    weight = min(1.0, (square + trace**2) / excess) if excess > 0 else 1.0
    return (1 - weight) * empirical + weight * target


def single_trial_noise(trial: Array, noise_components: Array, floor: float) -> Array:
    """From one (modes, samples) trial: second differences, which leave little of a smooth signal."""
    samples = np.diff(trial, n=2).T / np.sqrt(6) if trial.shape[1] > 2 else np.zeros((1, len(trial)))
    return shrunk_covariance(samples, noise_components, floor)


def is_noise_free(spectrum: Array, rank: int) -> bool:
    """Whether `rank` patterns explain all of (modes, frequencies) although it has room for many more."""
    values = np.linalg.eigvalsh(
        spectrum @ spectrum.T if len(spectrum) < spectrum.shape[1] else spectrum.T @ spectrum
    )
    return len(values) >= max(2 * rank, 3) and values[:-rank].sum() < NOISE_FLOOR * values.sum()
