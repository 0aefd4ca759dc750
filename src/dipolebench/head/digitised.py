"""The fiducials and the head shape of a recording."""

from dataclasses import dataclass
from typing import Any

import mne
import numpy as np
from mne.io.constants import FIFF
from scipy.spatial.transform import Rotation

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head import template
from dipolebench.head.placement import PLAUSIBLE_SCALE, Landmarks, Placement, fit, from_fiducials, similarity

NO_POINTS = np.zeros((0, 3))
# Fewer points say too little about the shape of a head; more add nothing.
SHAPE_POINTS = (16, 1000)
# The size of a head, in a unit's multiples of the template, is nearer to this than ten times more or less.
MIDDLING_SIZE = 0.85
# On a scalp, half of the points lie closer to the fitted template than this.
MISFIT_M = 0.010
# A frame that leaves the head turned by more degrees than this is not the documented one.
TURNED = 35
# The 23 other ways to lay the axes. In the true ones, sensors fit the scalp about twice as well as in any.
OTHER_AXES = [turn.as_matrix() for turn in Rotation.create_group("O") if turn.magnitude() > 0]
CLEARLY_NEARER = 0.7


@dataclass(frozen=True, eq=False)
class Digitised:
    """In metres, in the frame that the recording calls head coordinates."""

    fiducials: Array | None  # the left preauricular point, the nasion and the right preauricular point
    shape: Array

    @property
    def landmarks(self) -> list[Landmarks]:
        return [] if self.fiducials is None else [from_fiducials(self.fiducials)]

    @property
    def start(self) -> Placement:
        """Where the fiducials put the template or, without any, where the documented axes do."""
        return Placement() if self.fiducials is None else similarity(template.fiducials(), self.fiducials)

    @property
    def rivals(self) -> list[Placement]:
        """How the head would lie if the fiducials had other axes than the points, or had changed places."""
        if self.fiducials is None:
            return []
        turned = [self.start.turned(turn) for turn in OTHER_AXES if turn[2, 2] > 0.5]
        return turned + [similarity(template.fiducials(), np.roll(self.fiducials, i, axis=0)) for i in (1, 2)]

    @property
    def has_shape(self) -> bool:
        return len(self.shape) >= SHAPE_POINTS[0]

    def placement(self) -> Placement:
        """The template, fitted to as many points as there are."""
        if self.fiducials is None and not self.has_shape:
            return Placement()
        shape = self.shape if self.has_shape else NO_POINTS
        placement = fit(self.start, template.scalp(), shape, *self.landmarks)
        if problem := misfit(placement, shape):
            raise InputError(
                f"the digitised fiducials and head shape fit no head: {problem}. Check that the nasion and "
                "the left and right ear are not swapped, or drop the points with info['dig'].clear()"
            )
        return placement


def read_digitised(info: mne.Info, electrodes: Array) -> Digitised:
    """The points in head coordinates. Without `electrodes`, digitised ones count as head shape."""
    points = [
        point
        for point in info["dig"] or []
        if point["coord_frame"] == FIFF.FIFFV_COORD_HEAD
        and np.isfinite(point["r"]).all()
        and point["r"].any()
    ]
    cardinal = {p["ident"]: p["r"] for p in points if p["kind"] == FIFF.FIFFV_POINT_CARDINAL}
    order = (FIFF.FIFFV_POINT_LPA, FIFF.FIFFV_POINT_NASION, FIFF.FIFFV_POINT_RPA)
    fiducials = np.array([cardinal[i] for i in order], float) if set(order) <= set(cardinal) else None
    if fiducials is not None and not _measured(fiducials, points):
        fiducials = None
    if fiducials is not None:
        fiducials *= to_metres(similarity(template.fiducials(), fiducials).size)
    kinds = (FIFF.FIFFV_POINT_EXTRA,) if len(electrodes) else (FIFF.FIFFV_POINT_EXTRA, FIFF.FIFFV_POINT_EEG)
    shape = np.array([point["r"] for point in points if point["kind"] in kinds], float).reshape(-1, 3)
    shape = shape[:: len(shape) // SHAPE_POINTS[1] + 1]
    return Digitised(fiducials, shape * to_metres(size_about_origin(shape)) if len(shape) else shape)


def to_metres(size: float) -> float:
    """The power of ten that makes a head of something `size` times as large as the template."""
    return float(10 ** -np.round(np.log10(size / MIDDLING_SIZE)))


def size_about_origin(points: Array) -> float:
    """Roughly, for points on a scalp whose origin lies in the head."""
    return float(np.median(np.linalg.norm(points, axis=1)) / 0.11)


def misfit(placement: Placement, points: Array) -> str | None:
    """Why `points` are not on the scalp of a head that is placed so, if they are not."""
    if not PLAUSIBLE_SCALE[0] < placement.size < PLAUSIBLE_SCALE[1]:
        return f"in m, cm or mm, it would be {placement.size:.2f} times the size of an adult's"
    if not len(points):
        return None
    gap = np.median(np.abs(placement.surface(template.scalp()).heights(points)))
    if gap > MISFIT_M * placement.size:
        return f"half of the points are over {1000 * gap:.0f} mm from any scalp"
    if np.quantile(Placement()(placement.inverse(points))[:, 2], 0.75) < 0:
        return "most points lie below the ears"
    return None


def _measured(fiducials: Array, points: list[dict[str, Any]]) -> bool:
    """MNE makes up missing fiducials: on the axes, as far out as the digitised points are on average."""
    distance, usual = np.linalg.norm(fiducials[0]), np.mean([np.linalg.norm(point["r"]) for point in points])
    made_up = (
        np.allclose(fiducials / distance, [[-1, 0, 0], [0, 1, 0], [1, 0, 0]], atol=1e-4)
        and distance > 0.9 * usual
    )
    area = np.linalg.norm(np.cross(fiducials[0] - fiducials[1], fiducials[2] - fiducials[1]))
    return bool(area > 0.1 * np.ptp(fiducials, axis=0).max() ** 2 and not made_up)
