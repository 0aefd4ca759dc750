"""A forward model on the template cortex, for any sensors."""

import warnings
from pathlib import Path
from typing import Any

import mne
import numpy as np
from mne.io.constants import FIFF
from mne.transforms import apply_trans

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.files import read_with
from dipolebench.head import template
from dipolebench.head.channels import compensation_grade
from dipolebench.head.placement import Placement, device_to_head, fit_sphere, fit_template

# The brain's share of the radius in MNE's four-layer sphere, less a margin for the outermost vertex.
BRAIN_RADIUS = 0.9 / 1.02


def template_forward(
    info: mne.Info,
    *,
    bem: str | Path | None = None,
    trans: str | Path | None = None,
    spacing: str = "oct6",
) -> mne.Forward:
    """A forward model for a subject without an MRI, with fsaverage fitted to the digitised points.

    Parameters
    ----------
    info
        The recording's sensors. Every MEG and EEG channel gets a row, bad ones too.
    bem, trans
        The subject's own BEM file and its head-to-MRI transform. Without them the conductor is a sphere
        about the centre of the inner skull: a single one for MEG, four layers for EEG.
    spacing
        MNE's name of the source grid; "oct6" has 8196 vertices and "ico5" 20,484.
    """
    with mne.use_log_level("error"):
        surfaces = read_bem(bem, trans) if bem else None
        return forward_in(info, place_template(info, surfaces), surfaces, spacing)


def read_bem(bem: str | Path, trans: str | Path | None) -> list[dict[str, Any]]:
    """The surfaces of a BEM file in head coordinates, outermost first."""
    if trans is None:
        raise InputError(f"the BEM {bem} needs `trans`, the head-to-MRI transform of its subject")
    transform = read_with(mne.read_trans, trans, "a transform")
    matrix = transform["trans"]
    to_head = matrix if transform["to"] == FIFF.FIFFV_COORD_HEAD else np.linalg.inv(matrix)
    surfaces = read_with(mne.read_bem_surfaces, bem, "BEM surfaces")
    return [{**s, "rr": apply_trans(to_head, s["rr"]), "nn": s["nn"] @ to_head[:3, :3].T} for s in surfaces]


def place_template(info: mne.Info, surfaces: list[dict[str, Any]] | None) -> Placement:
    """Fit the template to the digitised points, then centre it in the subject's inner skull if known."""
    placement = fit_template(info)
    if surfaces is None:
        return placement
    centre, radius = fit_sphere(surfaces[-1]["rr"])
    own_centre, own_radius = fit_sphere(template.boundary("inner_skull-bem")["rr"])
    scale, matrix = radius / own_radius, placement.mri_to_head.copy()
    matrix[:3, 3] = centre - scale * matrix[:3, :3] @ own_centre
    return Placement(matrix, scale)


def forward_in(
    info: mne.Info, placement: Placement, surfaces: list[dict[str, Any]] | None, spacing: str
) -> mne.Forward:
    """Solve the forward problem in BEM `surfaces` (head coordinates) or, with None, in a sphere."""
    info = info.copy()
    meg = mne.pick_types(info, meg=True, ref_meg=False, exclude=())
    eeg = mne.pick_types(info, eeg=True, exclude=())
    if not len(meg) + len(eeg):
        raise InputError("the recording has no MEG or EEG channel")
    unplaced = [i for i in (*meg, *eeg) if not np.linalg.norm(info["chs"][i]["loc"][:3]) > 0]
    good = [info.ch_names[i] for i in unplaced if info.ch_names[i] not in info["bads"]]
    if good and len(meg) and unplaced == list(eeg):  # such as eye electrodes that a MEG system calls EEG
        warnings.warn(
            f"EEG channels without a position are left out: {', '.join(good)}", RuntimeWarning, stacklevel=2
        )
    elif good:
        raise InputError(f"channels without a position: {', '.join(good)}; set a montage, or mark them bad")
    if unplaced:
        placed = mne.pick_info(info, np.setdiff1d(range(info["nchan"]), unplaced))
        return forward_in(placed, placement, surfaces, spacing)
    info["dev_head_t"] = device_to_head(info, placement) if len(meg) else mne.Transform("meg", "head")

    # MNE 1.13 compares sources in MRI coordinates with a sphere in head coordinates, and drops those that
    # seem outside. Solving with everything in head coordinates avoids that.
    sources = template.source_space(spacing)
    for side in sources:
        side.update(rr=placement(side["rr"]), nn=side["nn"] @ placement.mri_to_head[:3, :3].T)
    if surfaces is None:
        conductor = conductor_sphere(
            placement, np.vstack([side["rr"] for side in sources]), layered=len(eeg) > 0
        )
        for i in eeg:  # the series for a sphere holds only on its surface
            offset = info["chs"][i]["loc"][:3] - conductor["r0"]
            info["chs"][i]["loc"][:3] = conductor["r0"] + offset * conductor.radius / np.linalg.norm(offset)
    elif len(eeg) and len(surfaces) < 3:
        raise InputError(f"EEG needs a BEM with three layers, and this one has {len(surfaces)}")
    else:
        conductor = mne.make_bem_solution(surfaces)
    # A layered sphere that holds the whole cortex is larger than the head, which MEG does not feel.
    on_inside = "ignore" if surfaces is None else "raise"
    # Reference sensors matter only to compensated data, and MNE refuses those of KIT systems.
    ignore_ref = not (len(meg) and compensation_grade(info, meg))
    forward = mne.make_forward_solution(
        info, None, sources, conductor, ignore_ref=ignore_ref, on_inside=on_inside
    )
    forward["mri_head_t"] = mne.Transform("mri", "head", placement.mri_to_head)
    forward["info"]["mri_head_t"]["trans"][:] = placement.mri_to_head
    return forward


def conductor_sphere(placement: Placement, cortex: Array, *, layered: bool) -> mne.bem.ConductorModel:
    centre = fit_sphere(placement(template.boundary("inner_skull-bem")["rr"]))[0]
    reach = np.linalg.norm(cortex - centre, axis=1).max()
    return mne.make_sphere_model(centre, reach / BRAIN_RADIUS if layered else None)
