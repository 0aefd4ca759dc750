"""The image of an estimate and its local maxima."""

import itertools
from functools import cache

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.mesh import Mesh

# The paper's section 10.1: maxima under this share of the largest do not count.
PEAK_THRESHOLD = 0.05


def image(currents: Array) -> Array:
    """The sum over time of J^2 at each vertex. An orthonormal temporal basis leaves it as it is."""
    return np.einsum("vt,vt->v", currents, currents)


def find_peaks(values: Array, mesh: Mesh) -> Array:
    """Vertices not below any neighbour and with at least 5% of the maximum, largest first."""
    largest = values.max()
    candidates = np.flatnonzero((values >= PEAK_THRESHOLD * largest) & (values > 0))
    peaks = candidates[values[candidates] >= values[mesh.neighbours[:, candidates]].max(axis=0)]
    # The two halves of a bilateral patch can be equally high, and rounding error must not decide their order.
    heights = (values[peaks] / largest).round(12)
    return peaks[np.argsort(-heights, kind="stable")]


def pairings(gaps_mm: Array, unmatched_mm: Array | float) -> tuple[Array, Array]:
    """Every way to give k sources one each of the k first peaks: its peaks and its gaps, both (ways, k).

    `gaps_mm` is (sources, peaks). A source for which no peak is left is `unmatched_mm` away. With at most
    three sources, trying all six ways costs far less than importing `scipy.optimize` in each job.
    """
    k = len(gaps_mm)
    square = np.full((k, k), unmatched_mm)
    square[:, : gaps_mm.shape[1]] = gaps_mm[:, :k]
    return _permutations(k), square[np.arange(k), _permutations(k)]


@cache
def _permutations(k: int) -> Array:
    return np.array(list(itertools.permutations(range(k))))
