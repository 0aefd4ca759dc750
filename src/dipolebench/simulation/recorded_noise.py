"""Any number of trials of noise like a lab's own, and a covariance that was estimated from other data."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.model import Model
from dipolebench.reduction.noise import shrunk_covariance

# Slower drifts, in cycles a trial, are what a baseline correction removes.
SLOWEST = 0.5
# The samples behind a covariance that does not say, or claims too few, for each spatial mode.
UNKNOWN_DOF = 20


class RecordedNoise(NamedTuple):
    variances: Array  # (channels,)
    # For (trials, spatial modes, samples): noise of that shape, and the covariance that methods are given.
    draw: Callable[[tuple[int, int, int], np.random.Generator], tuple[Array, Array]]


def like_recording(data: Array, model: Model, resampling: float, n_samples: int) -> RecordedNoise:
    """The first half of `data` (channels, samples) gives the noise, and the second its covariance.

    One random phase for each frequency keeps the spectrum and the spatial pattern at every frequency
    (Prichard and Theiler 1994). `resampling` is the simulation's rate over the recording's.
    """
    half = data.shape[1] // 2
    length = round(half * resampling)

    def spectrum_of(part: Array) -> Array:
        part = part - np.linspace(part[:, 0], part[:, -1], half, axis=1)  # so that its ends meet
        spectrum = np.fft.rfft(part, norm="forward")[:, : (min(length, half) + 1) // 2]
        return spectrum * (np.arange(spectrum.shape[1]) > SLOWEST * length / n_samples)

    first, second = spectrum_of(data[:, :half]), spectrum_of(data[:, half : 2 * half])
    spectrum, other = model.projector @ first, np.fft.irfft(model.projector @ second, length, norm="forward")
    covariance = shrunk_covariance(other.T, model.noise_components, 0)

    def draw(shape: tuple[int, int, int], rng: np.random.Generator) -> tuple[Array, Array]:
        pieces: list[Array] = []
        while len(pieces) < shape[0]:
            phases = np.exp(2j * np.pi * rng.random(spectrum.shape[1]))
            noise = np.fft.irfft(spectrum * phases, length, norm="forward")
            # At even steps, a mean of trials would keep only the frequencies that fit those steps.
            starts = rng.integers(length, size=max(1, length // n_samples))
            signs = rng.choice([-1, 1], len(starts))  # so that trials which overlap are uncorrelated
            pieces += [
                s * noise.take(range(i, i + n_samples), 1, mode="wrap")
                for i, s in zip(starts, signs, strict=True)
            ]
        return np.array(pieces[: shape[0]]), covariance

    return RecordedNoise(2 * np.sum(np.abs(first) ** 2, axis=1), draw)


def like_covariance(covariance: Array, dof: int, model: Model) -> RecordedNoise:
    """Noise that is white in time. Methods get a new estimate from `dof` other samples of it."""
    values, vectors = np.linalg.eigh(model.projector @ covariance @ model.projector.T)
    root, size = vectors * np.sqrt(np.maximum(values, 0)), len(values)
    dof = dof if dof > size else UNKNOWN_DOF * size

    def draw(shape: tuple[int, int, int], rng: np.random.Generator) -> tuple[Array, Array]:
        bartlett = np.tril(rng.standard_normal((size, size)), -1)
        factor = root @ (bartlett + np.diag(np.sqrt(rng.chisquare(dof - np.arange(size)))))
        return root @ rng.standard_normal(shape), factor @ factor.T / dof

    return RecordedNoise(covariance.diagonal(), draw)
