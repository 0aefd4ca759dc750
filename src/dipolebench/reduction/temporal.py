"""Temporal modes: the few band-limited time courses that carry the data (the paper's section 2)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError

# On squared eigenvalues, over their mean.
MODE_THRESHOLD = np.exp(-8)
MAX_MODES = 16
PAPER_BAND_HZ = (0.0, 48.0)
# A frequency above that band holds signal if its power is this many times the median up there...
ABOVE_NOISE = 4.0
# ...and at least this share of the strongest frequency's.
NOTABLE = 1e-3


@dataclass(frozen=True)
class Timing:
    """The time axis and how to reduce it."""

    sfreq: float
    band_hz: tuple[float, float] = PAPER_BAND_HZ
    max_modes: int = MAX_MODES
    taper: bool = True


@lru_cache(maxsize=8)
def band_basis(n_samples: int, timing: Timing) -> Array:
    """The orthonormal DCT-II columns whose frequency lies in the band: (samples, frequencies)."""
    low, high = timing.band_hz
    frequencies = _frequencies(n_samples, timing.sfreq)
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


def signal_band(mean: Array, sfreq: float, lowpass_hz: float) -> tuple[float, float]:
    """The paper's band, widened to the highest frequency at which `mean` (modes, samples) stands out."""
    frequencies = _frequencies(mean.shape[1], sfreq)
    power = np.sum((mean @ band_basis(mean.shape[1], Timing(sfreq, (0.0, np.inf)))) ** 2, axis=0)
    above = (frequencies > PAPER_BAND_HZ[1]) & (frequencies <= lowpass_hz)
    if not above.any():
        return PAPER_BAND_HZ
    strong = above & (power > ABOVE_NOISE * np.median(power[above])) & (power > NOTABLE * power.max())
    return 0.0, float(frequencies[strong].max(initial=PAPER_BAND_HZ[1]))


def _frequencies(n_samples: int, sfreq: float) -> Array:
    return np.arange(n_samples) * sfreq / (2 * max(n_samples - 1, 1))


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
