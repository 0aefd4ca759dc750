"""The evidence for a source whose field is a mixture of the fields around a location.

The field is B c with c ~ N(0, I / r), where B holds the weighted columns of the neighbourhood less their part
in the span of the other sources. For data y of unit energy and unknown noise, with n degrees of freedom,

    log evidence = -n/2 ln(1 - y'B inv(B'B + r I) B'y) - ln|I + B'B / r| / 2.
"""

from typing import NamedTuple

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.mesh import Mesh
from dipolebench.jit import kernel

# A location and its six nearest in a volume.
FEWEST_LOCATIONS = 7
# No fit counts as explaining more than this share, which float32 could not resolve.
MOST_EXPLAINED = 1 - 1e-7


class Neighbourhoods(NamedTuple):
    columns: Array  # (locations, size), nearest first, so the location's own come first
    weights: Array  # (locations, size), the prior standard deviation of each column
    n_orient: int  # consecutive columns that share a position


def neighbourhoods(mesh: Mesh, size: int) -> Neighbourhoods:
    """About `size` columns around each location. The farthest has 1/e of the centre's weight."""
    from scipy.spatial import KDTree

    positions = mesh.positions_mm
    triples = len(positions) % 3 == 0 and np.array_equal(positions, positions[::3].repeat(3, axis=0))
    n_orient = 3 if triples else 1
    positions = positions[::n_orient]
    count = min(max(size // n_orient, FEWEST_LOCATIONS), len(positions))
    distances, nearest = KDTree(positions).query(positions, range(1, count + 1))
    nearest[:, 0] = np.arange(len(positions))  # of two at one position, either may have come first
    weights = np.exp(-((distances / np.maximum(distances[:, -1:], np.finfo(float).tiny)) ** 2))
    columns = (n_orient * nearest[:, :, None] + np.arange(n_orient)).reshape(len(nearest), -1)
    return Neighbourhoods(columns, weights.repeat(n_orient, axis=1), n_orient)


@kernel
def log_evidence(
    fields: Array, taken: Array, matches: Array, columns: Array, weights: Array, snr: float, dof: float
) -> tuple[float, Array]:
    """The log evidence, and the posterior mean amplitude of each of `columns`.

    `fields` is (vertices, modes), `taken` (others, vertices) their coordinates in the span of the other
    sources, `matches` their products with y, and `snr` the prior energy of the field in noise variances.
    """
    size = len(columns)
    factor, solved, energy = np.empty((size, size)), np.empty(size), 0.0
    for a in range(size):
        first = fields[columns[a]]
        for b in range(a + 1):
            second, product = fields[columns[b]], np.float32(0)
            for i in range(len(first)):
                product += first[i] * second[i]
            if a == b:
                energy += product * weights[a] ** 2
            for i in range(len(taken)):
                product -= taken[i, columns[a]] * taken[i, columns[b]]
            factor[a, b] = product * weights[a] * weights[b]
    if not energy > 0:
        return -np.inf, np.zeros(size)

    ridge, explained, log_det = energy / snr, 0.0, 0.0
    for a in range(size):  # Cholesky factor and forward substitution
        pivot, rest = factor[a, a] + ridge, matches[columns[a]] * weights[a]
        for b in range(a):
            value = factor[a, b]
            for i in range(b):
                value -= factor[a, i] * factor[b, i]
            factor[a, b] = value / factor[b, b]
            pivot -= factor[a, b] ** 2
            rest -= factor[a, b] * solved[b]
        pivot = max(pivot, ridge)
        factor[a, a] = np.sqrt(pivot)
        solved[a] = rest / factor[a, a]
        explained += solved[a] ** 2
        log_det += np.log(pivot / ridge)
    for a in range(size - 1, -1, -1):
        for b in range(a + 1, size):
            solved[a] -= factor[b, a] * solved[b]
        solved[a] /= factor[a, a]
    return -dof / 2 * np.log(1 - min(explained, MOST_EXPLAINED)) - log_det / 2, solved * weights


@kernel
def climb(
    fields: Array,
    taken: Array,
    matches: Array,
    columns: Array,
    weights: Array,
    n_orient: int,
    size: int,
    starts: Array,
    snr: float,
    dof: float,
) -> tuple[float, int, Array]:
    """From the best of the columns `starts`, step to better neighbours, each with its first `size` columns.

    Returns the log evidence, the location and the amplitudes.
    """
    seen = np.zeros(len(columns), np.bool_)
    best, location, amplitudes = -np.inf, starts[0] // n_orient, np.zeros(size)
    while True:
        before = best
        for column in starts:
            at = column // n_orient
            if not seen[at]:
                seen[at] = True
                value, solved = log_evidence(
                    fields, taken, matches, columns[at, :size], weights[at, :size], snr, dof
                )
                if value > best:
                    best, location, amplitudes = value, at, solved
        if best == before:
            return best, location, amplitudes
        starts = columns[location]
