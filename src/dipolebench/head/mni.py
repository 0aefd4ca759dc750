"""From head coordinates to MNI coordinates."""

from pathlib import Path

import mne
import nibabel
import numpy as np
from mne.io.constants import FIFF
from mne.transforms import apply_trans

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.files import read_with
from dipolebench.head import template


def to_mni_mm(points_m: Array, forward: mne.Forward, subjects_dir: str | Path | None = None) -> Array:
    """MNI305 coordinates (..., 3) of points in the head coordinates of `forward`.

    They are exact on the template, however it was scaled. A subject's own anatomy needs its FreeSurfer
    `subjects_dir`, and gives NaN without it.
    """
    points = apply_trans(mne.transforms.invert_transform(forward["mri_head_t"]), np.asarray(points_m, float))
    subject = forward["src"][0].get("subject_his_id")
    if subject == template.SUBJECT:
        return 1000 * points / _template_scale(forward)
    if subjects_dir is None:
        return np.full(points.shape, np.nan)
    return apply_trans(_talairach(Path(subjects_dir).expanduser(), subject), 1000 * points)


def _template_scale(forward: mne.Forward) -> Array:
    """Along each MRI axis. The source space holds the whole scaled surface, so a saved file tells it too."""
    space = forward["src"][0]
    if space["type"] != "surf" or space["np"] != template.VERTICES:  # FreeSurfer's own fsaverage
        return np.ones(3)
    white = template.surface("white", "lh" if space["id"] == FIFF.FIFFV_MNE_SURF_LEFT_HEMI else "rh")[0]
    scaled = space["rr"]
    if space["coord_frame"] == FIFF.FIFFV_COORD_HEAD:
        scaled = apply_trans(mne.transforms.invert_transform(forward["mri_head_t"]), scaled)
    return 1000 * np.sum(scaled * white, axis=0) / np.sum(white**2, axis=0)


def _talairach(subjects_dir: Path, subject: str | None) -> Array:
    """From surface RAS to MNI, in mm. Unlike mne.read_talxfm, it does not need the T1 image itself."""
    if not subject:
        raise InputError(
            "the forward model does not name its subject; set forward['src'][0]['subject_his_id'] to the "
            f"name of its folder in {subjects_dir}"
        )
    folder = subjects_dir / subject / "mri"
    # These volumes share FreeSurfer's conformed grid, whose centre is the origin of surface RAS.
    names = ("orig", "T1", "brain", "aseg", "aparc+aseg")
    volume = next((path for name in names if (path := folder / f"{name}.mgz").is_file()), None)
    if volume is None:
        raise InputError(
            f"{folder} has no T1.mgz; `subjects_dir` must be the folder that holds FreeSurfer's {subject!r}"
        )
    header = read_with(nibabel.MGHImage.from_filename, volume, "an MRI").header
    to_mni = read_with(_read_xfm, folder / "transforms" / "talairach.xfm", "a Talairach transform")
    return to_mni @ header.get_vox2ras() @ np.linalg.inv(header.get_vox2ras_tkr())


def _read_xfm(path: Path) -> Array:
    numbers = path.read_text(encoding="utf-8").partition("Linear_Transform")[2].strip("= \n").split(";")[0]
    return np.vstack([np.array(numbers.split(), float).reshape(3, 4), [0, 0, 0, 1]])
