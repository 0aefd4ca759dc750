"""The noise covariance, for data that come without one."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.temporal import principal_rows, spectrum_of

# Samples of the residuals that go into the estimate, for each spatial mode.
SAMPLES_PER_MODE = 16
# The variance given to data without noise, as a share of their power. Keeps every inverse finite.
NOISE_FLOOR = 1e-10
# Fewer samples before the stimulus say too little about the noise.
MIN_BASELINE = 10
# The largest eigenvalue of noise passes its limit by a few per cent in a finite matrix.
EDGE_MARGIN = 1.05
# Of a window's first patterns, one that peaks at this many SD of the baseline is a response.
RESPONSE_PATTERNS, RESPONSE_SD = 4, 4.0
MEDIAN_SQUARE = 0.455  # of a standard normal variable


def noise_edge(rows: Array | int, columns: Array | int) -> Array:
    """The largest eigenvalue that M'M reaches if M is unit noise (Marchenko and Pastur 1967)."""
    return EDGE_MARGIN * (np.sqrt(rows) + np.sqrt(columns)) ** 2


def samples_per_dof(power: Array) -> float:
    """How many samples of noise with this spectrum are worth one independent sample, for a variance."""
    return float(np.mean(power**2) / np.mean(power) ** 2) if power.any() else 1.0


def probe_times(n_samples: int, n_trials: int, n_modes: int) -> Array:
    """Evenly spaced samples at which the residuals of `n_trials` > 1 trials are enough for an estimate."""
    count = min(n_samples, -(-SAMPLES_PER_MODE * n_modes // (n_trials - 1)))
    return ((np.arange(count) + 0.5) * n_samples / count).astype(int)


def shrunk_covariance(samples: Array, noise_components: Array, floor: float, stride: float = 1) -> Array:
    """The covariance of `samples` (n, modes), shrunk towards white noise with a level a sensor type.

    The weight is the oracle-approximating one of Chen et al. (2010), on data whitened by that target. Only
    one sample in `stride` counts as independent.
    """
    n, u = samples.shape
    empirical = samples.T @ samples / n
    components = noise_components.reshape(-1, u * u)
    levels = np.linalg.lstsq(components @ components.T, components @ empirical.ravel())[0]
    target = (np.maximum(levels, floor) @ components).reshape(u, u)
    whitened = empirical / target[0, 0] if len(levels) == 1 else np.linalg.solve(target, empirical)
    square, trace = np.sum(whitened * whitened.T), np.trace(whitened)
    excess = (n / stride + 1) * (square - trace**2 / u)
    weight = min(1.0, (square + trace**2) / excess) if excess > 0 else 1.0
    return (1 - weight) * empirical + weight * target


def stand_out(courses: Array, baselines: Array) -> Array:
    """Which of some `courses` (any, samples) peak well outside the bulk of their `baselines`."""
    offsets = np.median(baselines, axis=1, keepdims=True)
    variances = np.median((baselines - offsets) ** 2, axis=1) / MEDIAN_SQUARE
    return np.max((courses - offsets) ** 2, axis=1) > RESPONSE_SD**2 * variances


def response_onset(baseline: Array, window: Array) -> int:
    """How many samples of `baseline` come before the main pattern of `window` begins: usually all."""
    n = baseline.shape[1]
    if n < 2 * MIN_BASELINE:
        return n
    offset = np.median(baseline[:, : n // 2], axis=1, keepdims=True)
    squares = (principal_rows((window - offset).T, 1)[1] @ (baseline - offset))[0] ** 2
    quiet = squares <= RESPONSE_SD**2 * np.median(squares[: n // 2]) / MEDIAN_SQUARE
    # A drift passes that limit too, but not by this much.
    has_begun = squares[-1] > (RESPONSE_SD**2) ** 2 * np.median(squares[: n // 2]) / MEDIAN_SQUARE
    return max(n // 2, n - int(quiet[::-1].argmax())) if has_begun else n


def baseline_noise(baseline: Array, window: Array, noise_components: Array, floor: float) -> Array:
    """From the (modes, samples) before the stimulus, even if the response in `window` has begun by then.

    Whitening by such a baseline would remove the response. So along the response's patterns, the noise is
    taken to be no louder than it is in any other direction.
    """
    offset = np.median(baseline, axis=1, keepdims=True)
    baseline, window = baseline - offset, window - offset
    patterns = principal_rows(window.T, min(RESPONSE_PATTERNS, len(window) // 4))[1]
    patterns = patterns[stand_out(patterns @ window, patterns @ baseline)]
    along = patterns @ baseline
    rest = baseline - patterns.T @ along
    stride = samples_per_dof(np.sum(spectrum_of(rest) ** 2, axis=0))
    covariance = shrunk_covariance(rest.T, noise_components, floor, stride)
    variances = np.minimum(np.mean(along**2, axis=1), np.linalg.eigvalsh(covariance)[-1])
    return covariance + patterns.T * variances @ patterns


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
