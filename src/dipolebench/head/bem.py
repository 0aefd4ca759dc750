"""The fields of dipoles in nested shells, by boundary elements.

The potential is linear on each triangle and is collocated at the vertices (de Munck 1992), and the brain is
solved first as if it were isolated (Hamalainen and Sarvas 1989), as in MNE. The equations are solved for the
sensors instead of the sources. That leaves one weight for each sensor and vertex of the inner skull, and a
lead field is then one product. Single precision is ample, as the mesh errs by 1% or more.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import lu_factor, lu_solve
from scipy.spatial import KDTree

from dipolebench.arrays import Array
from dipolebench.head.surfaces import Surface, unit

MU0_OVER_4PI = 1e-7
# Triangles within this many edge lengths of a point are integrated exactly, the others by their corners.
NEAR_EDGES = 2.0
# Under this depth, in edge lengths, the mesh cannot resolve a dipole's potential on the inner skull.
MIN_DEPTH_EDGES = 0.4
# Sources are taken so many at a time, which keeps the arrays in the cache.
BLOCK = 256


class Coils(NamedTuple):
    """The integration points of MEG channels, in head coordinates. Unused points have no weight."""

    points: Array  # (channels, points, 3)
    normals: Array  # (channels, points, 3), times the points' weights


@dataclass(frozen=True, eq=False)
class Shells:
    """Surfaces from the inner skull outwards, each with the conductivity just inside it in S/m."""

    surfaces: tuple[Surface, ...]
    conductivities: tuple[float, ...]

    @property
    def jumps(self) -> Array:
        return -np.diff(self.conductivities, append=0)


def lead_field(shells: Shells, sources: Array, coils: Coils | None, electrodes: Array) -> Array:
    """(coils and then electrodes, sources, 3) in T or V for 1 A m. Electrodes go to the nearest scalp."""
    nodes = np.vstack([surface.points for surface in shells.surfaces])
    readout = [] if coils is None else [_volume_currents(shells, coils, nodes)]
    if len(electrodes):
        scalp = shells.surfaces[-1]
        corners, shares = scalp.project(electrodes)
        readout.append(np.zeros((len(electrodes), len(nodes)), np.float32))
        np.put_along_axis(readout[-1], corners + len(nodes) - len(scalp.points), shares, axis=1)
    weights = _weights(shells, np.vstack(readout))
    skull = shells.surfaces[0]
    sources = held_inside(skull, sources).astype(np.float32)
    gain = np.empty((len(weights), len(sources), 3))
    for block in _blocks(len(sources)):
        potentials = _inverse_square(skull.points, sources[block])
        part = (weights @ potentials.reshape(len(potentials), -1)).reshape(len(weights), 3, -1)
        if coils is not None:
            part[: len(coils.points)] += _in_vacuum(coils, sources[block])
        gain[:, block] = part.transpose(0, 2, 1)
    return gain


def held_inside(skull: Surface, sources: Array) -> Array:
    """Sources too near the inner skull, or beyond it, moved inwards to where the mesh resolves them."""
    depth, sources = MIN_DEPTH_EDGES * _edge_length(skull), sources.copy()
    for _ in range(3):
        nearest = skull.tree.query(sources)[1]
        excess = np.vecdot(sources - skull.points[nearest], skull.normals[nearest]) + depth
        sources -= np.maximum(excess, 0)[:, None] * skull.normals[nearest]
    return sources


def _weights(shells: Shells, readout: Array) -> Array:
    """From a `readout` of the potentials on all shells to weights of q.(r - r0)/|r - r0|^3 on the innermost.

    With D the solid angles over 2 pi, the isolated brain has s0 (1 - D00) U = 2 v. The rest V of the
    potential has (s_in + s_out) V_i - sum_j jump_j D_ij V_j = -s1 (D_i0 + [i = 0]) U.
    """
    surfaces, sigma = shells.surfaces, np.array([*shells.conductivities, 0], np.float32)
    sizes = [len(surface.points) for surface in surfaces]
    angles = np.block(
        [[_solid_angles(at, of, i - j) for j, of in enumerate(surfaces)] for i, at in enumerate(surfaces)]
    )
    n = sizes[0]
    # Each system fixes the potential only up to a constant; the term 1/n settles that.
    isolated = np.eye(n, dtype=np.float32) - angles[:n, :n] + 1 / n
    if len(surfaces) > 1:
        driving = -sigma[1] * (angles[:, :n] + np.eye(len(angles), n, dtype=np.float32))
        angles *= -np.repeat(shells.jumps, sizes).astype(np.float32)
        angles[np.diag_indices_from(angles)] += np.repeat(sigma[:-1] + sigma[1:], sizes)
        angles[:, -sizes[-1] :] += sigma[-2] / sizes[-1]
        readout = readout[:, :n] + _divided(readout, angles) @ driving
    return _divided(readout, isolated) / (2 * np.pi * sigma[0])


def _divided(rows: Array, matrix: Array) -> Array:
    """rows @ inverse(matrix), which uses up `matrix`."""
    return lu_solve(lu_factor(matrix.T, overwrite_a=True, check_finite=False), rows.T, check_finite=False).T


def _solid_angles(at: Surface, of: Surface, outwards: int) -> Array:
    """How each vertex's share of `of` is seen from each vertex of `at`, which lies `outwards` of it."""
    angles = np.empty((len(at.points), len(of.points)), np.float32)
    areas = of.vector_areas.astype(np.float32)
    for block in _blocks(len(at.points)):
        angles[block] = np.einsum("vxp,vx->pv", _inverse_square(of.points, at.points[block]), areas)

    centres = KDTree(of.points[of.triangles].mean(axis=1))
    pairs = at.tree.sparse_distance_matrix(centres, NEAR_EDGES * _edge_length(of), output_type="ndarray")
    for part in np.array_split(pairs, len(pairs) // 8192 + 1):
        rows, corners = part["i"], of.triangles[part["j"]]
        offsets = of.points[corners] - at.points[rows, None]
        apart = offsets.any(axis=2).all(axis=1)  # a triangle is seen edge on from its own corner
        refinement = _refinement(offsets[apart], of.faces[part["j"][apart]])
        np.add.at(angles, (rows[apart, None], corners[apart]), refinement.astype(np.float32))

    # A closed surface fills 4 pi from inside, 2 pi from itself and nothing from outside.
    missing = 2 * np.pi * (1 - np.sign(outwards)) - angles.sum(axis=1, dtype=float)
    if outwards:
        angles[np.arange(len(angles)), of.tree.query(at.points)[1]] += missing
    else:  # the surface curves away around the vertex: half goes to it, and half to its neighbours
        start, end = of.triangles.ravel(), np.roll(of.triangles, 1, axis=1).ravel()
        angles[start, end] += (missing / np.bincount(start) / 2)[start]
        angles[np.diag_indices_from(angles)] += missing / 2
    return angles / np.float32(2 * np.pi)


def _refinement(corners: Array, faces: Array) -> Array:
    """Each corner's share of the solid angle of triangles (n, 3, 3) at the origin, less its estimate."""
    following, last = np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1)
    distances = np.sqrt(np.vecdot(corners, corners))
    edges, normals, doubled = last - following, unit(faces), 2 * np.linalg.norm(faces, axis=1, keepdims=True)
    lengths, ends = np.sqrt(np.vecdot(edges, edges)), distances.sum(axis=1, keepdims=True) - distances
    height = np.vecdot(corners[:, 0], normals)[:, None]
    spread = distances.prod(axis=1) + np.vecdot(distances, np.vecdot(following, last))
    whole = 2 * np.arctan2(height * doubled, spread[:, None])  # van Oosterom and Strackee 1983
    rim = np.einsum("ne,nex->nx", np.log((ends + lengths) / (ends - lengths)) / lengths, edges)
    exact = np.vecdot(np.cross(following, last), normals[:, None]) * whole + height * np.vecdot(
        edges, rim[:, None]
    )
    return exact / doubled - height * doubled / (6 * distances**3)


