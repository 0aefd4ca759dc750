"""The source locations and which of them touch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dipolebench.arrays import Array


@dataclass(frozen=True, eq=False)
class Mesh:
    """Where each column of a lead field lies. The plane x = 0 separates the hemispheres."""

    positions_mm: Array  # (vertices, 3)
    triangles: Array  # (triangles, 3); none in a volume

    @cached_property
    def edges(self) -> Array:
        """Each edge in both directions, sorted: (2, edges)."""
        n = len(self.positions_mm)
        start = self.triangles.astype(np.int64).ravel()
        end = np.roll(self.triangles, 1, axis=1).astype(np.int64).ravel()
        codes = np.sort(np.concatenate([start * n + end, end * n + start]))
        return np.array(np.divmod(codes[np.diff(codes, prepend=-1) > 0], n))

    @cached_property
    def neighbours(self) -> Array:
        """Each vertex's neighbours, padded with the vertex itself: (largest degree, vertices)."""
        start, end = self.edges
        slot = np.arange(len(start)) - np.searchsorted(start, start)
        table = np.tile(np.arange(len(self.positions_mm)), (slot.max(initial=0) + 1, 1))
        table[slot, start] = end
        return table

    def distances_mm(self, points_mm: Array) -> Array:
        """Euclidean distances: (points, vertices)."""
        offsets = self._coordinates - points_mm[:, :, None]
        return np.sqrt(np.einsum("pcv,pcv->pv", offsets, offsets))

    @cached_property
    def _coordinates(self) -> Array:
        return np.ascontiguousarray(self.positions_mm.T)
