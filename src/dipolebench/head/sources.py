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

# As a multiple of a usual triangle's. If only a label is in use, opposite sides of its rim meet far away.
LONGEST_EDGE = 3.0


@dataclass(frozen=True, eq=False)
class Sources:
    """The locations in use, in the order of the forward model's columns."""

    gain: Array  # (channels, locations, 1 or 3), each column contiguous
    axes: Array  # (locations, 1 or 3, xyz), the direction of each column in head coordinates
    mesh: Mesh  # in MRI coordinates


def sources_of(forward: mne.Forward, *, free: bool = False) -> Sources:
    """Fix surface sources along their normals, unless `free`: then the normal is the third axis.

    Sources in a volume keep their three axes, and a forward model that was made fixed stays so.
    """
    return Sources(*oriented(forward, forward["sol"]["data"], free=free), mesh_of(forward))


def oriented(forward: mne.Forward, gain: Array, *, free: bool) -> tuple[Array, Array]:
    """The gain and axes of `sources_of`. `gain` is the forward model's own, or any mixture of its rows."""
    spaces, n_locations = forward["src"], sum(len(space["vertno"]) for space in forward["src"])
    blocks = gain.T.reshape(n_locations, -1, len(gain))
    axes = forward["source_nn"].reshape(n_locations, -1, 3)
    if blocks.shape[1] == 3 and spaces.kind == "surface":
        if not forward["surf_ori"]:
            axes = _with_tangents(_normals(spaces)) if free else _normals(spaces)[:, None]
            blocks = axes @ blocks
        elif not free:
            blocks, axes = blocks[:, 2:], axes[:, 2:]
    return np.ascontiguousarray(blocks, float).transpose(2, 0, 1), axes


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


def _normals(spaces: mne.SourceSpaces) -> Array:
    """As in MNE, that of each location's cortical patch, if it is known."""
    parts = []
    for space in spaces:
        if space.get("patch_inds") is None:
            parts.append(space["nn"][space["vertno"]])
        else:
            patches = [space["pinfo"][i] for i in space["patch_inds"]]
            starts = np.cumsum([0, *map(len, patches)])[:-1]
            parts.append(np.add.reduceat(space["nn"][np.concatenate([starts[:0], *patches])], starts))
    normals = np.vstack(parts)
    return normals / np.sqrt(np.vecdot(normals, normals))[:, None]


def _with_tangents(normals: Array) -> Array:
    """Unit vectors (locations, 3, xyz), of which the last is the normal."""
    first = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    first /= np.linalg.norm(first, axis=1, keepdims=True)
    return np.stack([first, np.cross(normals, first), normals], axis=1)


def _coarse_triangles(space: dict[str, Any]) -> Array:
    """For a source space that lists none: wherever the territories of three vertices in use meet."""
    from scipy.sparse.csgraph import dijkstra

    edges = mne.surface.mesh_dist(space["tris"], space["rr"])
    nearest = dijkstra(edges, indices=space["vertno"], min_only=True, return_predecessors=True)[2]
    corners = nearest[space["tris"]]
    corners = corners[(corners != np.roll(corners, 1, axis=1)).all(axis=1) & (corners >= 0).all(axis=1)]
    points = space["rr"][corners]
    longest = np.linalg.norm(points - np.roll(points, 1, axis=1), axis=2).max(axis=1)
    return corners[longest <= LONGEST_EDGE * np.median(longest)] if len(corners) else corners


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
