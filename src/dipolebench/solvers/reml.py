"""Restricted maximum likelihood: Fisher scoring on the log weights of covariance components."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from dipolebench.arrays import Array
from dipolebench.solvers.gaussian import Dense, Diagonal, Likelihood, mean_diagonal, mixture

L = TypeVar("L", bound=Likelihood)

# The fixed part of the model covariance, for data scaled to mean variance 1.
FLOOR = np.exp(-2)
# Nats that the next step must promise. Far below any difference in F that matters.
TOLERANCE = 1e-3
LARGEST_STEP = 50.0
LARGEST_FALL = 2.0
MAX_ITERATIONS = 256


@dataclass(frozen=True)
class Hyperprior:
    """The Gaussian prior on each log weight h."""

    mean: float
    variance: float

    def cost(self, h: Array) -> Array:
        return (h - self.mean) ** 2 / (2 * self.variance)

    def derivatives(self, h: Array, gradient: Array, information: Array) -> tuple[Array, Array]:
        """Turn a likelihood's derivatives in exp(h) into those of the log posterior in h."""
        weights = np.exp(h)
        return (
            weights * gradient - (h - self.mean) / self.variance,
            weights[:, None] * information * weights + np.eye(len(h)) / self.variance,
        )

    def free_energy(self, h: Array, log_likelihood: float, curvature: Array) -> float:
        """The paper's eq. 12."""
        complexity = self.cost(h).sum() + np.linalg.slogdet(self.variance * curvature)[1] / 2
        return float(log_likelihood - complexity)


HYPERPRIOR = Hyperprior(mean=-4.0, variance=16.0)


@dataclass(frozen=True, eq=False)
class Fit:
    weights: Array  # of the components as they were given
    precision: Array  # the inverse of the model covariance
    free_energy: float


def reml(
    covariance: Array, n_samples: int, components: Array, spectrum: tuple[Array, Array] | None = None
) -> Fit:
    """Fit floor + sum exp(h_i) Q_i to a covariance.

    Where the components (k, u, u) are the identity and one other, pass the other's eigenvalues and
    eigenvectors as `spectrum`: every iteration is then O(u).
    """
    u = len(covariance)
    scale, sizes = mean_diagonal(covariance), mean_diagonal(components)
    if spectrum is None:
        scaled, observed = components / sizes[:, None, None], covariance / scale

        def likelihood(weights: Array) -> Dense | Diagonal:
            return Dense(mixture(weights, scaled) + FLOOR * np.eye(u), scaled, observed, n_samples)
    else:
        values, vectors = spectrum
        scaled = np.array([np.ones(u), np.maximum(values, 0) / sizes[1]])
        observed = np.vecdot(vectors.T @ covariance, vectors.T) / scale

        def likelihood(weights: Array) -> Dense | Diagonal:
            return Diagonal(weights @ scaled + FLOOR, scaled, observed, n_samples)

    h, best, free_energy = _maximise(likelihood, np.full(len(sizes), -np.log(len(sizes))))
    precision = best.precision if isinstance(best, Dense) else vectors / best.variances @ vectors.T
    return Fit(
        np.exp(h) * scale / sizes, precision / scale, free_energy - n_samples * u / 2 * float(np.log(scale))
    )


def _maximise(likelihood: Callable[[Array], L], h: Array) -> tuple[Array, L, float]:
    current = likelihood(np.exp(h))
    objective = current.value - HYPERPRIOR.cost(h).sum()
    for _ in range(MAX_ITERATIONS):
        gradient, curvature = HYPERPRIOR.derivatives(h, *current.derivatives())
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < TOLERANCE:
            break
        step *= min(1.0, LARGEST_STEP / np.abs(step).max())
        # The likelihood is nearer quadratic in exp(h) than in h, so the step is taken there.
        straight = np.log(np.maximum(1 + step, np.exp(-LARGEST_FALL)))
        step = straight if gradient @ straight > 0 else step
        while gradient @ step > TOLERANCE / 100:
            trial = likelihood(np.exp(h + step))
            reached = trial.value - HYPERPRIOR.cost(h + step).sum()
            if reached > objective:
                h, current, objective = h + step, trial, reached
                break
            step /= 2
        else:
            break
    return h, current, HYPERPRIOR.free_energy(h, current.value, curvature)
