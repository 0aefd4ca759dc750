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
CONVERGED_TERMS = 56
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
    points = mesh.positions_mm[left]
    squares, gaps = np.vecdot(points, points), np.full(len(left), np.inf)
    chosen = [int(points[:, 0].argmin())]
    for _ in range(min(per_hemisphere, len(left)) - 1):
        np.minimum(gaps, squares + squares[chosen[-1]] - points @ (2 * points[chosen[-1]]), out=gaps)
        chosen.append(int(gaps.argmax()))
    targets, others = points[chosen] * [-1, 1, 1], mesh.positions_mm[right]
    mirrors = (np.vecdot(others, others) - 2 * targets @ others.T).argmin(axis=1)
    return np.column_stack([left[chosen], right[mirrors]])


def patch_patterns(mesh: Mesh, centres: Array, smoothness: float = SMOOTHNESS) -> sparse.csc_array:
    """Columns `centres` of K K, with K = exp(s/2 (A - D)) less its negligible entries."""
    adjacency = _adjacency(mesh)
    generator = (adjacency - sparse.diags_array(adjacency.sum(axis=0))).tocsr() * (smoothness / 2)
    kernel = identity = sparse.eye_array(len(mesh.positions_mm), format="csr")
    long = smoothness > SERIES_LIMIT
    for i in range((CONVERGED_TERMS if long else SERIES_TERMS) - 1, 0, -1):  # Horner's scheme
        kernel = (generator / i) @ kernel
        if long:  # keeps it sparse
            kernel.data[np.abs(kernel.data) < 1e-13] = 0
        kernel = kernel + identity
    kernel.data[kernel.data < NEGLIGIBLE] = 0
    kernel.eliminate_zeros()
    return sparse.csc_array((kernel[centres.ravel(order="F")] @ kernel).T)  # K is symmetric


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
