"""The image of an estimate and its local maxima."""

import itertools
from functools import cache

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.mesh import Mesh

# The paper's section 10.1: maxima under this share of the largest do not count.
PEAK_THRESHOLD = 0.05
# A maximum this close to a larger one is another lobe of that source, such as the far wall of its sulcus.
LOBE_MM = 20.0
BLOCK = 256


def image(currents: Array) -> Array:
    """The sum over time of J^2 at each vertex. An orthonormal temporal basis leaves it as it is."""
    return np.einsum("vt,vt->v", currents, currents)


def location_image(currents: Array, column_weights: Array) -> Array:
    """The `image` of each location, whose orientations are consecutive rows with these weights."""
    power = image(currents)
    return power if len(column_weights) == 1 else power.reshape(-1, len(column_weights)) @ column_weights**2


def find_peaks(values: Array, mesh: Mesh) -> Array:
    """Vertices not below any neighbour and with at least 5% of the maximum, largest first."""
    largest = values.max()
    candidates = np.flatnonzero((values >= PEAK_THRESHOLD * largest) & (values > 0))
    peaks = candidates[values[candidates] >= values[mesh.neighbours[:, candidates]].max(axis=0)]
    # The two halves of a bilateral patch can be equally high, and rounding error must not decide their order.
    heights = (values[peaks] / largest).round(12)
    return peaks[np.argsort(-heights, kind="stable")]


def without_lobes(peaks: Array, mesh: Mesh, within_mm: float = LOBE_MM) -> Array:
    """`peaks`, largest first, less each that has a larger one within that distance."""
    points, first = mesh.positions_mm[peaks], np.empty(len(peaks), int)
    halves = np.vecdot(points, points) / 2
    for start in range(0, len(peaks), BLOCK):  # in a volume, every location can be a maximum
        end = start + BLOCK
        near = points[start:end] @ points[:end].T - halves[:end] >= halves[start:end, None] - within_mm**2 / 2
        first[start:end] = near.argmax(axis=1)
    return peaks[first == np.arange(len(peaks))]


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
