"""The magnetic field of dipoles in a spherical conductor (Sarvas 1987)."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.bem import MU0_OVER_4PI, Coils


def sphere_field(coils: Coils, sources: Array, centre: Array) -> Array:
    """(channels, sources, 3) in T for 1 A m: r0 x the sum of n / F - r (grad F . n) / F^2 over each coil.

    About the centre, with a = |r - r0|, F = a (|r| a + |r|^2 - r0 . r).
    """
    origins = np.ascontiguousarray((sources - centre).T)
    squares = np.sum(origins**2, axis=0)
    gain = np.empty((len(coils.points), len(sources), 3))
    for channel, (points, normals) in enumerate(zip(coils.points - centre, coils.normals, strict=True)):
        r = np.linalg.norm(points, axis=1, keepdims=True)
        along = r**2 - points @ origins  # (r - r0) . r
        a = np.sqrt(2 * along + (squares - r**2))
        inverse = 1 / (a * (r * a + along))
        common = a + 2 * r + along / a
        slope = (a * a / r + a + common) * np.vecdot(points, normals)[:, None] - common * (normals @ origins)
        sums = normals.T @ inverse - points.T @ (slope * inverse * inverse)
        gain[channel] = MU0_OVER_4PI * np.cross(origins.T, sums.T)
    return gain
