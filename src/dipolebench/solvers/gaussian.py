"""The log-likelihood of a covariance model S = sum w_i Q_i, and its derivatives in the weights.

With C the covariance of N samples and P = inv(S):

    log-likelihood   -N/2 (tr(P C) + ln|S| + u ln 2 pi)
    gradient_i        N/2 tr(Q_i (P C P - P))
    information_ij    N/2 tr(P Q_i P Q_j)
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from dipolebench.arrays import Array
from dipolebench.jit import kernel

# Fewer rank-one components than this, for each spatial mode, are cheaper than their (u, u) sum.
FEW = 0.7
# A component must carry this many of the u dimensions for its derivatives to follow from the others'.
CARRIES = 0.1
# Stands for a' P a of a silent row, so that it can be divided by.
TINY = 1e-38


@dataclass(frozen=True, eq=False)
class Observed:
    """The covariance C (u, u) of N samples."""

    covariance: Array
    n_samples: int

    @cached_property
    def factor(self) -> Array:
        """G (u, rank), with C = G G'."""
        triangle, pivots, rank, _ = lapack.dpstrf(self.covariance, lower=True)
        return np.tril(triangle)[np.argsort(pivots), :rank]


@dataclass(frozen=True, eq=False)
class Mixture:
    """S = floor I + sum w_i Q_i, over k full `components` and then one a a' for each of the `rows`.

    With `shares`, each weight after the first k belongs to a set of rows, and gives them these variances.
    """

    observed: Observed
    components: Array  # (k, u, u), each with a mean diagonal of 1
    rows: Array  # (m, u)
    shares: Array | None = None  # (sets, m)
    floor: float = 0.0

    @cached_property
    def white(self) -> bool:
        """Whether the first component is the identity, which alone has so small a norm."""
        return bool(np.vdot(self.components[0], self.components[0]) == self.rows.shape[1])

    def split(self, weights: Array) -> tuple[Array, Array]:
        """The weights of the full components, and the variances of the rows."""
        k = len(self.components)
        return weights[:k], weights[k:] if self.shares is None else weights[k:] @ self.shares


class Diagonal:
    """S at one set of weights, where one rotation makes all `components` (k, u) diagonal: O(u)."""

    def __init__(
        self, components: Array, floor: float, observed: Array, n_samples: int, weights: Array
    ) -> None:
        k = len(weights)
        self.variances = weights @ components + floor
        self._derivatives = np.zeros(k), np.zeros((k, k))
        self.value = _diagonal(self.variances, components, observed, n_samples / 2, *self._derivatives)

    def derivatives(self) -> tuple[Array, Array]:
        return self._derivatives


class Dense:
    """A mixture at one set of weights. Both may be replaced by others that give the same S."""

    def __init__(self, mixture: Mixture, weights: Array) -> None:
        self.mixture, self.weights = mixture, weights
        full, variances = mixture.split(weights)
        roots, u = _roots(mixture.rows, variances), mixture.rows.shape[1]
        # P is (I - R'R) / level, by Woodbury's identity, where few rows stand on white noise, or else R'R.
        self.level = None
        if len(roots) < FEW * u and mixture.white and not np.count_nonzero(full[1:]):
            self.level = full[0] + mixture.floor
            inverse, log_det = inverse_cholesky(roots @ roots.T, self.level)
            self.root = inverse @ roots
            self.precision = (self.root * (-1 / self.level)).T @ self.root
            self.precision.ravel()[:: u + 1] += 1 / self.level
            log_det += (u - len(roots)) * math.log(self.level)
        else:
            model = weighted_sum(full, mixture.components)
            if len(roots):
                model += roots.T @ roots
            self.root, log_det = inverse_cholesky(model, mixture.floor)
            self.precision = self.root.T @ self.root
        self.fit = np.vdot(self.precision, mixture.observed.covariance)
        self.value = -mixture.observed.n_samples / 2 * float(self.fit + log_det + u * math.log(2 * math.pi))

    @cached_property
    def filtered(self) -> Array:
        """P G, a factor of P C P."""
        return self.precision @ self.mixture.observed.factor

    def energy(self, i: int) -> float:
        """tr(Q P C P) of a full component."""
        if i == 0 and self.mixture.white:
            return float(np.vdot(self.filtered, self.filtered))
        return float(np.vdot(self.mixture.components[i], self._filtered_covariance))

    def derivatives(self) -> tuple[Array, Array]:
        """The gradient and the Fisher information."""
        mixture, precision, weights = self.mixture, self.precision, self.weights.copy()
        components, rows, shares = mixture.components, mixture.rows, mixture.shares
        k, n = len(components), len(weights)
        traces, energies, information = np.empty(n), np.zeros(n), np.zeros((n, n))

        def by_weight(by_row: Array) -> Array:
            return by_row if shares is None else shares @ by_row

        traces[:k] = components.reshape(k, -1) @ precision.ravel()
        if n > k:
            filters = rows @ precision
            gram, outputs = filters @ rows.T, filters @ mixture.observed.factor
            traces[k:], energies[k:] = by_weight(gram.diagonal()), by_weight(np.vecdot(outputs, outputs))
            information[k:, k:] = by_weight(by_weight(gram * gram).T)

        spared, products = self._spared(traces), {}
        for i in range(k):
            if i == spared:
                continue
            component, white = components[i], i == 0 and mixture.white
            energies[i] = self.energy(i)
            products[i] = precision if white else component @ precision
            transposed = precision if white else products[i].T.copy()
            for j, product in products.items():
                information[i, j] = information[j, i] = np.vdot(transposed, product)
            if n > k:
                crossed = np.vecdot(filters if white else filters @ component, filters)
                information[i, k:] = information[k:, i] = by_weight(crossed)
        if spared is not None:
            weights[0] += mixture.floor
            _complete(spared, weights, self.fit, traces, energies, information)
        half = mixture.observed.n_samples / 2
        return half * (energies - traces), half * information

    def energies(self, rows: Array) -> Array:
        """a' P C P a of each row a. It only ranks rows, and through a factor float32 is precise enough."""
        if 2 * len(rows) < len(self.precision):
            return _squared_norms(rows @ self.precision, self.mixture.observed.factor)
        return _squared_norms(rows, self.filtered)

    def traces(self, rows: Array) -> Array:
        """a' P a of each row a, likewise."""
        if self.level is None:
            traces = _squared_norms(rows, self.root.T)
        else:
            rows = rows.astype(float)  # the difference needs every digit
            traces = (np.vecdot(rows, rows) - _squared_norms(rows, self.root.T)) / self.level
        return np.maximum(traces, TINY)

    @cached_property
    def _filtered_covariance(self) -> Array:
        return self.filtered @ self.filtered.T

    def _spared(self, traces: Array) -> int | None:
        """The full component, if any, whose products `_complete` can stand in for. White ones cost least."""
        mixture, k = self.mixture, len(self.mixture.components)
        if mixture.floor and not mixture.white:
            return None
        for i in reversed(range(k)):
            if self.weights[i] * traces[i] > CARRIES:
                return i
        return None


