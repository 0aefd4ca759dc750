"""Sources on a finer cortex than the inversion's grid: where they lie and how far they spread."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from dipolebench.arrays import Array
from dipolebench.head.mesh import Mesh
from dipolebench.simulation.locations import MIN_SEPARATION_MM

MAX_DRAWS = 1000
# A patch ends this many standard deviations from its centre.
PATCH_REACH = 2.0


class FineCortex:
    """A `mesh` that holds every point of `grid_mm`. The patch `centres` are vertices of the grid.

    No source is scattered to a vertex in `barred`.
    """

    def __init__(
        self, mesh: Mesh, is_left: Array, grid_mm: Array, centres: Array, barred: Sequence[int] = ()
    ) -> None:
        self.mesh, self.is_left, self.centres = mesh, is_left, np.unique(centres)
        self.of_grid = KDTree(mesh.positions_mm).query(grid_mm)[1]
        self.between = np.setdiff1d(np.arange(len(is_left)), [*self.of_grid, *barred])

    def scatter(self, centres: Array, rng: np.random.Generator, *, symmetric: bool) -> Array:
        """For each patch centre, a random off-grid vertex of the part of the cortex nearest to it.

        Those parts tile the cortex. Sources stay 15 mm apart, and a symmetric pair stays a mirror pair.
        """
        for _ in range(MAX_DRAWS):
            vertices = [rng.choice(self._cell(centre)) for centre in centres]
            if symmetric:
                other = self.between[self.is_left[self.between] != self.is_left[vertices[0]]]
                mirror = self.mesh.positions_mm[vertices[:1]] * [-1, 1, 1]
                vertices[1] = other[self.mesh.distances_mm(mirror)[0, other].argmin()]
            if np.all(pdist(self.mesh.positions_mm[vertices]) >= MIN_SEPARATION_MM):
                return np.array(vertices)
        return self.of_grid[centres]

    def patch(self, vertex: int, sd_mm: float) -> tuple[Array, Array]:
        """The vertices around `vertex` and their shares, a Gaussian of the distance along the cortex."""
        distances = dijkstra(self._edge_lengths, indices=vertex, limit=PATCH_REACH * sd_mm)
        members = np.flatnonzero(np.isfinite(distances))
        shares = np.exp(-((distances[members] / sd_mm) ** 2) / 2)
        return members, shares / shares.sum()

    def _cell(self, centre: int) -> Array:
        """Never empty: the off-grid vertex nearest to the centre always belongs."""
        gaps = self.mesh.distances_mm(self.mesh.positions_mm[self.of_grid[[centre]]])[0, self.between]
        return self.between[(self._owners == centre) | (gaps == gaps.min())]

    @cached_property
    def _owners(self) -> Array:
        # A fourth coordinate keeps each cell in its hemisphere.
        points = np.column_stack([self.mesh.positions_mm, 1e6 * self.is_left])
        return self.centres[KDTree(points[self.of_grid[self.centres]]).query(points[self.between])[1]]

    @cached_property
    def _edge_lengths(self) -> sparse.csr_array:
        start, end = self.mesh.edges
        lengths = np.linalg.norm(self.mesh.positions_mm[start] - self.mesh.positions_mm[end], axis=1)
        return sparse.csr_array((lengths, (start, end)), shape=(len(self.is_left),) * 2)
