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

    patterns: sparse.csc_array  # (vertices, single patches), the q: the left ones, then their mirrors
    fields: Array  # (patches, spatial modes), the L q

    @cached_property
    def power(self) -> Array:
        """The mean square of each field."""
        return np.vecdot(self.fields, self.fields) / self.fields.shape[1]

    @cached_property
    def directions(self) -> Array:
        """The fields at a mean square of 1, unless they are zero."""
        return self.fields / np.sqrt(np.where(self.power > 0, self.power, 1))[:, None]

    @cached_property
    def directions32(self) -> Array:
        """The same in single precision, for ranking them."""
        return self.directions.astype(np.float32)

    def spread(self, amplitudes: Array) -> Array:
        """The sum of q times its row of `amplitudes` (patches, any): (vertices, any)."""
        single = self._by_single_patch(amplitudes)
        used = np.flatnonzero(single.any(axis=1))
        return (
            self.patterns[:, used] @ single[used] if 2 * len(used) < len(single) else self.patterns @ single
        )

    def diagonal(self, variances: Array) -> Array:
        """Of the sum of q q' times its variance."""
        n = self.patterns.shape[1]
        overlaps = self.patterns[:, : len(variances) - n] * self.patterns[:, n // 2 : len(variances) - n // 2]
        return self.patterns.power(2) @ self._by_single_patch(variances) + 2 * overlaps @ variances[n:]

    def gram(self, members: Array) -> Array:
        """The sum of L q q' L' over distinct patches."""
        if len(members) == len(self.fields):
            return self._whole_gram
        fields = self.fields[members]
        return fields.T @ fields

    def _by_single_patch(self, values: Array) -> Array:
        single, pairs = np.split(values, [self.patterns.shape[1]])
        return single + np.concatenate([pairs, pairs]) if len(pairs) else single

    @cached_property
    def _whole_gram(self) -> Array:
        return self.fields.T @ self.fields


def left_hemisphere(mesh: Mesh) -> Array:
    """Which vertices are left: whole surfaces if there are two, as medial ones cross x = 0."""
    from scipy.sparse.csgraph import connected_components

    _, labels = connected_components(_laplacian(mesh), connection="strong")  # needs no transpose
    x = mesh.positions_mm[:, 0]
    is_left = (np.bincount(labels, x) < 0)[labels]
    return is_left if 0.25 < is_left.mean() < 0.75 else x < np.median(x)


def spread_centres(mesh: Mesh, per_hemisphere: int = PER_HEMISPHERE) -> Array:
    """Farthest-point samples of the left hemisphere, each with its mirror vertex: (pairs, 2)."""
    from dipolebench.head.series import farthest_points  # only callers that build patches pay for numba

    if not len(mesh.triangles):
        raise InputError(
            "patch methods (ard_*, gs_*) need a triangulated cortical surface, and this source space "
            "has none; use a surface source space, or a method such as ebb_z"
        )
    is_left = left_hemisphere(mesh)
    left, right = np.flatnonzero(is_left), np.flatnonzero(~is_left)
    points = np.asarray(mesh.positions_mm[left], float)
    chosen = np.full(min(per_hemisphere, len(left)), points[:, 0].argmin())
    farthest_points(np.ascontiguousarray(points.T), np.full(len(left), np.inf), chosen)
    targets, others = points[chosen] * [-1, 1, 1], mesh.positions_mm[right]
    squares = -2 * targets @ others.T
    squares += np.vecdot(others, others)
    return np.column_stack([left[chosen], right[squares.argmin(axis=1)]])


def patch_patterns(mesh: Mesh, centres: Array, smoothness: float = SMOOTHNESS) -> sparse.csc_array:
    """Columns `centres` of K K, with K = exp(s/2 (A - D)) less its negligible entries."""
    from dipolebench.head.series import series_rows

    laplacian = _laplacian(mesh)
    powers = np.arange(1, CONVERGED_TERMS if smoothness > SERIES_LIMIT else SERIES_TERMS)
    coefficients = np.cumprod([1, *(smoothness / 2 / powers)])
    smoother = series_rows(laplacian, coefficients, np.arange(laplacian.shape[0]), NEGLIGIBLE)
    squared = series_rows(smoother, np.array([0.0, 0, 1]), centres.ravel(order="F"), NEGLIGIBLE**2)
    return squared.T  # K is symmetric


def library(patterns: sparse.csc_array, lead_field: Array, *, bilateral: bool) -> Patches:
    """Project the left then right `patterns`; `bilateral` appends the sum of each mirror pair."""
    fields = patterns.T @ lead_field.T
    if bilateral:
        half = len(fields) // 2
        fields = np.vstack([fields, fields[:half] + fields[half:]])
    return Patches(patterns, fields)


def _laplacian(mesh: Mesh) -> sparse.csr_array:
    """A - D. Each row begins with its diagonal."""
    n, (start, end) = len(mesh.positions_mm), mesh.edges
    degrees = np.bincount(start, minlength=n)
    starts, values = np.append(0, np.cumsum(degrees + 1)), np.ones(len(end) + n)
    columns = np.arange(n).repeat(degrees + 1)
    values[starts[:-1]], columns[np.arange(len(end)) + start + 1] = -degrees, end
    return sparse.csr_array((values, columns, starts), (n, n))