def inverse_cholesky(matrix: Array, loading: float) -> tuple[Array, float]:
    """inv(F) and ln|F F'| for the triangular F F' = matrix + loading I, or NaN if there is none.

    `matrix` must be C-contiguous, and is overwritten.
    """
    if loading:
        matrix.ravel()[:: len(matrix) + 1] += loading
    factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True, clean=False)
    inverse = np.zeros(matrix.shape)
    if failed:
        return inverse + math.nan, math.nan
    return inverse, 2 * _invert_triangle(factor.T, inverse)


def weighted_sum(weights: Array, components: Array) -> Array:
    """The sum of w_i Q_i."""
    return np.dot(weights, components.reshape(len(weights), -1)).reshape(components.shape[1:])


def mean_diagonal(matrices: Array) -> Array:
    """The scale that is divided out of a covariance, or of each of a stack of them."""
    return np.trace(matrices, axis1=-2, axis2=-1) / matrices.shape[-1]


def _squared_norms(rows: Array, matrix: Array) -> Array:
    product = rows @ matrix.astype(rows.dtype, copy=False)
    return np.vecdot(product, product).astype(float, copy=False)


@kernel
def _invert_triangle(transposed: Array, inverse: Array) -> float:
    """Given F', fill the zero `inverse` with inv(F) and return ln|F|. Faster than LAPACK at these sizes."""
    log_det = 0.0
    for i in range(len(inverse)):
        row, whole = inverse[i], i - i % 4
        for j in range(0, whole, 4):
            a, b, c, d = transposed[j, i], transposed[j + 1, i], transposed[j + 2, i], transposed[j + 3, i]
            for n in range(j + 4):
                row[n] -= (
                    a * inverse[j, n] + b * inverse[j + 1, n] + c * inverse[j + 2, n] + d * inverse[j + 3, n]
                )
        for j in range(whole, i):
            for n in range(j + 1):
                row[n] -= transposed[j, i] * inverse[j, n]
        row[i] = 1.0
        for n in range(i + 1):
            row[n] /= transposed[i, i]
        log_det += math.log(transposed[i, i])
    return log_det


@kernel
def _roots(rows: Array, variances: Array) -> Array:
    """The rows that have variance, each times its standard deviation."""
    roots, count = np.empty(rows.shape), 0
    for i in range(len(rows)):
        if variances[i] > 0:
            deviation = math.sqrt(variances[i])
            for n in range(rows.shape[1]):
                roots[count, n] = deviation * rows[i, n]
            count += 1
    return roots[:count]


@kernel
def _complete(j: int, weights: Array, fit: float, traces: Array, energies: Array, information: Array) -> None:
    """Fill in the entries of component j, which are zero, from sum w_i P Q_i = I.

    That gives sum_i w_i tr(Q_i P C P) = tr(P C), and sum_i w_i tr(P Q_i P Q_l) = tr(P Q_l) for each l.
    """
    own = traces[j]
    for i in range(len(weights)):
        if i != j:
            rest = traces[i]
            for n in range(len(weights)):
                rest -= weights[n] * information[i, n]
            information[i, j] = information[j, i] = rest / weights[j]
            own -= weights[i] * information[i, j]
            fit -= weights[i] * energies[i]
    energies[j], information[j, j] = fit / weights[j], own / weights[j]


@kernel
def _diagonal(
    variances: Array, components: Array, observed: Array, half: float, gradient: Array, information: Array
) -> float:
    """The log-likelihood. Its derivatives are added to the last two arguments."""
    value = 0.0
    for n in range(len(variances)):
        precision = 1 / variances[n]
        value -= half * (observed[n] * precision + math.log(2 * math.pi * variances[n]))
        for i in range(len(components)):
            scaled = half * components[i, n] * precision
            gradient[i] += scaled * (observed[n] * precision - 1)
            for j in range(len(components)):
                information[i, j] += scaled * components[j, n] * precision
    return value
