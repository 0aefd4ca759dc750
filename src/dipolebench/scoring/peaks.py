"""The image of an estimate and its local maxima."""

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
