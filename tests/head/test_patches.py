import math

import numpy as np
import pytest
from scipy.linalg import expm
from scipy.spatial.distance import cdist

from dipolebench.head.patches import library, patch_patterns, spread_centres
from dipolebench.simulation.toy import toy_head


def laplacian(mesh):
    adjacency = np.zeros((len(mesh.positions_mm),) * 2)
    for a, b, c in mesh.triangles:
        adjacency[[a, b, c, b, c, a], [b, c, a, a, b, c]] = 1
    return adjacency - np.diag(adjacency.sum(axis=0))


@pytest.mark.parametrize("smoothness", [0.2, 0.6, 0.8])
def test_patches_are_columns_of_the_squared_smoother(smoothness):
    _, mesh = toy_head()
    generator = smoothness / 2 * laplacian(mesh)
    series = sum(np.linalg.matrix_power(generator, i) / math.factorial(i) for i in range(8))
    kernel = expm(generator) if smoothness > 0.6 else series
    kernel[kernel < np.exp(-8)] = 0
    patterns = patch_patterns(mesh, np.array([[3, 67], [27, 91], [27, 91]]), smoothness)
    np.testing.assert_allclose(patterns.toarray(), (kernel @ kernel)[:, [3, 27, 27, 67, 91, 91]], atol=1e-9)


def test_the_bilateral_library_adds_each_mirror_sum():
    lead_field, mesh = toy_head()
    patterns = patch_patterns(mesh, spread_centres(mesh, 5))
    both = library(patterns, lead_field, bilateral=True)
    dense, variances = both.spread(np.eye(15)), np.arange(15.0)
    np.testing.assert_allclose(dense[:, :10], patterns.toarray())
    np.testing.assert_allclose(both.spread(np.eye(15)[:, [12]]), dense[:, [12]])
    overlapping = library(patch_patterns(mesh, np.array([[3, 4], [20, 27]])), lead_field, bilateral=True)
    for patches, own in ((both, variances), (overlapping, variances[:6])):
        np.testing.assert_allclose(patches.diagonal(own), patches.spread(np.eye(len(own))) ** 2 @ own)
    assert len(library(patterns, lead_field, bilateral=False).fields) == 10
    np.testing.assert_allclose(dense[:, 10:], dense[:, :5] + dense[:, 5:10])
    np.testing.assert_allclose(both.fields, (lead_field @ dense).T)


def test_centres_cover_the_cortex_and_mirror_into_the_other_hemisphere(paper_head):
    positions, centres = paper_head.mesh.positions_mm, spread_centres(paper_head.mesh)
    assert len(set(centres[:, 0])) == 256
    assert paper_head.is_left[centres[:, 0]].all()
    nearest = 4098 + cdist(positions[centres[:, 0]] * [-1, 1, 1], positions[4098:]).argmin(axis=1)
    np.testing.assert_array_equal(centres[:, 1], nearest)
    assert cdist(positions[:4098], positions[centres[:, 0]]).min(axis=1).max() < 12