def _volume_currents(shells: Shells, coils: Coils, nodes: Array) -> Array:
    """Geselowitz's formula: each vertex acts as a dipole of -jump x potential x its vector area."""
    moments = np.vstack(
        [-jump * s.vector_areas for jump, s in zip(shells.jumps, shells.surfaces, strict=True)]
    )
    parts = [np.einsum("cxv,vx->cv", _in_vacuum(coils, nodes[b]), moments[b]) for b in _blocks(len(nodes))]
    return np.hstack(parts).astype(np.float32)


def _in_vacuum(coils: Coils, sources: Array) -> Array:
    """Biot and Savart's (r - r0) x n / |r - r0|^3, summed over each coil: (channels, 3, sources)."""
    points = coils.points.reshape(-1, 3)
    left = np.column_stack([points, np.vecdot(points, points), np.ones(len(points))]).astype(np.float32)
    right = np.vstack([-2 * sources.T, np.ones(len(sources)), np.vecdot(sources, sources)]).astype(np.float32)
    cubes = left @ right
    cubes *= np.sqrt(cubes)
    np.reciprocal(cubes, out=cubes)
    factors = np.concatenate([np.cross(coils.points, coils.normals), coils.normals], axis=2).astype(
        np.float32
    )
    sums = factors.mT @ cubes.reshape(len(factors), -1, len(sources))
    return MU0_OVER_4PI * (sums[:, :3] - np.cross(sources.T[None].astype(np.float32), sums[:, 3:], axis=1))


def _inverse_square(points: Array, origins: Array) -> Array:
    """(r - r0) / |r - r0|^3 as (points, 3, origins), and zero where they coincide."""
    offsets = points.astype(np.float32)[:, :, None] - np.ascontiguousarray(origins.T, np.float32)
    squares = np.einsum("pxo,pxo->po", offsets, offsets) + np.float32(1e-18)
    offsets /= (squares * np.sqrt(squares))[:, None]
    return offsets


def _edge_length(surface: Surface) -> float:
    """Of an equilateral triangle with the mean area."""
    return float(np.sqrt(np.linalg.norm(surface.faces, axis=1).mean() * 4 / np.sqrt(3)))


def _blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK) for start in range(0, count, BLOCK))
