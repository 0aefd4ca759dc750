"""Closed triangulated surfaces: a scalp, a skull, a sphere."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from dipolebench.arrays import Array

OCTAHEDRON = np.vstack([np.eye(3), -np.eye(3)])


@dataclass(frozen=True, eq=False)
class Surface:
    points: Array  # (vertices, 3) in metres
    triangles: Array  # (triangles, 3), anticlockwise from outside

    @cached_property
    def faces(self) -> Array:
        """Each triangle's outward normal times its area."""
        a, b, c = self.points[self.triangles.T]
        return np.cross(b - a, c - a) / 2

    @cached_property
    def vector_areas(self) -> Array:
        """Each vertex's third of the `faces` around it."""
        return self._around_vertices(self.faces) / 3

    @cached_property
    def normals(self) -> Array:
        """As in MNE: the mean direction of the triangles around each vertex."""
        return unit(self._around_vertices(unit(self.faces)))

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points)

    def heights(self, points: Array) -> Array:
        """How far `points` lie above the tangent plane of the nearest vertex; negative inside."""
        nearest = self.tree.query(points)[1]
        return np.vecdot(points - self.points[nearest], self.normals[nearest])

    def along(self, centre: Array, directions: Array) -> Array:
        """The distance from `centre` to the surface in each direction, from the vertices nearest to it."""
        offsets = self.points - centre
        angles, nearest = KDTree(unit(offsets)).query(unit(directions), 4)
        weights = 1 / (angles**2 + 1e-12)
        return np.vecdot(weights, np.linalg.norm(offsets, axis=1)[nearest]) / weights.sum(axis=1)

    def project(self, points: Array) -> tuple[Array, Array]:
        """The nearest place on the surface: the corners (points, 3) of its triangle, and their weights."""
        nearby = KDTree(self.points[self.triangles].mean(axis=1)).query(points, 12)[1]
        corners = self.points[self.triangles[nearby]] - points[:, None, None]
        following = np.roll(corners, -1, axis=2)
        edges = following - corners
        # The nearest point of a triangle is the foot of the perpendicular, or else it lies on an edge.
        inner = np.vecdot(np.cross(following, np.roll(corners, -2, axis=2)), self.faces[nearby][:, :, None])
        share = np.clip(-np.vecdot(corners, edges) / np.vecdot(edges, edges), 0, 1)[..., None]
        on_edges = (1 - share) * np.eye(3) + share * np.roll(np.eye(3), 1, axis=1)
        weights = np.concatenate([(inner / inner.sum(axis=2, keepdims=True))[:, :, None], on_edges], axis=2)
        distances = np.where(weights.min(axis=3) < 0, np.inf, np.linalg.norm(weights @ corners, axis=3))
        triangle, place = np.divmod(distances.reshape(len(points), -1).argmin(axis=1), 4)
        rows = np.arange(len(points))
        return self.triangles[nearby[rows, triangle]], weights[rows, triangle, place]

    def _around_vertices(self, vectors: Array) -> Array:
        corners = self.triangles.ravel()
        return np.column_stack([np.bincount(corners, axis.repeat(3), len(self.points)) for axis in vectors.T])


def unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def sphere(corners: Array, splits: int) -> Surface:
    """The unit sphere, from the solid with these `corners`, whose triangles are split in four each time."""
    points = unit(corners)
    triangles = ConvexHull(points).simplices
    triangles = np.where(np.linalg.det(points[triangles])[:, None] > 0, triangles, triangles[:, ::-1])
    for _ in range(splits):
        ends = np.sort([triangles, np.roll(triangles, -1, axis=1)], axis=0).astype(np.int64)
        edges, middles = np.unique(ends[0] * len(points) + ends[1], return_inverse=True)
        (a, b, c), (ab, bc, ca) = triangles.T, middles.reshape(-1, 3).T + len(points)
        points = np.vstack([points, unit(points[edges // len(points)] + points[edges % len(points)])])
        triangles = np.hstack([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]).T
    return Surface(points, triangles)


def even_sphere(vertices: int) -> Surface:
    """The unit sphere, with any number of vertices on Fibonacci's spiral."""
    steps = np.arange(vertices) + 0.5
    z, angle = 1 - 2 * steps / vertices, np.pi * (1 + np.sqrt(5)) * steps
    return sphere(
        np.column_stack([np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z]), 0
    )


def fit_sphere(points: Array) -> tuple[Array, float]:
    """The centre and radius that fit `points` best, in the algebraic sense."""
    solution = np.linalg.lstsq(
        np.column_stack([2 * points, np.ones(len(points))]), np.vecdot(points, points)
    )[0]
    return solution[:3], float(np.sqrt(solution[3] + solution[:3] @ solution[:3]))


def is_rigid(matrix: Array) -> bool:
    """Whether a 4 x 4 transform only turns and shifts."""
    rotation = matrix[:3, :3]
    turns = np.isfinite(matrix).all() and np.allclose(rotation @ rotation.T, np.eye(3), atol=0.01)
    return bool(turns and np.linalg.det(rotation) > 0)
