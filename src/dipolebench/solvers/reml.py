"""Restricted maximum likelihood: Fisher scoring on the log weights of covariance components."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from dipolebench.arrays import Array
from dipolebench.solvers.gaussian import Dense, Diagonal, Mixture, Observed, mean_diagonal
from dipolebench.solvers.steps import log_step

# The fixed part of the model covariance, for data scaled to mean variance 1.
FLOOR = np.exp(-2)
# Nats that the next step must promise. Far below any difference in F that matters.
TOLERANCE = 1e-3
MAX_ITERATIONS = 256


@dataclass(frozen=True)
class Hyperprior:
    """The Gaussian prior on each log weight h."""

    mean: float
    variance: float

    def cost(self, h: Array) -> float:
        offsets = h - self.mean
        return float(offsets @ offsets) / (2 * self.variance)

    def step(self, h: Array, derivatives: tuple[Array, Array]) -> tuple[Array, float, float, float]:
        """`log_step`, from a likelihood's derivatives in exp(h)."""
        return log_step(h, *derivatives, float(self.mean), float(self.variance))

    def free_energy(self, h: Array, log_likelihood: float, derivatives: tuple[Array, Array]) -> float:
        """The paper's eq. 12."""
        *_, log_det = self.step(h, derivatives)
        return log_likelihood - self.cost(h) - log_det / 2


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
    eigenvectors as `spectrum`: every iteration is then O(u). Those of eigenvalue zero may be left out.
    """
    u = len(covariance)
    scale, sizes = mean_diagonal(covariance), mean_diagonal(components)
    likelihood: Callable[[Array], Dense | Diagonal]
    if spectrum is None:
        observed, scaled = Observed(covariance / scale, n_samples), components / sizes[:, None, None]
        likelihood = partial(Dense, Mixture(observed, scaled, np.empty((0, u)), floor=FLOOR))
    else:
        values, vectors = spectrum
        rank, scaled, powers = len(values), np.zeros((2, u)), np.empty(u)
        scaled[0], scaled[1, :rank] = 1, np.maximum(values, 0) / sizes[1]
        powers[:rank] = np.vecdot(vectors.T @ covariance, vectors.T) / scale
        powers[rank:] = (u - powers[:rank].sum()) / max(u - rank, 1)
        likelihood = partial(Diagonal, scaled, FLOOR, powers, n_samples)

    h, best, free_energy = _maximise(likelihood, np.full(len(sizes), -np.log(len(sizes))))
    if isinstance(best, Dense):
        precision = best.precision
    else:
        white = 1 / (FLOOR + np.exp(h[0]))
        precision = white * np.eye(u) + vectors * (1 / best.variances[:rank] - white) @ vectors.T
    return Fit(
        np.exp(h) * scale / sizes, precision / scale, free_energy - n_samples * u / 2 * float(np.log(scale))
    )


def _maximise(
    likelihood: Callable[[Array], Dense | Diagonal], h: Array
) -> tuple[Array, Dense | Diagonal, float]:
    current = likelihood(np.exp(h))
    objective = current.value - HYPERPRIOR.cost(h)
    for _ in range(MAX_ITERATIONS):
        derivatives = current.derivatives()
        step, slope, promised, _ = HYPERPRIOR.step(h, derivatives)
        if promised < TOLERANCE:
            break
        while slope > TOLERANCE / 100:
            moved = h + step
            trial = likelihood(np.exp(moved))
            reached = trial.value - HYPERPRIOR.cost(moved)
            if reached > objective:
                h, current, objective = moved, trial, reached
                break
            step, slope = step / 2, slope / 2
        else:
            break
    return h, current, HYPERPRIOR.free_energy(h, current.value, derivatives)
