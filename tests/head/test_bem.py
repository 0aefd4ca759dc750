import mne
import numpy as np
import pytest
from sensors import CAP, UPRIGHT, cap_info, helmet_info

from dipolebench.head import template
from dipolebench.head.bem import Shells, lead_field
from dipolebench.head.conductors import template_shells
from dipolebench.head.fields import fields
from dipolebench.head.surfaces import Surface, even_sphere, unit

CENTRE = np.array([0, 0.01, 0.045])
RADII, SIGMAS = (0.08, 0.086, 0.092), (0.3, 0.01, 0.3)
SOURCES = CENTRE + np.linspace(0.02, 0.07, 20)[:, None] * unit(np.random.default_rng(0).normal(size=(20, 3)))


def spheres(layers):
    ball = even_sphere(1000)
    return Shells(
        tuple(Surface(CENTRE + r * ball.points, ball.triangles) for r in RADII[:layers]), SIGMAS[:layers]
    )


def relative(found, expected):
    return np.linalg.norm(found - expected, axis=(0, 2)) / np.linalg.norm(expected, axis=(0, 2))


def by_mne(info, sphere):
    sources = mne.setup_volume_source_space(pos={"rr": SOURCES, "nn": SOURCES})
    return mne.make_forward_solution(info, None, sources, sphere)["sol"]["data"].reshape(-1, len(SOURCES), 3)


@pytest.mark.slow
def test_the_magnetic_field_of_a_sphere_is_sarvass():
    info, sphere = helmet_info(), mne.make_sphere_model(CENTRE, None)
    expected = by_mne(info, sphere)
    assert relative(fields(info, SOURCES, sphere), expected).max() < 1e-9
    assert relative(fields(info, SOURCES, spheres(1)), expected).max() < 0.02


def test_a_dipole_at_the_centre_of_a_uniform_sphere_has_its_closed_form():
    directions = unit(CAP - CENTRE)
    found = lead_field(spheres(1), CENTRE[None], None, CENTRE + RADII[0] * directions)[:, 0]
    expected = 3 * directions / (4 * np.pi * SIGMAS[0] * RADII[0] ** 2)
    np.testing.assert_allclose(found - found[0], expected - expected[0], atol=0.02 * expected.max())


@pytest.mark.slow
def test_the_potential_of_three_spheres_is_that_of_the_series():
    info = cap_info(CENTRE + RADII[2] * unit(CAP - CENTRE))
    sphere = mne.make_sphere_model(CENTRE, RADII[2], relative_radii=np.divide(RADII, RADII[2]), sigmas=SIGMAS)
    found, expected = (
        gain - gain.mean(axis=0) for gain in (fields(info, SOURCES, spheres(3)), by_mne(info, sphere))
    )
    assert np.median(relative(found, expected)) < 0.05
    assert relative(found, expected).max() < 0.1


@pytest.mark.slow
def test_sources_next_to_the_skull_have_the_field_that_a_finer_mesh_gives():
    cortex = UPRIGHT(np.vstack([side["rr"] for side in template.source_space("oct4")]))
    shallow = cortex[np.argsort(UPRIGHT.surface(template.inner_skull()).heights(cortex))[-300:]]
    for info, layers in ((helmet_info(), 1), (cap_info(), 3)):
        gains = (fields(info, shallow, template_shells(UPRIGHT, layers, vertices=n)) for n in (None, 2000))
        errors = relative(*(gain - gain.mean(axis=0) for gain in gains))
        assert np.median(errors) < 0.06
        assert errors.max() < 0.2


def test_the_scalp_follows_the_digitised_points_and_the_shells_stay_nested():
    scalp = UPRIGHT.surface(template.scalp())
    upper = scalp.points[:, 2] > 0.01
    points = (scalp.points + 0.005 * np.sin(30 * scalp.points[:, 1:2]) * scalp.normals)[upper][::4]
    skull, middle, fitted = template_shells(UPRIGHT, 3, points).surfaces
    assert np.abs(fitted.heights(points)).mean() < 0.3 * np.abs(scalp.heights(points)).mean()
    assert max(middle.heights(skull.points).max(), fitted.heights(middle.points).max()) < -0.001


def test_a_point_is_projected_to_the_nearest_place_of_a_surface():
    scalp = spheres(1).surfaces[0]
    corners, shares = scalp.project(CAP)
    rng = np.random.default_rng(0)
    samples = (rng.dirichlet(np.ones(3) / 2, 60) @ scalp.points[scalp.triangles]).reshape(-1, 3)
    found = np.linalg.norm(np.einsum("pc,pcx->px", shares, scalp.points[corners]) - CAP, axis=1)
    assert (shares >= 0).all()
    assert (found <= [np.linalg.norm(samples - point, axis=1).min() + 1e-12 for point in CAP]).all()
