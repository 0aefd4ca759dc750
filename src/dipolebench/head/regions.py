"""Which sources of a head lie in named regions, or around MNI coordinates."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import mne
import numpy as np
from mne.transforms import apply_trans
from scipy.spatial import KDTree

from dipolebench.arrays import Array
from dipolebench.errors import InputError, unknown
from dipolebench.head import template
from dipolebench.head.atlas import Anatomy, anatomy_of
from dipolebench.head.sources import mesh_of

# A vertex further than this from a region's voxels is not tried.
NEAR_MM = 4.0


def vertices_in(
    parts: Sequence[str | Mapping[str, Any]], forward: mne.Forward, subjects_dir: str | None
) -> Array:
    """Each part is a region's name, which without its side means both, or has `mni_mm` and `radius_mm`."""
    anatomy, positions = anatomy_of(forward, subjects_dir), mesh_of(forward).positions_mm
    if not anatomy.names:
        raise InputError("a subject's own cortex has regions and MNI coordinates only with `subjects_dir`")
    is_cortex, spaces = np.ones(len(positions), bool), forward["src"]
    if spaces[0]["subject_his_id"] == template.SUBJECT and spaces[0]["np"] == template.VERTICES:
        sides = zip(template.HEMISPHERES, spaces, strict=True)
        is_cortex = ~np.concatenate([template.medial_wall(side)[space["vertno"]] for side, space in sides])
    found = []
    for part in parts:
        if isinstance(part, str):
            inside, remedy = _named(part, anatomy, positions), f"{part!r}; choose a finer grid"
        else:
            gaps = np.linalg.norm(apply_trans(anatomy.to_mni, positions) - part["mni_mm"], axis=1)
            inside = gaps <= part["radius_mm"]
            remedy = f"{part['radius_mm']:g} mm around {part['mni_mm']}; "
            remedy += f"the nearest is {gaps[is_cortex].min():.1f} mm away"
        if not np.any(inside & is_cortex):
            raise InputError(f"no cortical source lies in {remedy}")
        found.append(inside & is_cortex)
    return np.flatnonzero(np.any(found, axis=0))


def _named(name: str, anatomy: Anatomy, positions: Array) -> Array:
    wanted = {side + _letters(name) for side in ("", "left", "right")}
    names = {label: known for label, known in anatomy.names.items() if _letters(known) in wanted}
    if not names:
        known = sorted({re.sub("^(left|right) ", "", known) for known in anatomy.names.values()})
        raise InputError(
            f"{unknown('region', name, known)} Each may have left or right in front: {', '.join(known)}"
        )
    voxels = apply_trans(np.linalg.inv(anatomy.to_voxels), np.argwhere(np.isin(anatomy.labels, list(names))))
    inside = KDTree(voxels).query(positions, distance_upper_bound=NEAR_MM)[0] < NEAR_MM
    inside[inside] = [anatomy.region(point) in names.values() for point in positions[inside]]
    return inside


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
