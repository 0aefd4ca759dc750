"""A forward model on the template cortex, for any sensors."""

from pathlib import Path

import mne
import numpy as np
from mne.io.constants import FIFF

from dipolebench.arrays import Array
from dipolebench.head import template
from dipolebench.head.conductors import conductor_sphere, template_shells
from dipolebench.head.fields import fields
from dipolebench.head.geometry import Geometry, settle
from dipolebench.head.subject import read_bem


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
        The recording's sensors. Every MEG and EEG channel with a position gets a row, bad ones too.
        It is not changed.
    bem, trans
        The subject's own BEM file and its head-to-MRI transform. Without them the conductor is the
        template's: its inner skull for MEG, and brain, skull and scalp for EEG.
    spacing
        MNE's name of the source grid. Without the medial wall, "oct6" has 7583 vertices and "ico5" 18,958.
    """
    with mne.use_log_level("error"):
        sources = template.source_space(spacing, wall=False)
        return forward_in(settle(info, read_bem(bem, trans)), sources, sphere=False)


def forward_in(geometry: Geometry, sources: mne.SourceSpaces, *, sphere: bool) -> mne.Forward:
    """Place `sources` in the head and solve with free orientations. A subject's BEM overrules `sphere`."""
    placement = geometry.placement
    for side in sources:
        side.update(
            rr=placement(side["rr"]), nn=placement.normals(side["nn"]), coord_frame=FIFF.FIFFV_COORD_HEAD
        )
    points = np.vstack([side["rr"][side["vertno"]] for side in sources])
    info, eeg_conductor = geometry.info, None
    meg, eeg = (mne.pick_types(info, exclude=(), ref_meg=False, **{kind: True}) for kind in ("meg", "eeg"))
    if geometry.shells:
        conductor = geometry.shells
    elif sphere:
        conductor = conductor_sphere(
            placement, np.vstack([side["rr"] for side in sources]), layered=len(eeg) > 0
        )
    else:
        conductor = template_shells(placement, 1)
        eeg_conductor = template_shells(placement, 3, geometry.on_scalp) if len(eeg) else None
    gain = fields(info, points, conductor, eeg_conductor).reshape(len(meg) + len(eeg), -1)
    return _as_forward(gain, mne.pick_info(info, [*meg, *eeg]), sources, points, placement.mri_to_head)


def _as_forward(
    gain: Array, info: mne.Info, sources: mne.SourceSpaces, points: Array, mri_to_head: Array
) -> mne.Forward:
    """With the entries that mne.make_forward_solution gives."""
    mri_head_t = mne.Transform("mri", "head", mri_to_head.copy())
    sensors = mne.Info(
        **{key: info[key] for key in ("chs", "ch_names", "nchan", "bads", "dev_head_t")},
        comps=[],
        mri_head_t=mri_head_t,
        mri_file="template",
        mri_id=None,
        meas_file="instance of Info",
        meas_id=None,
    )
    solution = {
        "data": gain,
        "nrow": len(gain),
        "ncol": gain.shape[1],
        "row_names": list(info.ch_names),
        "col_names": [],
    }
    return mne.Forward(
        info=sensors,
        src=sources,
        mri_head_t=mri_head_t,
        coord_frame=FIFF.FIFFV_COORD_HEAD,
        nchan=len(gain),
        nsource=len(points),
        source_rr=points,
        source_nn=np.tile(np.eye(3), (len(points), 1)),
        source_ori=FIFF.FIFFV_MNE_FREE_ORI,
        surf_ori=False,
        sol=solution,
        sol_grad=None,
        _orig_source_ori=FIFF.FIFFV_MNE_FREE_ORI,
        _orig_sol=gain.copy(),
        _orig_sol_grad=None,
    )
