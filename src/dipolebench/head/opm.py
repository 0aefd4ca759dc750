"""An array of optically pumped magnetometers, spread evenly over the template's scalp."""

import mne
import numpy as np
from mne.io.constants import FIFF
from scipy.spatial.transform import Rotation

from dipolebench.head import template
from dipolebench.head.placement import Placement
from dipolebench.head.surfaces import fit_sphere, unit

# A cap of this half-angle, tilted backwards, reaches the forehead, the top of the ears and the inion.
CAP_DEGREES, TILT_DEGREES = 105, 15


def opm_array(count: int, offset_mm: float) -> mne.Info:
    """Each sensor measures along the scalp's normal, with the centre of its cell `offset_mm` above it."""
    steps = np.arange(count) + 0.5
    heights, turns = 1 - steps / count * (1 - np.cos(np.radians(CAP_DEGREES))), steps * np.pi * (3 - 5**0.5)
    spiral = np.column_stack([*np.sqrt(1 - heights**2) * [np.cos(turns), np.sin(turns)], heights])
    rays = Rotation.from_euler("x", TILT_DEGREES, degrees=True).apply(spiral)
    scalp, centre = (
        Placement().surface(template.scalp()),
        fit_sphere(Placement()(template.inner_skull().points))[0],
    )
    feet = centre + scalp.along(centre, rays)[:, None] * rays
    corners, shares = scalp.project(feet)
    normals = unit(np.einsum("pc,pcx->px", shares, scalp.normals[corners]))
    across = unit(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)]))
    places = np.hstack([feet + offset_mm / 1000 * normals, across, np.cross(normals, across), normals])
    info = mne.create_info([f"OPM{i + 1:03}" for i in range(count)], 1000.0, "mag")
    for channel, place in zip(info["chs"], places, strict=True):
        channel.update(loc=place, coil_type=FIFF.FIFFV_COIL_QUSPIN_ZFOPM_MAG2)
    return info
