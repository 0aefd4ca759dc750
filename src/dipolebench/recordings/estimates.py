"""Values at the locations of a forward model as an MNE source estimate."""

from pathlib import Path
from typing import Any

import mne
import nibabel
import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.sources import mesh_of

OFF_GRID_MM, FINEST_MM = 0.05, 1.0
KINDS = {"surface": mne.SourceEstimate, "mixed": mne.MixedSourceEstimate}


def source_estimate(forward: mne.Forward, values: Array, tmin: float = 0.0, tstep: float = 1.0) -> Any:
    """`values` are (locations, samples). The class follows the source space: surface, volume or mixed."""
    spaces = forward["src"]
    vertices = [space["vertno"].copy() for space in spaces]
    kind = KINDS.get(spaces.kind, mne.VolSourceEstimate)
    return kind(values, vertices, tmin=tmin, tstep=tstep, subject=spaces[0].get("subject_his_id"))


def save_estimate(stc: Any, stem: Path) -> None:
    """In MNE's format for its kind: STEM-lh.stc and STEM-rh.stc, STEM-vl.stc, or STEM-stc.h5 if mixed."""
    plain = isinstance(stc, mne.SourceEstimate) or len(stc.vertices) == 1
    stc.save(stem, ftype="stc" if plain else "h5")


def volume_image(stc: Any, forward: mne.Forward) -> nibabel.Nifti1Image | None:
    """The locations on a regular grid as an image (x, y, z, samples); None if there is no such grid.

    MNE's `as_volume` takes no grid that was made without an MRI, and no mixed source space.
    """
    spaces = forward["src"]
    in_volume = np.repeat([space["type"] != "surf" for space in spaces], [space["nuse"] for space in spaces])
    points = mesh_of(forward).positions_mm[in_volume]
    gaps = np.diff(np.sort(points, axis=0), axis=0)
    if len(points) < 8 or not (gaps > OFF_GRID_MM).any():
        return None
    step, corner = gaps[gaps > OFF_GRID_MM].min().round(3), points.min(axis=0)
    voxels = np.rint((points - corner) / step).astype(int)
    if step < FINEST_MM or np.abs(corner + step * voxels - points).max() > OFF_GRID_MM:
        return None
    values = np.zeros((*voxels.max(axis=0) + 1, len(stc.times)), np.float32)
    values[*voxels.T] = stc.data[in_volume]
    affine = nibabel.affines.from_matvec(step * np.eye(3), corner)
    if to_scanner := spaces[-1].get("mri_ras_t"):  # so that it lies on the subject's MRI in any viewer
        affine = (
            nibabel.affines.from_matvec(to_scanner["trans"][:3, :3], 1000 * to_scanner["trans"][:3, 3])
            @ affine
        )
    image = nibabel.Nifti1Image(values, affine)
    image.header.set_xyzt_units("mm", "sec")
    image.header["pixdim"][4], image.header["toffset"] = stc.tstep, stc.tmin
    return image
