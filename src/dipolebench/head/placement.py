"""Put the template where the subject's head is."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from mne.transforms import apply_trans
from scipy.spatial.transform import Rotation

from dipolebench.arrays import Array
from dipolebench.head import template
from dipolebench.head.surfaces import Surface, fit_sphere, unit

# From a newborn to the largest adult, as a share of the template's size.
PLAUSIBLE_SCALE = (0.5, 1.4)
# The fit weighs each kind of point by how far it usually lies from its place on the template (m, along an
# axis). Neighbours err alike, so a kind counts as no more than a few independent points.
SHAPE_SD, SHAPE_COUNT = 0.003, 30
FIDUCIAL_SD = 0.010
NAMED_SD, NAMED_COUNT = 0.010, 4
# How much heads differ in their proportions and in size (logarithms), and in their tilt (radians).
PROPORTION_SD, SIZE_SD, TILT_SD = 0.03, 0.3, 0.2
STEPS = 25


@dataclass(frozen=True, eq=False)
class Placement:
    """A template point p lies at mri_to_head @ (scale * p) in head coordinates."""

    mri_to_head: Array = field(default_factory=template.mri_to_head)  # rigid
    scale: Array = field(default_factory=lambda: np.ones(3))  # along the template's axes

    def __call__(self, points: Array) -> Array:
        return apply_trans(self.mri_to_head, self.scale * points)

    def inverse(self, points: Array) -> Array:
        return (points - self.mri_to_head[:3, 3]) @ self.mri_to_head[:3, :3] / self.scale

    def normals(self, normals: Array) -> Array:
        return unit(normals / self.scale) @ self.mri_to_head[:3, :3].T

    def surface(self, surface: Surface) -> Surface:
        return Surface(self(surface.points), surface.triangles)

    @property
    def size(self) -> float:
        return float(np.prod(self.scale) ** (1 / 3))

    def resized(self, factor: float | Array) -> "Placement":
        """Scaled about the origin of head coordinates, which lies between the ears."""
        matrix = self.mri_to_head.copy()
        matrix[:3, 3] = matrix[:3, :3] @ (factor * (matrix[:3, 3] @ matrix[:3, :3]))
        return Placement(matrix, factor * self.scale)

    def turned(self, rotation: Array) -> "Placement":
        """Turned about the template's origin and axes."""
        return _placed(self.mri_to_head[:3, :3] @ rotation, self.mri_to_head[:3, 3], self.scale)

    def departure(self, other: "Placement") -> tuple[float, float]:
        """The angle in degrees between two placements, and the distance between their brains' centres."""
        turn = Rotation.from_matrix(self.mri_to_head[:3, :3] @ other.mri_to_head[:3, :3].T)
        centre = template.inner_skull().points.mean(axis=0)
        return float(np.degrees(turn.magnitude())), float(np.linalg.norm(self(centre) - other(centre)))


class Landmarks(NamedTuple):
    """Points that are known both on the template and on the head."""

    on_template: Array
    on_head: Array
    sd: float
    worth: float  # as many independent points


def from_fiducials(fiducials: Array) -> Landmarks:
    return Landmarks(template.fiducials(), fiducials, FIDUCIAL_SD, 3)


def similarity(on_template: Array, on_head: Array) -> Placement:
    """The turn, shift and one scale factor that bring the first points nearest to the second."""
    source, target = on_template - on_template.mean(axis=0), on_head - on_head.mean(axis=0)
    left, _, right = np.linalg.svd(target.T @ source)
    rotation = left * [1, 1, np.linalg.det(left @ right)] @ right
    scale = float(np.linalg.norm(target) / np.linalg.norm(source))
    return _placed(rotation, on_head.mean(axis=0) - scale * rotation @ on_template.mean(axis=0), scale)


def on_sphere(own: Array, centre: Array, radius: float, turn: Placement) -> Placement:
    """Turned as `turn` is, and with the sphere through the template's points `own` on the given sphere."""
    own_centre, own_radius = fit_sphere(own)
    rotation, scale = turn.mri_to_head[:3, :3], radius / own_radius
    return _placed(rotation, centre - scale * rotation @ own_centre, scale)


def fit(
    start: Placement, surface: Surface, shape: Array, *landmarks: Landmarks, tilt_sd: float = TILT_SD
) -> Placement:
    """Turn, shift and stretch the template until the points `shape` lie on its `surface`.

    This is Gauss-Newton on the distances to the nearest tangent planes. A point loses its weight once it is
    several standard deviations off; that limit starts wide and narrows.
    """
    placement, turned = start, np.zeros(3)
    prior = np.zeros((9, 9))
    prior[:3, :3] = np.eye(3) / tilt_sd**2
    prior[3:6, 3:6] = np.eye(3)  # only so that no shift is left undetermined
    prior[6:, 6:] = (np.eye(3) - 1 / 3) / PROPORTION_SD**2 + 1 / (3 * SIZE_SD) ** 2
    for step in range(STEPS):
        limit = 3 + 12 * 0.7**step
        rows, misses, weights = [], [], []
        if len(shape):
            nearest = surface.tree.query(placement.inverse(shape))[1]
            own, normals = surface.points[nearest], placement.normals(surface.normals[nearest])
            rows.append(np.einsum("px,pxk->pk", normals, _derivatives(placement, own)))
            misses.append(np.vecdot(shape - placement(own), normals))
            weights.append(_weights(misses[-1], SHAPE_SD, SHAPE_COUNT, limit))
        for own, measured, sd, count in landmarks:
            offsets = measured - placement(own)
            rows.append(_derivatives(placement, own).reshape(-1, 9))
            misses.append(offsets.ravel())
            weights.append(_weights(np.linalg.norm(offsets, axis=1), sd, count, 1.5 * limit).repeat(3))
        weighted = np.concatenate(weights) * np.vstack(rows).T
        moved = np.concatenate([turned, np.zeros(3), np.log(placement.scale / start.scale)])
        change = np.linalg.solve(
            weighted @ np.vstack(rows) + prior, weighted @ np.concatenate(misses) - prior @ moved
        )
        turned += change[:3]
        rotation = Rotation.from_rotvec(change[:3]).as_matrix() @ placement.mri_to_head[:3, :3]
        shift = placement.mri_to_head[:3, 3] + change[3:6]
        placement = _placed(rotation, shift, placement.scale * np.exp(change[6:]))
    return placement


def _weights(misses: Array, sd: float, count: float, limit: float) -> Array:
    return min(1, count / len(misses)) / sd**2 / (1 + (misses / (limit * sd)) ** 2) ** 2


def _derivatives(placement: Placement, own: Array) -> Array:
    """Of the placed points by a small turn, a shift and the logarithms of the scale: (points, 3, 9)."""
    stretch = placement.mri_to_head[:3, :3] * (placement.scale * own)[:, None]
    turn = np.cross(stretch.sum(axis=2)[:, None], np.eye(3))
    return np.concatenate([turn, np.broadcast_to(np.eye(3), turn.shape), stretch], axis=2)


def _placed(rotation: Array, shift: Array, scale: float | Array) -> Placement:
    return Placement(np.vstack([np.column_stack([rotation, shift]), [0, 0, 0, 1]]), scale * np.ones(3))
