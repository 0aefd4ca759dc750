"""Whiten a trial mean in time, by a spectrum that is estimated from the mean itself.

Background activity is far stronger at 2 Hz than at 15 Hz, and a noise covariance does not say so. Each
spatial mode is a sample of that spectrum. A response differs in having one pattern at many frequencies.
"""

from typing import NamedTuple

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.noise import noise_edge
from dipolebench.reduction.temporal import Timing, band_slice, frequencies, principal_rows, to_band

MAX_STRONG = 10
ROUNDS = 3
# Above a low-pass filter, cosines only describe the window's ends. This many of them are kept.
END_TERMS = 2
# So few frequencies cannot tell noise from response. All are then strong, so the search finds their noise.
FEW_FREQUENCIES = 8
# A frequency this many times louder than its neighbours may hold a response, so the excess is not noise.
LOUDEST = 10.0
# The quietest frequency, as a share of the median. Without it, a stop band would be raised to full weight.
QUIETEST = 0.1
# Float32 fields resolve no less than this share of the data's energy.
RESOLUTION = 1e-7
# Real noise that its own covariance has whitened reaches about this many times what white noise does.
# Beyond that, the evidence of its best dipole was seen to grow at up to this rate in resting EEG.
UNEVEN, NATS_PER_EXCESS = 1.2, 35.0


class Whitened(NamedTuple):
    data: Array  # (spatial modes, frequencies), with noise of unit variance except along `strong`
    strong: Array  # (courses, frequencies), orthonormal: along these the data rise above that noise
    hz: Array  # (frequencies,)


def whiten_in_time(mean: Array, timing: Timing) -> Whitened:
    """`mean` (spatial modes, samples) is white in space, at any level."""
    hz = frequencies(mean.shape[1], timing.sfreq)[band_slice(mean.shape[1], timing)]
    hz = hz[: np.count_nonzero(hz <= timing.lowpass_hz) + END_TERMS]
    spectrum = to_band(mean, timing)[:, : len(hz)]
    (u, m), levels = spectrum.shape, np.mean(spectrum**2, axis=0)
    floor = RESOLUTION * levels.sum() + np.finfo(float).tiny
    if m <= min(FEW_FREQUENCIES, max(2, u // 4)):
        return Whitened(spectrum / np.sqrt(floor), np.eye(m), hz)
    windows = np.pad(np.arange(m), 2, "reflect")[np.arange(m)[:, None] + np.arange(5)]
    for remaining in range(ROUNDS, -1, -1):
        around = np.sort(levels[windows], axis=1)[:, 2]
        levels = np.maximum(np.minimum(levels, LOUDEST * around), max(QUIETEST * np.median(levels), floor))
        data = spectrum / np.sqrt(levels)
        energies, courses = principal_rows(data, min(MAX_STRONG, u // 3))
        strong = courses[: np.count_nonzero(energies > noise_edge(u, m))]
        if not (remaining and len(strong)):
            break
        levels = levels * _unshared(data, strong[: max(1, m // 3)])
    return Whitened(data, strong, hz)


def _unshared(data: Array, courses: Array) -> Array:
    """The variance of each column that the other columns' patterns along `courses` do not predict.

    Leaving the column out of those patterns keeps a loud frequency from explaining itself.
    """
    (u, _), weights, patterns = data.shape, courses.T, data @ courses.T
    own, shared = np.vecdot(data.T, data.T), data.T @ patterns
    others = shared - own[:, None] * weights
    cross = others[:, :, None] * weights[:, None]
    grams = (
        patterns.T @ patterns - cross - cross.mT - own[:, None, None] * weights[:, :, None] * weights[:, None]
    )
    slopes = np.linalg.solve(grams + RESOLUTION * u * np.eye(len(courses)), others[..., None])[..., 0]
    return np.maximum(own - np.vecdot(slopes, others), 0) / (u - len(courses))


def spurious_evidence(baseline: Array, timing: Timing) -> float:
    """The nats that a dipole can get from noise, if its `baseline` should be white in space and is not.

    So it is with a covariance that is diagonal, heavily regularised, or from an empty room.
    """
    data = whiten_in_time(baseline - baseline.mean(axis=1, keepdims=True), timing).data
    excess = np.linalg.norm(data, 2) ** 2 / noise_edge(*data.shape)
    return NATS_PER_EXCESS * max(0, float(excess) - UNEVEN) if data.shape[1] > FEW_FREQUENCIES else 0
