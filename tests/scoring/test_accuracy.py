import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from dipolebench import Estimate
from dipolebench.head.mesh import Mesh
from dipolebench.scoring.accuracy import SEARCH_SIZES_MM, recall, spatial_accuracy, temporal_accuracy
from dipolebench.scoring.peaks import find_peaks
from dipolebench.scoring.scores import score
from dipolebench.simulation.toy import toy_data_set
from dipolebench.simulation.truth import Truth

# A strip in which vertex i lies at 4 i mm and touches i - 2 to i + 2.
STRIP = Mesh(np.outer(np.arange(16) * 4.0, [1, 0, 0]), np.arange(14)[:, None] + np.arange(3))
AT_14_MM = 6


def strip_image(**values):
    image = np.zeros(16)
    image[[int(name[1:]) for name in values]] = list(values.values())
    return image


def sai_and_recall(image, sources_mm):
    peaks = find_peaks(image, STRIP)
    gaps = STRIP.distances_mm(sources_mm)[:, peaks]
    return spatial_accuracy(image[peaks], gaps.min(axis=0)), recall(gaps)


def truth_in(problem):
    return Truth(np.array([27]), problem.mesh.positions_mm[[27]], problem.mean[:1])


def test_peaks_are_local_maxima_of_at_least_five_percent_largest_first():
    assert find_peaks(strip_image(v0=5, v1=4, v5=100, v9=4.9, v13=30), STRIP).tolist() == [5, 13, 0]


def test_sai_is_the_mean_share_of_true_positives_by_size():
    # The source is at 0 mm. Peaks: 4 at 40 mm, 3 at 4 mm, 1 at 20 mm.
    sai, found = sai_and_recall(strip_image(v10=4, v1=3, v5=1), np.zeros((1, 3)))
    assert sai[0] == 0
    assert sai[AT_14_MM] == pytest.approx((0 / 4 + 3 / 7 + 3 / 8) / 3)
    assert sai[-1] == pytest.approx((0 / 4 + 3 / 7 + 4 / 8) / 3)
    assert not found.any()  # the largest peak is false


def test_sai_does_not_see_a_missed_source_but_recall_does():
    sai, found = sai_and_recall(strip_image(v1=1), STRIP.positions_mm[[0, 3]])
    assert (sai[AT_14_MM], found[AT_14_MM]) == (1, 0.5)


@given(st.integers(1, 3), st.integers(1, 5), st.integers(0, 1000))
def test_recall_is_the_largest_one_to_one_matching(k, n_peaks, seed):
    gaps = np.random.default_rng(seed).uniform(0, 40, (k, n_peaks))
    for size, found in zip(SEARCH_SIZES_MM, recall(gaps), strict=True):
        near = gaps[:, :k] <= size
        assert found == pytest.approx(near[linear_sum_assignment(near, maximize=True)].sum() / k)


def test_tai_is_r_squared_from_the_vertices_within_the_search_size():
    data = np.array([[3.0, -1], [1, -1]])  # about their means: 8 + 2
    currents = np.array([[2.0, -1], [1, -1], [9, 9]])
    tai = temporal_accuracy(data, np.array([[1.0, 0, 1], [0, 1, 1]]), currents, np.array([0, 10, 31]))
    assert tai[0] == pytest.approx(1 - (1 + 2) / 10)
    assert tai[AT_14_MM] == tai[-1] == pytest.approx(1 - 1 / 10)
    assert np.isnan(temporal_accuracy(data[:, :1], np.eye(2), data[:, :1], np.zeros(2))).all()


def test_an_empty_estimate_is_a_miss():
    problem = toy_data_set()
    scores = score(Estimate(np.zeros((128, 64))), problem, truth_in(problem))
    assert not scores["sai"].any()
    assert not scores["recall"].any()


def test_scores_do_not_depend_on_the_temporal_basis_of_the_estimate():
    problem, rng = toy_data_set(amplitude=1e-9), np.random.default_rng(0)
    modes, source = problem.temporal_modes, truth_in(problem)
    compact = Estimate(1e-10 * rng.standard_normal((128, modes.shape[1])), 0.0, modes)
    for name, values in score(compact, problem, source).items():
        np.testing.assert_allclose(score(compact.in_time(), problem, source)[name], values, equal_nan=False)


def test_rounding_error_does_not_order_equal_peaks():
    values = np.zeros(16)
    values[[2, 9]] = 1e-20, np.nextafter(1e-20, 1)
    assert find_peaks(values, STRIP).tolist() == [2, 9]
