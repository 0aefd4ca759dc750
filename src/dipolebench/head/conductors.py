"""The template's conductors: realistic shells for recordings, and the study's sphere."""

import mne
import numpy as np

from dipolebench.arrays import Array
from dipolebench.head import template
from dipolebench.head.bem import Shells
from dipolebench.head.placement import Placement
from dipolebench.head.surfaces import Surface, fit_sphere

# S/m of brain, skull and scalp.
CONDUCTIVITIES = (0.3, 0.006, 0.3)
# The skull takes this share of the way from the inner skull to the scalp, but no more than an adult's 7 mm.
SKULL_SHARE, SKULL_M = 0.5, 0.007
# The brain's share of the radius in MNE's four-layer sphere, less a margin for the outermost vertex.
BRAIN_RADIUS = 0.9 / 1.02

Conductor = Shells | mne.bem.ConductorModel  # the second is a sphere


def template_shells(placement: Placement, layers: int, grade: int = 3) -> Shells:
    """The template's inner skull, alone or with a skull and a scalp on the same rays from its centre."""
    rays, centre = template.icosphere(grade), fit_sphere(template.inner_skull().points)[0]
    inner, scalp = (
        surface.along(centre, rays.points) for surface in (template.inner_skull(), template.scalp())
    )
    outer = inner + np.minimum(SKULL_SHARE * (scalp - inner), SKULL_M)
    surfaces = [
        Surface(placement(centre + r[:, None] * rays.points), rays.triangles) for r in (inner, outer, scalp)
    ]
    return Shells(tuple(surfaces[:layers]), CONDUCTIVITIES[:layers])


def conductor_sphere(placement: Placement, cortex: Array, *, layered: bool) -> mne.bem.ConductorModel:
    centre = fit_sphere(placement(template.inner_skull().points))[0]
    reach = np.linalg.norm(cortex - centre, axis=1).max()
    return mne.make_sphere_model(centre, reach / BRAIN_RADIUS if layered else None)
