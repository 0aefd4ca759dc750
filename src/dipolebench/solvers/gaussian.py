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
    """Full components (k, u, u), followed by rank-one components a a' given as `rows` (m, u).

    With S = F F', `root` is inv(F). The components may be replaced while S stays the same.
    """

    def __init__(
        self, model: Array, components: Array, observed: Array, n_samples: int, rows: Array | None = None
    ) -> None:
        from scipy.linalg import lapack  # only methods that come here pay for the import

        self.components, self.observed, self.n_samples, self.rows = components, observed, n_samples, rows
        factor, failed = lapack.dpotrf(model.T, lower=True)
        if failed:
            self.value = -np.inf
            return
        log_det = 2 * np.log(factor.diagonal()).sum() + len(model) * np.log(2 * np.pi)
        self.root = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
        self.precision = self.root.T @ self.root
        self.value = -n_samples / 2 * float(np.vdot(self.precision, observed) + log_det)

    @cached_property
    def misfit(self) -> Array:
        """P C - I, which is zero where the model is exact."""
        misfit = self.precision @ self.observed
        misfit.flat[:: len(misfit) + 1] -= 1
        return misfit

    def derivatives(self) -> tuple[Array, Array]:
        k, u, _ = self.components.shape
        first = self.components[0]  # if it is the identity, that spares a product
        white = int(np.count_nonzero(first) == u and (first.diagonal() == 1).all())
        products = np.empty((k, u, u))
        products[:white] = self.precision
        np.matmul(self.components[white:].reshape(-1, u), self.precision, out=products[white:].reshape(-1, u))
        gradient = products.reshape(k, -1) @ self.misfit.ravel()
        information = products.reshape(k, -1) @ products.transpose(0, 2, 1).reshape(k, -1).T
        if self.rows is not None:
            filters = self.rows @ self.precision
            gradient = np.concatenate([gradient, np.vecdot(self.rows @ self.misfit, filters)])
            full, information = information, np.empty((len(gradient), len(gradient)))
            information[:k, :k] = full
            information[:k, k:] = np.vecdot(filters @ self.components, filters)
            information[k:, :k] = information[:k, k:].T
            np.square(filters @ self.rows.T, out=information[k:, k:])
        return self.n_samples / 2 * gradient, self.n_samples / 2 * information

    def ratios(self, rows: Array) -> tuple[Array, Array]:
        """For each row a: r = a' P C P a / s and s = a' P a.

        These only nominate components, for which float32 rows are precise enough once whitened.
        """
        if rows.dtype == np.float32:
            filters = right = rows @ self.root.astype(np.float32).T
            observed = (self.root @ self.observed @ self.root.T).astype(np.float32)
        else:
            filters = rows @ self.precision
            right, observed = rows, self.observed
        s = np.maximum(np.vecdot(filters, right), np.finfo(np.float32).tiny).astype(float)
        return np.vecdot(filters @ observed, filters) / s, s


def mixture(weights: Array, components: Array) -> Array:
    """The sum of w_i Q_i."""
    return (weights @ components.reshape(len(weights), -1)).reshape(components.shape[1:])


def mean_diagonal(matrices: Array) -> Array:
    """The scale that is divided out of a covariance, or of each of a stack of them."""
    return np.trace(matrices, axis1=-2, axis2=-1) / matrices.shape[-1]
