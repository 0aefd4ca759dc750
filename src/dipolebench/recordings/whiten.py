"""One matrix that applies the projectors, keeps the data's rank and whitens all sensor types jointly."""

from dataclasses import dataclass

import mne
import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head.channels import covariance_of, signal_projector
from dipolebench.recordings.channels import Trials, types_of

# Noise variances under this share of the mean are rounding error: float32 leaves about 3e-7.
NULL_VARIANCE = 1e-5
# The data's own rank counts where their variances fall by this factor from one to the next...
CLIFF = 1e4
# ...and no earlier than this, which tells SSS and ICA from a simulation without noise.
EARLIEST_CLIFF = 16


@dataclass(frozen=True, eq=False)
class Whitening:
    names: list[str]
    types: Array  # (channels,)
    variances: Array  # (channels,), the mean noise variance of each one's type
    basis: Array  # (channels, rank), orthonormal
    rows: Array  # (rank, channels): rows @ (the noise of one trial) has unit variance

    @property
    def matrix(self) -> Array:
        """The symmetric form (channels, channels), whose rows still belong to their channels."""
        return self.basis @ self.rows


def whitening(
    info: mne.Info, names: list[str], noise_cov: mne.Covariance | None, trials: Trials | None = None
) -> Whitening:
    """Without `noise_cov` it only projects. The `trials` can show a lower rank."""
    types = types_of(info, names)
    if noise_cov is None and len(set(types)) > 1:
        raise InputError(
            f"channels of the types {', '.join(np.unique(types))} need a noise covariance to be combined; "
            "get one from mne.compute_covariance(epochs, tmax=0), from an empty-room recording or from "
            "mne.make_ad_hoc_cov(info), or pick one type"
        )
    projections = [*info["projs"], *(noise_cov["projs"] if noise_cov is not None else ())]
    projector = signal_projector(projections, names, types)
    covariance = np.eye(len(names)) if noise_cov is None else covariance_of(noise_cov, names)
    variances = np.vecdot(projector @ covariance, projector)
    for kind in np.unique(types):
        if not variances[types == kind].mean() > 0:
            raise InputError(f"the noise covariance is zero for the {kind} channels")
        variances[types == kind] = variances[types == kind].mean()
    scaled = projector / np.sqrt(variances)[:, None]
    span = np.eye(len(names)) if trials is None else _span(scaled, trials)
    scaled = span.T @ scaled
    values, vectors = np.linalg.eigh(scaled @ covariance @ scaled.T)
    kept = values > NULL_VARIANCE * values.mean()
    rows = (vectors[:, kept] / np.sqrt(values[kept])).T @ scaled
    return Whitening(names, types, variances, span @ vectors[:, kept], rows)


def _span(scaled: Array, trials: Trials) -> Array:
    """The directions that the data use, which a regularised or diagonal covariance does not show."""
    n_channels = len(scaled)
    # A few times as many samples as channels settle the rank.
    samples = np.hstack(list(trials.read(slice(-(-8 * n_channels // trials.runs.shape[2])))))
    if min(samples.shape) <= EARLIEST_CLIFF:
        return np.eye(n_channels)
    values, vectors = np.linalg.eigh(scaled @ (samples @ samples.T) @ scaled.T)
    values = np.maximum(values[::-1], 1e-13 * values[-1])
    # Leave room, so that a cliff is not just the end of the samples or what a baseline correction took.
    drops = (values[:-1] / values[1:])[: int(0.8 * samples.shape[1])]
    rank = int(drops.argmax()) + 1
    return vectors[:, -rank:] if drops.max() > CLIFF and rank >= EARLIEST_CLIFF else np.eye(n_channels)
