"""Temporal modes: the few band-limited time courses that carry the data (the paper's section 2)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError

# On squared eigenvalues, over their mean.
MODE_THRESHOLD = np.exp(-8)
MAX_MODES = 16


@dataclass(frozen=True)
class Timing:
    """The time axis and how to reduce it."""

    sfreq: float
    band_hz: tuple[float, float] = (0.0, 48.0)
    max_modes: int = MAX_MODES
    taper: bool = True


@lru_cache(maxsize=8)
def band_basis(n_samples: int, timing: Timing) -> Array:
    """The orthonormal DCT-II columns whose frequency lies in the band: (samples, frequencies)."""
    low, high = timing.band_hz
    frequencies = np.arange(n_samples) * timing.sfreq / (2 * max(n_samples - 1, 1))
    k = np.flatnonzero((frequencies >= low) & (frequencies <= high))
    if not len(k):
        raise InputError(
            f"{n_samples} samples at {timing.sfreq:g} Hz resolve no frequency from {low:g} to {high:g} Hz; "
            "widen the band or the time window"
        )
    basis = np.cos(np.pi / n_samples * np.outer(np.arange(n_samples) + 0.5, k))
    return basis / np.linalg.norm(basis, axis=0)


@lru_cache(maxsize=8)
def tapered_basis(n_samples: int, timing: Timing) -> Array:
    """`band_basis` times the Hann window through which the data are seen when modes are chosen."""
    window = np.hanning(n_samples + 2)[1:-1] if timing.taper else np.ones(n_samples)
    return window[:, None] * band_basis(n_samples, timing)


def temporal_modes(spectral_gram: Array, n_samples: int, timing: Timing) -> Array:
    """Orthonormal modes (samples, modes), given Z'Z for the data Z on the `tapered_basis`."""
    values, vectors = np.linalg.eigh(spectral_gram)
    if not values[-1] > 0:
        raise InputError("the data are zero throughout the time window and the frequency band")
    squares = (values[::-1] / values[-1]) ** 2
    count = min(int(np.sum(squares > MODE_THRESHOLD * squares.mean())), timing.max_modes)
    modes = vectors[:, ::-1][:, :count]
    modes = modes * np.sign(modes[np.abs(modes).argmax(axis=0), np.arange(count)])
    return band_basis(n_samples, timing) @ modes
