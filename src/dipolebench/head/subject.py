"""A subject's own BEM."""

from pathlib import Path

import mne
import numpy as np
from mne.io.constants import FIFF
from mne.transforms import apply_trans

from dipolebench.errors import InputError
from dipolebench.files import read_with
from dipolebench.head import template
from dipolebench.head.bem import Shells
from dipolebench.head.digitised import NO_POINTS, SHAPE_POINTS, misfit
from dipolebench.head.placement import Placement, fit, on_sphere
from dipolebench.head.surfaces import Surface, fit_sphere, is_rigid

LAYERS = (FIFF.FIFFV_BEM_SURF_ID_BRAIN, FIFF.FIFFV_BEM_SURF_ID_SKULL, FIFF.FIFFV_BEM_SURF_ID_HEAD)
# With a true transform the brain lies about where the template's does: within so many degrees and metres.
MAX_DEPARTURE = (45, 0.06)


def read_bem(bem: str | Path | None, trans: str | Path | None) -> Shells | None:
    """The shells of a BEM file in head coordinates, or None without one."""
    if not bem:
        if trans:
            raise InputError("`trans` only places a subject's own BEM; give `bem` too, or leave `trans` out")
        return None
    if not trans:
        raise InputError(f"the BEM {bem} needs `trans`, the head-to-MRI transform of its subject")
    transform = read_with(mne.read_trans, trans, "a transform")
    frames = {transform["from"], transform["to"]}
    if frames != {FIFF.FIFFV_COORD_HEAD, FIFF.FIFFV_COORD_MRI} or not is_rigid(transform["trans"]):
        raise InputError(
            f"{trans} ({transform.from_str} to {transform.to_str}) is no rigid head-to-MRI transform; "
            "give as `trans` the file that `mne coreg` saves"
        )
    to_head = (
        transform if transform["to"] == FIFF.FIFFV_COORD_HEAD else mne.transforms.invert_transform(transform)
    )
    found = read_with(mne.read_bem_surfaces, bem, "BEM surfaces")
    by_id = {surface["id"]: surface for surface in found}
    if len(found) not in (1, 3) or set(by_id) != set(LAYERS[: len(found)]):
        raise InputError(
            f"{bem} must hold the inner skull, alone or with the outer skull and the scalp; "
            "make it with mne.make_bem_model"
        )
    layers = [by_id[layer] for layer in LAYERS[: len(found)]]
    surfaces = tuple(
        Surface(apply_trans(to_head, layer["rr"]), layer["tris"].astype(int)) for layer in layers
    )
    return Shells(surfaces, tuple(float(layer["sigma"]) for layer in layers))


def place_in(shells: Shells) -> Placement:
    """The template, with its inner skull fitted to the subject's."""
    own, points = template.inner_skull(), shells.surfaces[0].points
    start = on_sphere(own.points, *fit_sphere(points), Placement())
    placement = fit(start, own, points[:: len(points) // SHAPE_POINTS[1] + 1])
    if problem := misfit(placement, NO_POINTS):
        raise InputError(f"the BEM is not that of a head: {problem}. Make it with mne.make_bem_model")
    if np.any(np.greater(placement.departure(Placement().resized(placement.size)), MAX_DEPARTURE)):
        raise wrong_trans("the brain does not lie above the ears")
    return placement


def wrong_trans(problem: str) -> InputError:
    return InputError(
        f"with this `trans`, {problem}; check that the BEM, `trans` and the digitised points are of one "
        "subject and session, and coregister them with `mne coreg`"
    )
