"""Caps and MEG arrays whose true place on the template is known."""

import warnings

import mne
import numpy as np
from mne.io.constants import FIFF

from dipolebench.head import template
from dipolebench.head.placement import Placement

NAMES = mne.channels.make_standard_montage("biosemi64").ch_names
UPRIGHT = Placement()
CAP = UPRIGHT(np.array([template.electrodes()[name.lower()] for name in NAMES]))
FIDUCIALS = UPRIGHT(template.fiducials())
NUMBERS = [f"E{i}" for i in range(len(NAMES))]


def cap_info(points=CAP, names=NAMES, fiducials=None, shape=None, frame="head"):
    marks = {} if fiducials is None else dict(zip(("lpa", "nasion", "rpa"), fiducials, strict=True))
    positions = dict(zip(names, points, strict=True))
    montage = mne.channels.make_dig_montage(positions, **marks, hsp=shape, coord_frame=frame)
    with warnings.catch_warnings(action="ignore"):
        return mne.create_info(list(names), 100.0, "eeg").set_montage(montage)


def positions(info):
    return np.array([channel["loc"][:3] for channel in info["chs"]])


def helmet_info(system="neuromag", shift=(0, 0, 0.05)):
    info = mne.channels.read_meg_canonical_info(system)
    info["dev_head_t"] = mne.Transform("meg", "head", mne.transforms.translation(*shift))
    return info


def opm_info(size=1.0):
    """Sensors 6 mm above the scalp of a head of that size, in head coordinates."""
    scalp = UPRIGHT.resized(size).surface(template.scalp())
    chosen = np.flatnonzero(scalp.points[:, 2] > 0.02 * size)[::15]
    info = mne.create_info(len(chosen), 100.0, "mag")
    info["dev_head_t"] = mne.Transform("meg", "head")
    for channel, point, normal in zip(info["chs"], scalp.points[chosen], scalp.normals[chosen], strict=True):
        channel["loc"][:] = [*point + 0.006 * normal, *np.linalg.svd([normal])[2][1:].ravel(), *normal]
        channel["coil_type"] = FIFF.FIFFV_COIL_QUSPIN_ZFOPM_MAG2
    return info
