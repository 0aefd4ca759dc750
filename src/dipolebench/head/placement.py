"""Put the template where the subject's head is."""

from dataclasses import dataclass

import mne
import numpy as np
from mne.io.constants import FIFF
from mne.transforms import apply_trans, translation
from scipy.optimize import least_squares
from scipy.spatial import KDTree

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head import template

# From a newborn to the largest adult, as a share of the template's size.
PLAUSIBLE_SCALE = (0.5, 1.4)
# Digitised points further from the scalp after a first fit are slips of the pen.
OUTLIER_M = 0.015
# A sensor this far under the template's scalp shows that the head's position was never measured.
BURIED_M = 0.02


@dataclass(frozen=True, eq=False)
class Placement:
    """A template point p lies at mri_to_head @ (scale p) in head coordinates."""

    mri_to_head: Array
    scale: float = 1.0

    def __call__(self, points: Array) -> Array:
        return apply_trans(self.mri_to_head, self.scale * points)


def fit_sphere(points: Array) -> tuple[Array, float]:
    """The centre and radius that fit `points` best, in the algebraic sense."""
    solution = np.linalg.lstsq(
        np.column_stack([2 * points, np.ones(len(points))]), np.vecdot(points, points)
    )[0]
    return solution[:3], float(np.sqrt(solution[3] + solution[:3] @ solution[:3]))


def above_face(points: Array) -> Array:
    """Points in head coordinates without the face and neck, whose shape says little about the brain."""
    return points[points[:, 2] > 0]


def fit_template(info: mne.Info) -> Placement:
    """Move and scale the template to the digitised points, as far as there are any."""
    points = [point for point in info["dig"] or [] if point["coord_frame"] == FIFF.FIFFV_COORD_HEAD]
    fiducials = {point["ident"] for point in points if point["kind"] == FIFF.FIFFV_POINT_CARDINAL}
    n_shape = sum(point["kind"] in (FIFF.FIFFV_POINT_EXTRA, FIFF.FIFFV_POINT_EEG) for point in points)
    if len(fiducials) < 3:
        return Placement(template.mri_to_head())
    with template.subjects_dir() as folder:
        fit = mne.coreg.Coregistration(info, template.SUBJECT, folder, fiducials="auto")
        fit.set_scale_mode("uniform").fit_fiducials(nasion_weight=1)
        if n_shape >= 16 and PLAUSIBLE_SCALE[0] < fit.scale[0] < PLAUSIBLE_SCALE[1]:
            # Coil positions may be fiducials in all but name, or be missing.
            weights = {"nasion_weight": 1, "hpi_weight": 0}
            fit.fit_icp(n_iterations=10, **weights).omit_head_shape_points(OUTLIER_M).fit_icp(**weights)
    if not PLAUSIBLE_SCALE[0] < fit.scale[0] < PLAUSIBLE_SCALE[1]:
        raise InputError(
            f"the digitised head is {fit.scale[0]:.3g} times the size of an adult's; "
            "check that its points are in metres"
        )
    return Placement(np.linalg.inv(fit.trans["trans"]), float(fit.scale[0]))


def scalp_gaps(sensors: Array, placement: Placement) -> Array:
    """How far each sensor (head coordinates) is from the template's scalp; negative inside."""
    scalp = template.boundary("head")
    points, normals = placement(scalp["rr"]), scalp["nn"] @ placement.mri_to_head[:3, :3].T
    gaps, nearest = KDTree(points).query(sensors)
    return np.copysign(gaps, np.vecdot(sensors - points[nearest], normals[nearest]))


def device_to_head(info: mne.Info, placement: Placement) -> mne.Transform:
    """The measured head position or, without one, the shift that makes the gaps to the scalp most even."""
    sensors = np.array([info["chs"][i]["loc"][:3] for i in mne.pick_types(info, meg=True, ref_meg=False)])
    known = info["dev_head_t"]
    if known is not None and (
        not np.allclose(known["trans"], np.eye(4)) or scalp_gaps(sensors, placement).min() > -BURIED_M
    ):
        return known

    def unevenness(shift: Array) -> Array:
        gaps = scalp_gaps(sensors + shift, placement)
        return gaps - gaps.mean()

    start = fit_sphere(above_face(placement(template.boundary("head")["rr"])))[0] - fit_sphere(sensors)[0]
    return mne.Transform("meg", "head", translation(*least_squares(unevenness, start).x))
