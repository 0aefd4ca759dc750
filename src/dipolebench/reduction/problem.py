"""What a method is given."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.mesh import Mesh
from dipolebench.reduction.model import Model
from dipolebench.reduction.temporal import Timing, temporal_modes


@dataclass(frozen=True, eq=False)
class Problem:
    """One data set in the spatial modes of its model. It never holds the truth."""

    model: Model  # what depends on the head alone
    mean: Array  # (spatial modes, samples), the trial mean at full time resolution
    n_trials: int  # in `mean`
    noise_cov: Array  # (spatial modes, spatial modes) of one trial; that of `mean` is this over `n_trials`
    temporal_modes: Array  # (samples, temporal modes), orthonormal
    covariance: Array  # (spatial modes, spatial modes), the mean of y y' over trials and temporal modes
    n_samples: int  # how many y went into `covariance`
    timing: Timing  # `sfreq` and `band_hz`
    noise_is_recorded: bool = False  # whether simulated noise is a lab's own, which is far from white
    # What a recording adds.
    baseline: Array | None = None  # (spatial modes, samples), the trial mean before the stimulus
    n_before: int = 0  # how many of the first samples of `mean` are in that baseline too
    read_parts: Callable[[], Array | None] | None = None
    noise_is_known: bool = True  # False if `noise_cov` had to be guessed from the mean itself
    p_value: float | None = None  # that the data are only noise, if they were tested before their reduction
    weigh_for_mean: bool = False  # whether a prior that was learned from all trials is weighed on their mean
    # Gives `mean` as it was recorded (channels, samples), its first time, and the user's covariance.
    read_recording: Callable[[], tuple[Array, float, Any]] | None = None

    @property
    def lead_field(self) -> Array:
        """(spatial modes, vertices)."""
        return self.model.lead_field

    @property
    def mesh(self) -> Mesh:
        """The vertices' `positions_mm` and `triangles`."""
        return self.model.mesh

    @property
    def sfreq(self) -> float:
        return self.timing.sfreq

    @property
    def parts(self) -> Array | None:
        """(parts, spatial modes, samples), separate trials' shares of `mean`, if there are enough trials."""
        return self.read_parts() if self.read_parts else None

    @property
    def n_pooled(self) -> int:
        """How many trials went into `covariance`: 1 if they were averaged first."""
        return self.n_samples // self.temporal_modes.shape[1]

    @cached_property
    def reduced_mean(self) -> Array:
        """The trial mean on the temporal modes: (spatial modes, temporal modes)."""
        return self.mean @ self.temporal_modes

    @cached_property
    def whitener(self) -> Array:
        """W such that the noise of W @ mean has unit variance."""
        return np.linalg.inv(np.linalg.cholesky(self.noise_cov / self.n_trials))

    def whitened(self) -> "Problem":
        """The same data and head, times `whitener`."""
        model, whitener = self.model, self.whitener
        white = replace(
            model,
            projector=whitener @ model.projector,
            lead_field=(model.lead_field.T @ whitener.T).T,
            noise_components=np.eye(len(whitener))[None],
            memo={"patterns": model.once("patterns", dict)},  # nothing else that it keeps still holds
        )
        noise_cov, covariance = (whitener @ each @ whitener.T for each in (self.noise_cov, self.covariance))
        return replace(
            self, model=white, mean=whitener @ self.mean, noise_cov=noise_cov, covariance=covariance
        )

    def averaged(self, timing: Timing | None = None) -> "Problem":
        """The same data with their mean taken as the only trial, optionally with another `timing`."""
        timing = timing or self.timing
        return replace(self, timing=timing, **_reduced(self.mean, timing))


def average_problem(model: Model, mean: Array, n_trials: int, noise_cov: Array, timing: Timing) -> Problem:
    """Reduce a trial mean (spatial modes, samples) as if it were one trial."""
    return Problem(model, mean, n_trials, noise_cov, timing=timing, **_reduced(mean, timing))


def _reduced(mean: Array, timing: Timing) -> dict[str, Any]:
    modes = temporal_modes(mean, timing)
    reduced, count = mean @ modes, modes.shape[1]
    return {"temporal_modes": modes, "covariance": reduced @ reduced.T / count, "n_samples": count}
