"""The sources of an MNE forward model as plain arrays."""

from dataclasses import dataclass
from typing import Any

import mne
import numpy as np
from mne.io.constants import FIFF
from mne.transforms import apply_trans

from dipolebench.arrays import Array
from dipolebench.head import template
from dipolebench.head.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Sources:
    """The locations in use, in the order of the forward model's columns."""

    gain: Array  # (channels, locations, 1 or 3), each column contiguous
    axes: Array  # (locations, 1 or 3, xyz), the direction of each column in head coordinates
    mesh: Mesh  # in MRI coordinates


def sources_of(forward: mne.Forward, *, free: bool = False, gain: Array | None = None) -> Sources:
    """Fix surface sources along their normals, unless `free`: then the normal is the third axis.

    Sources in a volume keep their three axes, and a forward model that was made fixed stays so.
    `gain` stands for the forward model's own, of which it may mix the rows.
    """
    spaces, n_locations = forward["src"], sum(len(space["vertno"]) for space in forward["src"])
    gain = forward["sol"]["data"] if gain is None else gain
    blocks = gain.T.reshape(n_locations, -1, len(gain))
    axes = forward["source_nn"].reshape(n_locations, -1, 3)
    if blocks.shape[1] == 3 and spaces.kind == "surface":
        kept = slice(0 if free else 2, 3)
        axes = (axes if forward["surf_ori"] else _surface_axes(spaces))[:, kept]
        blocks = blocks[:, kept] if forward["surf_ori"] else axes @ blocks
    return Sources(np.ascontiguousarray(blocks, float).transpose(2, 0, 1), axes, mesh_of(forward))


def mesh_of(forward: mne.Forward) -> Mesh:
    positions = forward["source_rr"]
    if forward["coord_frame"] == FIFF.FIFFV_COORD_HEAD:
        positions = apply_trans(mne.transforms.invert_transform(forward["mri_head_t"]), positions)
    return Mesh(1000 * positions, _triangles(forward["src"]))


def drawing_positions(forward: mne.Forward) -> Array:
    """Where pictures put each location, in mm: on the inflated surface if the cortex is the template's."""
    spaces = forward["src"]
    if spaces.kind == "surface" and spaces[0].get("subject_his_id") == template.SUBJECT:
        inflated = [template.surface("infl", side)[0] for side in template.HEMISPHERES]
        if all(space["vertno"].max(initial=0) < len(inflated[0]) for space in spaces):
            return np.vstack([side[space["vertno"]] for side, space in zip(inflated, spaces, strict=True)])
    return mesh_of(forward).positions_mm


def _surface_axes(spaces: mne.SourceSpaces) -> Array:
    """Unit vectors (locations, 3, xyz). The last is MNE's normal: that of the cortical patch, if known."""
    parts = []
    for space in spaces:
        if space.get("patch_inds") is None:
            parts.append(space["nn"][space["vertno"]])
        else:
            parts.append(np.array([space["nn"][space["pinfo"][i]].sum(axis=0) for i in space["patch_inds"]]))
    normals = np.vstack(parts)
    normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    first = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    first /= np.linalg.norm(first, axis=1, keepdims=True)
    return np.stack([first, np.cross(normals, first), normals], axis=1)


def _coarse_triangles(space: dict[str, Any]) -> Array:
    """For a source space that lists none: wherever the territories of three vertices in use meet."""
    from scipy.sparse.csgraph import dijkstra

    edges = mne.surface.mesh_dist(space["tris"], space["rr"])
    nearest = dijkstra(edges, indices=space["vertno"], min_only=True, return_predecessors=True)[2]
    corners = nearest[space["tris"]]
    return corners[(corners != np.roll(corners, 1, axis=1)).all(axis=1) & (corners >= 0).all(axis=1)]


def _triangles(spaces: mne.SourceSpaces) -> Array:
    """Those whose corners are all in use, numbered by location."""
    parts, offset = [np.zeros((0, 3), int)], 0
    for space in spaces if spaces.kind == "surface" else ():
        index = np.full(space["np"], -1)
        index[space["vertno"]] = offset + np.arange(len(space["vertno"]))
        listed = space["use_tris"] is not None and space["use_tris"].size
        corners = index[space["use_tris"] if listed else _coarse_triangles(space)]
        parts.append(corners[(corners >= 0).all(axis=1)])
        offset += len(space["vertno"])
    return np.vstack(parts)
