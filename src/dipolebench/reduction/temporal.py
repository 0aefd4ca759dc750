"""Temporal modes: the few band-limited time courses that carry the data (the paper's section 2)."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError

# On squared eigenvalues, over their mean.
MODE_THRESHOLD = np.exp(-8)
MAX_MODES = 16
# Many long trials are reduced at only so many frequencies, the strongest, which keeps the work linear.
MOST_FREQUENCIES = 512
PAPER_BAND_HZ = (0.0, 48.0)
EVERY_FREQUENCY = (0.0, np.inf)
# Up to this many samples a product with the cosines is as fast as the FFT, and needs no import.
SHORT = 256


@dataclass(frozen=True)
class Timing:
    """The time axis and how to reduce it."""

    sfreq: float
    band_hz: tuple[float, float] = PAPER_BAND_HZ
    max_modes: int = MAX_MODES
    taper: bool = True
    lowpass_hz: float = np.inf  # of the filter that the data have been through


def frequencies(n_samples: int, sfreq: float) -> Array:
    """Those of the DCT-II, in Hz."""
    return np.arange(n_samples) * sfreq / (2 * max(n_samples - 1, 1))


def band_slice(n_samples: int, timing: Timing) -> slice:
    """Which of the `frequencies` lie in the band."""
    (low, high), hz = timing.band_hz, frequencies(n_samples, timing.sfreq)
    inside = np.flatnonzero((hz >= low) & (hz <= high))
    if not len(inside):
        raise InputError(
            f"{n_samples} samples at {timing.sfreq:g} Hz resolve no frequency from {low:g} to {high:g} Hz; "
            "widen the band or the time window"
        )
    return slice(int(inside[0]), int(inside[-1]) + 1)


def to_band(data: Array, timing: Timing) -> Array:
    """The orthonormal DCT-II of (..., samples), at the frequencies in the band."""
    n_samples = data.shape[-1]
    if n_samples <= SHORT:
        return data @ _cosines(n_samples, timing)
    from scipy.fft import dct

    return dct(data, norm="ortho")[..., band_slice(n_samples, timing)]


def spectrum_of(data: Array) -> Array:
    """The orthonormal DCT-II of (..., samples)."""
    return to_band(data, Timing(1.0, EVERY_FREQUENCY))


def from_band(spectrum: Array, n_samples: int, timing: Timing) -> Array:
    """The (..., samples) that have this `spectrum` in the band, and nothing outside it."""
    if n_samples <= SHORT:
        return spectrum @ _cosines(n_samples, timing).T
    from scipy.fft import idct

    whole = np.zeros((*spectrum.shape[:-1], n_samples))
    whole[..., band_slice(n_samples, timing)] = spectrum
    return idct(whole, norm="ortho", overwrite_x=True)


@lru_cache(maxsize=8)
def _cosines(n_samples: int, timing: Timing) -> Array:
    k = np.arange(n_samples)
    basis = np.cos(np.pi / n_samples * np.outer(k + 0.5, k[band_slice(n_samples, timing)]))
    return basis / np.linalg.norm(basis, axis=0)


def principal_rows(matrix: Array, count: int) -> tuple[Array, Array]:
    """All eigenvalues of M'M that can be above zero, largest first, and the first `count` vectors as rows.

    The work is linear in the longer side of M.
    """
    wide = matrix.shape[1] > len(matrix)
    values, vectors = np.linalg.eigh(matrix @ matrix.T if wide else matrix.T @ matrix)
    vectors = vectors[:, ::-1][:, :count]
    return values[::-1], (np.linalg.qr(matrix.T @ vectors)[0] if wide else vectors).T


def temporal_modes(rows: Array, timing: Timing) -> Array:
    """The orthonormal courses (samples, modes) in the band that carry most of `rows` (any, samples).

    With `timing.taper`, the data are seen through a Hann window while the courses are chosen.
    """
    n_samples = rows.shape[1]
    seen = rows * np.hanning(n_samples + 2)[1:-1] if timing.taper else rows
    spectra = to_band(seen, timing)
    if min(spectra.shape) > MOST_FREQUENCIES:
        strongest = np.argsort(np.einsum("rf,rf->f", spectra, spectra))[-MOST_FREQUENCIES:]
        values, narrow = principal_rows(spectra.take(strongest, axis=1), timing.max_modes)
        modes = np.zeros((len(narrow), spectra.shape[1]))
        modes[:, strongest] = narrow
    else:
        values, modes = principal_rows(spectra, timing.max_modes)
    if not values[0] > 0:
        raise InputError("the data are zero throughout the time window and the frequency band")
    squares, band = (values / values[0]) ** 2, band_slice(n_samples, timing)
    modes = modes[: np.sum(squares > MODE_THRESHOLD * squares.sum() / (band.stop - band.start))]
    signs = np.sign(modes[np.arange(len(modes)), np.abs(modes).argmax(axis=1)])
    return np.ascontiguousarray(from_band(signs[:, None] * modes, n_samples, timing).T)
