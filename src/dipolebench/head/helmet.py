"""Where the head is among the MEG sensors."""

import mne
import numpy as np
from mne.io.constants import FIFF
from mne.transforms import apply_trans, translation
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head import template
from dipolebench.head.channels import is_measured, listed
from dipolebench.head.digitised import CLEARLY_NEARER, OTHER_AXES
from dipolebench.head.placement import Placement
from dipolebench.head.surfaces import Surface, fit_sphere, is_rigid

# A fitted scalp errs, so a tenth of on-scalp sensors may seem this far under it, and one the second value.
BURIED_M = (0.004, 0.015)
# Even an infant in an adult's helmet is nearer than this to the nearest sensor, to half of them and to all.
FAR_M = (0.06, 0.09, 0.16)
# No head is turned further in a helmet, in degrees. Sensors within ON_SCALP_M are worn, and have any axes.
MAX_TURN, ON_SCALP_M = 60, 0.015
# Around a head that is in its place, the gaps to most sensors differ by less.
UNEVEN_M = 0.025
# In no wrong axes do the gaps between worn sensors and the scalp have a smaller standard deviation.
EVEN_M = 0.003
# Where the size of a head was not measured, it shrinks in such steps until the sensors are clear of it.
SHRINKING = 0.02
SMALLEST = {"measured": 0.84, "seated": 0.5}


def place_helmet(
    names: list[str],
    sensors: Array,
    known: mne.Transform | None,
    placement: Placement,
    scalp: Surface | None,
    *,
    sized: bool,
) -> tuple[Array, Placement]:
    """The device-to-head matrix and the template, which shrinks to fit unless it is `sized` by a head shape.

    `scalp` is the subject's own, if there is one.
    """
    measured = is_measured(known)
    frames = (FIFF.FIFFV_COORD_DEVICE, FIFF.FIFFV_COORD_HEAD)
    if known and measured and not ((known["from"], known["to"]) == frames and is_rigid(known["trans"])):
        raise _impossible("it is no rotation and shift from device to head coordinates")
    smallest = 1 if sized else SMALLEST["measured" if measured else "seated"]
    problem = None
    for factor in np.linspace(1, smallest, round((1 - smallest) / SHRINKING) + 1):
        smaller = placement if factor == 1 else placement.resized(factor)
        surface = scalp or smaller.surface(template.scalp())
        matrix = known["trans"] if known else np.eye(4)
        # With the identity, worn sensors may well be in head coordinates already.
        if not (measured or (known and _evenly_outside(surface.heights(sensors)))):
            matrix = seat(sensors, smaller)
        points = apply_trans(matrix, sensors)
        problem = _not_around(names, points, surface, matrix, smaller)
        if not problem and (factor == smallest or surface.heights(points).min() > 0):
            return matrix, smaller
    if measured:
        raise _impossible(f"{problem}")
    raise InputError(
        "the recording has no head position (dev_head_t), and no head fits among its MEG sensors: "
        f"{problem}. Read it with its marker or coil files, or set info['dev_head_t']"
    )


def seat(sensors: Array, placement: Placement) -> Array:
    """The shift that makes the gaps between the sensors and the template's scalp most even."""
    scalp = placement.surface(template.scalp())
    normals = placement.normals(template.boundary("head")["nn"])

    def unevenness(shift: Array) -> Array:
        gaps, nearest = scalp.tree.query(sensors + shift)
        gaps = np.copysign(gaps, np.vecdot(sensors + shift - scalp.points[nearest], normals[nearest]))
        return gaps - gaps.mean()

    start = fit_sphere(scalp.points[scalp.points[:, 2] > 0])[0] - fit_sphere(sensors)[0]
    return translation(*least_squares(unevenness, start).x)


def check_axes(sensors: Array, placement: Placement) -> None:
    """Worn sensors have no helmet that fixes their axes, and seating only shifts them."""
    scalp = placement.surface(template.scalp())

    def unevenness(points: Array) -> float:
        return float(scalp.heights(apply_trans(seat(points, placement), points)).std())

    own = unevenness(sensors)
    if own > EVEN_M and any(unevenness(sensors @ turn) < CLEARLY_NEARER * own for turn in OTHER_AXES):
        raise InputError(
            "the OPM sensors have no head position (dev_head_t), and fit a head far better in other axes; "
            "set info['dev_head_t'] so that x points to the right ear, y to the nose and z up"
        )


def _evenly_outside(heights: Array) -> bool:
    low, high = np.quantile(heights, [0.1, 0.9])
    return bool(low > -BURIED_M[0] and heights.min() > -BURIED_M[1] and high - low < UNEVEN_M)


def _not_around(
    names: list[str], sensors: Array, scalp: Surface, matrix: Array, placement: Placement
) -> str | None:
    """Why `sensors` do not sit around the `scalp` as a head's sensors do, if they do not."""
    heights, distances = scalp.heights(sensors), scalp.tree.query(sensors)[0]
    if np.quantile(heights, 0.1) < -BURIED_M[0] or heights.min() < -BURIED_M[1]:
        inside = np.array(names)[heights < -BURIED_M[0]]
        return f"sensors lie up to {-1000 * heights.min():.0f} mm inside the head ({listed(inside, 5)})"
    if distances.min() > FAR_M[0] or np.median(distances) > FAR_M[1]:
        return f"half of the sensors are over {1000 * np.median(distances):.0f} mm from the scalp"
    if distances.max() > FAR_M[2]:
        return f"{listed(np.array(names)[distances > FAR_M[2]])} would be far from the head; mark them bad"
    if np.quantile(Placement()(placement.inverse(sensors))[:, 2], 0.75) < 0:
        return "most sensors lie below the ears"
    upright = template.mri_to_head()[:3, :3] @ placement.mri_to_head[:3, :3].T @ matrix[:3, :3]
    turn = np.degrees(Rotation.from_matrix(upright).magnitude())
    if turn > MAX_TURN and np.median(heights) > ON_SCALP_M:
        return f"the head would be turned by {turn:.0f} degrees in the helmet"
    return None


def _impossible(problem: str) -> InputError:
    return InputError(
        f"the head position (dev_head_t) is impossible: {problem}. Check the fiducials and the head coils, "
        "or set info['dev_head_t'] = None to have the head seated in the helmet"
    )
