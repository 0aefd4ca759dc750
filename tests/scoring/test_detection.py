import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.stats import mannwhitneyu

from dipolebench.scoring.accuracy import SEARCH_SIZES_MM
from dipolebench.scoring.detection import false_sources, roc_area
from dipolebench.scoring.scores import SCORES, score
from dipolebench.simulation.toy import toy_data_set
from dipolebench.simulation.truth import Truth
from dipolebench.solvers.estimate import Dipoles, Estimate

PROBLEM, AT_14_MM = toy_data_set(), 6
POSITIONS = PROBLEM.mesh.positions_mm
TRUTH = Truth(np.array([27, 91]), POSITIONS[[27, 91]], np.array([np.hanning(64)] * 2))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 3), st.integers(0, 6), st.integers(0, 999))
def test_false_sources_are_those_that_the_largest_matching_leaves(k, n, seed):
    gaps = np.random.default_rng(seed).uniform(0, 40, (k, n))
    paired = [
        near[linear_sum_assignment(near, True)].sum() for near in gaps <= SEARCH_SIZES_MM[:, None, None]
    ]
    assert false_sources(gaps).tolist() == [n - count for count in paired]


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 999))
def test_the_roc_area_is_the_mann_whitney_statistic_with_ties(seed):
    image, distances = (
        np.random.default_rng(seed).poisson(2, 128),
        PROBLEM.mesh.distances_mm(POSITIONS[[3, 90]]),
    )
    for area, near in zip(
        roc_area(image, distances), distances <= SEARCH_SIZES_MM[:, None, None], strict=True
    ):
        heights, empty = [image[row].max() for row in near], image[~near.any(axis=0)]
        assert np.isclose(area, mannwhitneyu(heights, empty, method="asymptotic")[0] / 2 / len(empty))


def scored(heights, dipoles=None):
    currents = np.zeros((128, 64))
    currents[list(heights)] = np.outer(list(heights.values()), np.hanning(64))
    return score(Estimate(currents, dipoles=dipoles), PROBLEM, TRUTH, SCORES)


def test_a_second_lobe_takes_no_sources_place_once_merged():
    scores = scored({27: 1.0, 29: 0.9, 91: 0.8, 120: 0.5})
    assert [scores[name][AT_14_MM] for name in ("recall", "merged_recall", "false_sources")] == [0.5, 1, 1]
    assert scores["merged_error_mm"] == 0 < scores["localisation_error_mm"]
    assert np.isnan(scores["radius_coverage"])


def test_a_methods_own_dipoles_count_where_it_put_them():
    positions = TRUTH.positions_mm + np.array([[0, 0, 2.0], [0, 0, 6.0]])
    scores = scored(
        {0: 1.0, 127: 1.0}, Dipoles(np.array([0, 127]), None, None, positions, np.full(2, 5.0), None)
    )
    assert (scores["merged_error_mm"], scores["radius_coverage"], scores["recall"][AT_14_MM]) == (4, 0.5, 0)


def test_an_empty_estimate_finds_nothing_and_is_at_chance():
    scores = scored({})
    assert not scores["merged_recall"].any()
    assert not scores["false_sources"].any()
    assert (scores["roc_area"] == 0.5).all()
