"""The template's conductors: realistic shells for recordings, and the study's sphere."""

import mne
import numpy as np

from dipolebench.arrays import Array
from dipolebench.head import template
from dipolebench.head.bem import Shells
from dipolebench.head.digitised import NO_POINTS
from dipolebench.head.placement import Placement
from dipolebench.head.surfaces import Surface, even_sphere, fit_sphere, unit

# S/m of brain, skull and scalp. The skull's 1/33 lies midway between the usual ratios, 1/20 and 1/50.
CONDUCTIVITIES = (0.33, 0.01, 0.33)
# The face and neck are cut off this far from the inner skull, as rays from the brain only graze them.
# Skull and scalp together are never thinner than the first value.
THICKNESS_M = (0.005, 0.03)
# The scalp follows the digitised points over about this angle in radians, unless they are further off.
BULGE_ANGLE, BULGE_M = 0.5, 0.012
# Vertices of each shell, for one layer and for three.
VERTICES = {1: 1300, 3: 1000}
# The brain's share of the radius in MNE's four-layer sphere, less a margin for the outermost vertex.
BRAIN_RADIUS = 0.9 / 1.02

Conductor = Shells | mne.bem.ConductorModel  # the second is a sphere


def template_shells(
    placement: Placement, layers: int, on_scalp: Array = NO_POINTS, *, vertices: int | None = None
) -> Shells:
    """The template's inner skull, alone or with a scalp through the points `on_scalp` and a skull halfway."""
    rays, centre = even_sphere(vertices or VERTICES[layers]), fit_sphere(template.inner_skull().points)[0]
    radii = [template.inner_skull().along(centre, rays.points)]
    if layers > 1:
        scalp = template.scalp().along(centre, rays.points)
        scalp += _bulge(rays.points, placement.inverse(on_scalp), centre)
        thickness = np.clip(scalp - radii[0], *THICKNESS_M)
        radii += [radii[0] + thickness / 2, radii[0] + thickness]
    surfaces = (Surface(placement(centre + r[:, None] * rays.points), rays.triangles) for r in radii)
    return Shells(tuple(surfaces), CONDUCTIVITIES[:layers])


def _bulge(directions: Array, points: Array, centre: Array) -> Array:
    """How far the true scalp lies outside the template's: a Gaussian process through `points`."""
    heights = np.linalg.norm(points - centre, axis=1) - template.scalp().along(centre, points - centre)
    near = (np.abs(heights) < BULGE_M) & (Placement()(points)[:, 2] > 0)
    known = unit(points[near] - centre)
    between, across = (np.exp((each @ known.T - 1) / BULGE_ANGLE**2) for each in (known, directions))
    # A point's own error is taken to be as large as the bulges.
    return across @ np.linalg.solve(between + np.eye(len(known)), heights[near])


def conductor_sphere(placement: Placement, cortex: Array, *, layered: bool) -> mne.bem.ConductorModel:
    centre = fit_sphere(placement(template.inner_skull().points))[0]
    reach = np.linalg.norm(cortex - centre, axis=1).max()
    return mne.make_sphere_model(centre, reach / BRAIN_RADIUS if layered else None)
