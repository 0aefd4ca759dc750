"""The library of smooth cortical patches that ARD and GS choose from (the paper's section 6.3)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head.mesh import Mesh

PER_HEMISPHERE = 256
SMOOTHNESS = 0.6
SERIES_TERMS = 8
# Above this smoothness the truncated series oscillates, so it is summed until it is the exponential.
SERIES_LIMIT = 0.6
CONVERGED_TERMS = 64
NEGLIGIBLE = np.exp(-8)


@dataclass(frozen=True, eq=False)
class Patches:
    """Components q q' of a source covariance: the single patches, then any sums of mirror pairs."""

    patterns: sparse.csc_array  # (vertices, patches), the q
    fields: Array  # (patches, spatial modes), the L q

    @cached_property
    def gram(self) -> Array:
        """The sum of L q q' L' over all patches."""
        return self.fields.T @ self.fields


def left_hemisphere(mesh: Mesh) -> Array:
    """Which vertices are left: whole surfaces if there are two, as medial ones cross x = 0."""
    from scipy.sparse.csgraph import connected_components

    _, labels = connected_components(_adjacency(mesh), directed=False)
    x = mesh.positions_mm[:, 0]
    is_left = (np.bincount(labels, x) < 0)[labels]
    return is_left if 0.25 < is_left.mean() < 0.75 else x < np.median(x)


def spread_centres(mesh: Mesh, per_hemisphere: int = PER_HEMISPHERE) -> Array:
    """Farthest-point samples of the left hemisphere, each with its mirror vertex: (pairs, 2)."""
    if not len(mesh.triangles):
        raise InputError(
            "patch methods (ard_*, gs_*) need a triangulated cortical surface, and this source space "
            "has none; use a surface source space, or a method such as ebb_z"
        )
    is_left = left_hemisphere(mesh)
    left, right = np.flatnonzero(is_left), np.flatnonzero(~is_left)
    side = Mesh(mesh.positions_mm[left], mesh.triangles[:0])
    chosen = [int(side.positions_mm[:, 0].argmin())]
    gaps = np.full(len(left), np.inf)
    while len(chosen) < min(per_hemisphere, len(left)):
        gaps = np.minimum(gaps, side.distances_mm(side.positions_mm[chosen[-1:]])[0])
        chosen.append(int(gaps.argmax()))
    other = Mesh(mesh.positions_mm[right], mesh.triangles[:0])
    mirrors = [other.distances_mm(side.positions_mm[[c]] * [-1, 1, 1]).argmin() for c in chosen]
    return np.column_stack([left[chosen], right[mirrors]])


def patch_patterns(mesh: Mesh, centres: Array, smoothness: float = SMOOTHNESS) -> sparse.csc_array:
    """Columns `centres` of K K, with K = exp(s/2 (A - D)) less its negligible entries."""
    adjacency = _adjacency(mesh)
    generator = (adjacency - sparse.diags_array(adjacency.sum(axis=0))).tocsr() * (smoothness / 2)
    kernel = term = sparse.eye_array(len(mesh.positions_mm), format="csr")
    for i in range(1, SERIES_TERMS if smoothness <= SERIES_LIMIT else CONVERGED_TERMS):
        term = term @ generator / i
        if i >= SERIES_TERMS:  # keeps the long series sparse
            term.data[np.abs(term.data) < 1e-12] = 0
            term.eliminate_zeros()
        kernel = kernel + term
    kernel.data[kernel.data < NEGLIGIBLE] = 0
    kernel.eliminate_zeros()
    return sparse.csc_array(kernel @ kernel[:, centres.ravel(order="F")])


def library(patterns: sparse.csc_array, lead_field: Array, *, bilateral: bool) -> Patches:
    """Project the left then right `patterns`; `bilateral` appends the sum of each mirror pair."""
    fields = patterns.T @ lead_field.T
    if bilateral:
        half = len(fields) // 2
        patterns = sparse.hstack([patterns, patterns[:, :half] + patterns[:, half:]], format="csc")
        fields = np.vstack([fields, fields[:half] + fields[half:]])
    return Patches(patterns, fields)


def _adjacency(mesh: Mesh) -> sparse.csr_array:
    n = len(mesh.positions_mm)
    return sparse.csr_array((np.ones(mesh.edges.shape[1]), tuple(mesh.edges)), shape=(n, n))
