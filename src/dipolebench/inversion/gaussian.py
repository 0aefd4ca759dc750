"""The log-likelihood of a covariance model S = sum w_i Q_i, and its derivatives in the weights.

With C the covariance of N samples and P = inv(S):

    log-likelihood   -N/2 (tr(P C) + ln|S| + u ln 2 pi)
    gradient_i        N/2 tr(Q_i (P C P - P))
    information_ij    N/2 tr(P Q_i P Q_j)
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from dipolebench.arrays import Array


class Likelihood(Protocol):
    """A covariance model at one set of weights."""

    @property
    def value(self) -> float: ...

    def derivatives(self) -> tuple[Array, Array]:
        """The gradient and the Fisher information."""


@dataclass(frozen=True, eq=False)
class Diagonal:
    """Components that one rotation makes diagonal, so that each evaluation is O(u)."""

    variances: Array  # (u,), of S
    components: Array  # (k, u)
    observed: Array  # (u,), the diagonal of C
    n_samples: int

    @property
    def value(self) -> float:
        terms = self.observed / self.variances + np.log(2 * np.pi * self.variances)
        return -self.n_samples / 2 * float(terms.sum())

    def derivatives(self) -> tuple[Array, Array]:
        scaled = self.components / self.variances
        half = self.n_samples / 2
        return half * scaled @ (self.observed / self.variances - 1), half * scaled @ scaled.T


class Dense:
    """Full components (k, u, u), followed by rank-one components a a' given as rows (m, u)."""

    def __init__(
        self, model: Array, components: Array, observed: Array, n_samples: int, rows: Array | None = None
    ) -> None:
        from scipy.linalg import lapack  # only methods that come here pay for the import

        self.components, self.observed, self.n_samples, self.rows = components, observed, n_samples, rows
        factor, failed = lapack.dpotrf(model.T, lower=True)
        if failed:
            self.value = -np.inf
            return
        root = lapack.dtrtri(factor, lower=True)[0]
        self.precision = root.T @ root
        log_det = 2 * np.log(factor.diagonal()).sum() + len(model) * np.log(2 * np.pi)
        self.value = -n_samples / 2 * float(np.vdot(self.precision, observed) + log_det)

    @cached_property
    def explained(self) -> Array:
        """P C P."""
        return self.precision @ self.observed @ self.precision

    def derivatives(self) -> tuple[Array, Array]:
        k, u, _ = self.components.shape
        products = (self.components.reshape(k * u, u) @ self.precision).reshape(k, u, u)
        excess = self.explained - self.precision
        gradient = self.components.reshape(k, -1) @ excess.ravel()
        information = products.reshape(k, -1) @ products.transpose(0, 2, 1).reshape(k, -1).T
        if self.rows is not None:
            filters = self.rows @ self.precision
            gradient = np.concatenate([gradient, np.vecdot(self.rows @ excess, self.rows)])
            full, information = information, np.empty((len(gradient), len(gradient)))
            information[:k, :k] = full
            information[:k, k:] = np.vecdot(filters @ self.components, filters)
            information[k:, :k] = information[:k, k:].T
            information[k:, k:] = np.square(filters @ self.rows.T)
        return self.n_samples / 2 * gradient, self.n_samples / 2 * information


def mixture(weights: Array, components: Array) -> Array:
    """The sum of w_i Q_i."""
    return (weights @ components.reshape(len(weights), -1)).reshape(components.shape[1:])


def mean_diagonal(matrices: Array) -> Array:
    """The scale that is divided out of a covariance, or of each of a stack of them."""
    return np.trace(matrices, axis1=-2, axis2=-1) / matrices.shape[-1]
