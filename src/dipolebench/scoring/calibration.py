"""Whether a support frequency of p is right a share p of the time."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.mesh import Mesh
from dipolebench.scoring.accuracy import SEARCH_SIZES_MM
from dipolebench.simulation.truth import Truth

# Bin i holds the frequencies above edge i and up to edge i + 1.
BIN_EDGES = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9, 1])
TALLIES = {
    "support_count": "vertices with a support frequency in the bin",
    "support_frequency_sum": "sum of their support frequencies",
    "support_exact": "how many of them are a source's vertex",
    "support_near": "how many of them lie within the search size of a source",
}


def tally(frequencies: Array, mesh: Mesh, truth: Truth) -> dict[str, Array]:
    """For each bin, sums over the vertices with a support frequency in it. Tallies of data sets add up.

    `support_exact` counts those that are a source's own vertex, and `support_near` (bins, search sizes)
    those within the search size of a source.
    """
    vertices = np.flatnonzero(frequencies)
    member = (
        np.digitize(frequencies[vertices], BIN_EDGES[1:-1], right=True)
        == np.arange(len(BIN_EDGES) - 1)[:, None]
    )
    gaps = mesh.distances_mm(truth.positions_mm)[:, vertices].min(axis=0)
    sums = {
        "support_count": np.ones(len(vertices)),
        "support_frequency_sum": frequencies[vertices],
        "support_exact": np.isin(vertices, truth.vertices),
        "support_near": gaps[:, None] <= SEARCH_SIZES_MM,
    }
    return {name: member.astype(float) @ values for name, values in sums.items()}
