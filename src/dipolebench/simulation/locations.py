"""Where sources are put: patch centres with little overlap in their fields (the paper's section 9)."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head.head import Head
from dipolebench.head.mesh import Mesh
from dipolebench.simulation.configurations import Configuration
from dipolebench.simulation.streams import stream

SET_SIZE = 50
CANDIDATE_SETS = 10_000
MIN_SEPARATION_MM = 15.0


def choose_locations(head: Head, centres: Array, count: int, seed: int) -> Array:
    """`count` patch centres, each with its mirror vertex: (count, 2).

    They come in sets of 50: of 10,000 random sets, the one whose lead fields have the least mean absolute
    correlation. Later sets draw on the centres still unused, so location i does not depend on `count`.
    """
    pairs = np.vstack([centres, centres[:, ::-1]])
    positions = head.mesh.positions_mm
    pairs = pairs[
        np.linalg.norm(positions[pairs[:, 0]] - positions[pairs[:, 1]], axis=1) >= MIN_SEPARATION_MM
    ]
    pairs = pairs[np.sort(np.unique(pairs[:, 0], return_index=True)[1])]
    if not len(pairs):
        raise InputError("the source space has no mirror pair 15 mm apart; it needs both hemispheres")
    fields = head.lead_field[:, pairs[:, 0]]
    for name in np.unique(head.channel_types):
        fields[head.channel_types == name] /= np.linalg.norm(fields[head.channel_types == name])
    overlap = np.abs(np.corrcoef(fields.T))

    rng = stream(seed, "locations")
    chosen: list[int] = []
    unused = np.arange(0)
    while len(chosen) < count:
        if len(unused) < SET_SIZE:
            unused = np.arange(len(pairs))
        members = np.tile(np.arange(len(unused)) < SET_SIZE, (CANDIDATE_SETS, 1))
        members = rng.permuted(members, axis=1)
        best = members[np.vecdot(members @ overlap[np.ix_(unused, unused)], members).argmin()]
        chosen.extend(rng.permutation(unused[best]))
        unused = unused[~best]
    return pairs[chosen[:count]]


def locations_in(region: Array, mesh: Mesh, count: int, seed: int) -> Array:
    """As `choose_locations`, but from the vertices of `region` at random. All come before any repeats."""
    vertices = np.resize(stream(seed, "locations").permutation(region), count)
    positions = mesh.positions_mm[vertices]
    too_near = mesh.distances_mm(positions) < MIN_SEPARATION_MM
    return np.column_stack(
        [vertices, np.where(too_near, np.inf, mesh.distances_mm(positions * [-1, 1, 1])).argmin(axis=1)]
    )


def source_vertices(
    configuration: Configuration,
    pair: Array,
    centres: Array,
    positions_mm: Array,
    rng: np.random.Generator,
    region: Array | None = None,
) -> Array:
    """The location itself, then its mirror or random patch centres at least 15 mm from the others.

    The vertices of a `region` are taken before any patch centre.
    """
    if configuration.symmetric:
        return pair
    vertices, pools = [pair[0]], [np.setdiff1d(pool, pair) for pool in (region, centres) if pool is not None]
    while len(vertices) < configuration.n_sources:
        last = positions_mm[vertices[-1]]
        pools = [
            pool[np.linalg.norm(positions_mm[pool] - last, axis=1) >= MIN_SEPARATION_MM] for pool in pools
        ]
        vertices.append(rng.choice(next(filter(len, pools))))
    return np.array(vertices)
