import numpy as np
import pytest
from scipy.spatial import ConvexHull

from dipolebench.head.mesh import Mesh
from dipolebench.head.patches import patch_patterns
from dipolebench.report.figures.cortex import SIDE_VIEWS, Cortex, draw_cortex, mark_vertices
from dipolebench.report.figures.patches import patch
from dipolebench.report.figures.style import new_figure

RADIUS_MM = 50


def ball(n):
    """Evenly spread points on a sphere, with triangles wound outwards."""
    z, angle = np.linspace(-1, 1, n + 2)[1:-1], np.pi * (3 - np.sqrt(5)) * np.arange(n)
    points = np.column_stack([np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z])
    triangles = ConvexHull(points).simplices
    inward = np.linalg.det(points[triangles]) < 0
    triangles[inward] = triangles[inward, ::-1]
    return RADIUS_MM * points, triangles


def two_balls(n=600, winding=1):
    points, triangles = ball(n)
    both = np.vstack([triangles, triangles + n])[:, ::winding]
    return Cortex(np.vstack([points, points]), both, np.arange(2 * n) < n, pixels=120)


def test_a_ball_is_a_disc_that_shows_its_near_side():
    cortex = two_balls()
    seen = cortex.project("left lateral")
    assert seen.covered.sum() == pytest.approx(np.pi * (120 / 1.08 / 2) ** 2, rel=0.02)
    x, y, z = (seen.sample(coordinate) for coordinate in cortex.inflated_mm.T)
    assert x.mean() == pytest.approx(-2 / 3 * RADIUS_MM, rel=0.02)
    rows, columns = np.nonzero(seen.covered)
    assert np.corrcoef(rows, z)[0, 1] > 0.9999
    assert np.corrcoef(columns, y)[0, 1] < -0.9999  # the nose points left


@pytest.mark.parametrize("winding", [1, -1])
def test_a_vertex_is_marked_in_the_one_side_view_that_faces_it(winding):
    cortex = two_balls(winding=winding)
    x = cortex.inflated_mm[:600, 0]
    vertices = np.array([x.argmin(), x.argmax(), 600 + x.argmin(), 600 + x.argmax()])
    assert list(cortex.best_views(vertices)) == [
        "left lateral",
        "left medial",
        "right medial",
        "right lateral",
    ]
    axes = new_figure(1).add_subplot()
    mark_vertices(axes, cortex, "right medial", vertices)
    np.testing.assert_allclose(axes.collections[0].get_offsets(), [[60, 60]], atol=6)


def test_activity_colours_only_the_views_that_can_see_it():
    cortex, coloured = two_balls(), set()
    values = 1.0 * (cortex.is_left & (cortex.inflated_mm[:, 0] < -30))
    for view in (*SIDE_VIEWS, "dorsal", "ventral"):
        axes = new_figure(1).add_subplot()
        draw_cortex(axes, cortex, view, values)
        if np.ptp(axes.images[0].get_array(), axis=2).any():
            coloured.add(view)
    assert coloured == {"left lateral", "dorsal", "ventral"}


def test_a_source_space_without_triangles_is_drawn_as_dots():
    points, triangles = ball(100)
    axes = new_figure(1).add_subplot()
    draw_cortex(axes, Cortex(points, triangles[:0], points[:, 0] < 0), "dorsal", 1.0 * (np.arange(100) < 7))
    assert [len(dots.get_offsets()) for dots in axes.collections] == [100, 7]


@pytest.mark.parametrize("smoothness", [0.2, 0.8])
def test_the_patch_that_is_drawn_is_the_one_of_the_whole_mesh(smoothness):
    mesh = Mesh(*ball(2000))
    whole = patch_patterns(mesh, np.array([900]), smoothness).toarray()[:, 0]
    np.testing.assert_allclose(patch(mesh, 900, smoothness), whole / whole.max(), atol=1e-9)
