"""From trials to a problem. Simulated and recorded data both pass through here."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction import noise
from dipolebench.reduction.model import Model
from dipolebench.reduction.problem import Problem, average_problem
from dipolebench.reduction.temporal import Timing, temporal_modes, to_band


class Residuals(Protocol):
    """The n - 1 independent contrasts that n trials have about their mean, each (spatial modes, samples)."""

    factor: Array  # (any, samples): F'F is the sum over contrasts E of E'E

    def project(self, basis: Array) -> Array:
        """E basis, transposed, for each contrast: (columns of basis, n - 1, spatial modes). Call it once."""


class StoredResiduals:
    """The residuals of `trials` (trials, spatial modes, samples)."""

    def __init__(self, trials: Array) -> None:
        root = np.sqrt(len(trials))
        # A Householder reflection takes the mean to the first trial and leaves orthonormal contrasts.
        self.contrasts = trials[1:] - (trials[0] + root * trials.mean(axis=0)) / (1 + root)
        self.factor = self.contrasts.reshape(-1, trials.shape[2])

    def project(self, basis: Array) -> Array:
        return (basis.T @ self.factor.T).reshape(-1, *self.contrasts.shape[:2])


def reduce_trials(model: Model, trials: Array, timing: Timing, noise_cov: Array | None = None) -> Problem:
    """Reduce (trials, spatial modes, samples)."""
    return pool(model, trials.mean(axis=0), StoredResiduals(trials), len(trials), timing, noise_cov)


def reduce_average(
    model: Model, mean: Array, n_trials: int, timing: Timing, noise_cov: Array | None = None
) -> Problem:
    """Reduce the mean (spatial modes, samples) of `n_trials` trials that are no longer there."""
    floor = noise.NOISE_FLOOR * np.mean(mean**2)
    problem = average_problem(model, mean, n_trials, n_trials * floor * np.eye(len(mean)), timing)
    if noise.is_noise_free(to_band(mean, timing), problem.n_samples):
        return problem
    if noise_cov is None:
        guess = n_trials * noise.single_trial_noise(mean, model.noise_components, floor)
        return replace(problem, noise_cov=guess, noise_is_known=False)
    return replace(problem, noise_cov=noise_cov)


def pool(
    model: Model,
    mean: Array,
    residuals: Residuals,
    n_trials: int,
    timing: Timing,
    noise_cov: Array | None = None,
) -> Problem:
    """Pool the second moments of all trials, which are those of the mean plus those of the residuals."""
    if n_trials == 1:
        return reduce_average(model, mean, 1, timing, noise_cov)
    n_modes, n_samples = mean.shape
    modes = temporal_modes(np.vstack([np.sqrt(n_trials) * mean, residuals.factor]), timing)
    count = modes.shape[1]

    times = noise.probe_times(n_samples, n_trials, n_modes) if noise_cov is None else np.arange(0)
    projected = residuals.project(np.hstack([modes, np.arange(n_samples)[:, None] == times]))
    within, probes = projected[:count].reshape(-1, n_modes), projected[count:].reshape(-1, n_modes)
    if noise_cov is None:
        floor = noise.NOISE_FLOOR * np.mean(mean**2)
        noise_cov = noise.shrunk_covariance(probes, model.noise_components, floor)
    reduced = mean @ modes
    covariance = (reduced @ reduced.T + within.T @ within / n_trials) / count
    return Problem(model, mean, n_trials, noise_cov, modes, covariance, n_trials * count, timing)
