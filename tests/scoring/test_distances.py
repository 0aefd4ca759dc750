import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment, linprog
from scipy.stats import wasserstein_distance

from dipolebench import Estimate
from dipolebench.scoring.calibration import tally
from dipolebench.scoring.distances import match
from dipolebench.scoring.scores import score
from dipolebench.scoring.transport import earth_movers_distance
from dipolebench.simulation.toy import toy_data_set
from dipolebench.simulation.truth import Truth

PROBLEM = toy_data_set()
MESH = PROBLEM.mesh  # two sheets of 8 x 8 vertices, 8 mm apart
PHASE = np.linspace(0, 2 * np.pi, 40, endpoint=False)
COURSES = np.array([np.sin(PHASE), np.cos(PHASE)])
TRUTH = Truth(np.array([9, 100]), MESH.positions_mm[[9, 100]], COURSES)
seeds = st.integers(0, 2**32)


def distance_scores(estimate):
    names = ["localisation_error_mm", "emd_mm", "dispersion_mm", "course_correlation"]
    return {name: float(value) for name, value in score(estimate, PROBLEM, TRUTH, names).items()}


def scores_of(courses):
    currents = np.zeros((128, 40))
    currents[list(courses)] = np.reshape(list(courses.values()), (-1, 40))
    return distance_scores(Estimate(currents))


def test_the_truth_scores_perfectly_with_either_sign():
    expected = {"localisation_error_mm": 0, "emd_mm": 0, "dispersion_mm": 0, "course_correlation": 1}
    assert scores_of({9: COURSES[0], 100: -COURSES[1]}) == pytest.approx(expected, abs=1e-9)


def test_one_source_one_step_off_with_a_mixed_course():
    scores = scores_of({10: COURSES.sum(axis=0) / np.sqrt(2), 100: COURSES[1]})
    expected = {
        "localisation_error_mm": 4,
        "emd_mm": 4,
        "dispersion_mm": np.sqrt(32),
        "course_correlation": (np.sqrt(0.5) + 1) / 2,
    }
    assert scores == pytest.approx(expected)


def test_a_missed_source_counts_in_every_score_but_dispersion():
    distances = MESH.distances_mm(TRUTH.positions_mm)
    expected = {
        "localisation_error_mm": distances[1].mean() / 2,
        "emd_mm": distances[1, 9] / 2,
        "dispersion_mm": 0,
        "course_correlation": 0.5,
    }
    assert scores_of({9: COURSES[0]}) == pytest.approx(expected)


def test_an_empty_estimate_scores_as_a_blind_guess():
    scores, distances = scores_of({}), MESH.distances_mm(TRUTH.positions_mm)
    assert scores["localisation_error_mm"] == pytest.approx(distances.mean())
    assert scores["emd_mm"] >= distances.min(axis=0).mean()
    assert scores["course_correlation"] == 0


def test_a_temporal_basis_does_not_change_the_scores():
    rng = np.random.default_rng(0)
    estimate = Estimate(rng.standard_normal((128, 3)), basis=np.linalg.qr(rng.standard_normal((40, 3)))[0])
    assert distance_scores(estimate) == pytest.approx(distance_scores(estimate.in_time()))


@given(seeds, st.integers(1, 3), st.integers(1, 5))
def test_matching_agrees_with_the_hungarian_method(seed, k, n_peaks):
    rng = np.random.default_rng(seed)
    distances, peaks = rng.random((k, 20)), rng.permutation(20)[: k + n_peaks - 1]
    rows, columns = linear_sum_assignment(distances[:, peaks[:k]])
    matched, gaps = match(distances, peaks)
    assert matched.tolist() == peaks[columns].tolist()
    assert gaps == pytest.approx(distances[rows, peaks[columns]])


@given(seeds, st.integers(1, 4), st.integers(1, 40), st.booleans())
def test_transport_agrees_with_a_linear_programme(seed, k, n, ties):
    rng = np.random.default_rng(seed)
    masses, targets, costs = rng.random(n) ** 4, rng.random(k) + 0.01, rng.random((k, n))
    masses[1:] *= rng.random(n - 1) < 0.8
    costs = np.round(3 * costs) if ties else costs
    sums = np.vstack([np.kron(np.eye(k), np.ones(n)), np.kron(np.ones(k), np.eye(n))])
    best = linprog(costs.ravel(), A_eq=sums, b_eq=np.append(targets / targets.sum(), masses / masses.sum()))
    assert earth_movers_distance(masses, targets, costs) == pytest.approx(best.fun, abs=1e-6)


def test_transport_on_a_line_at_the_size_of_a_cortex():
    rng = np.random.default_rng(0)
    points, sources, masses, targets = rng.random(8196), rng.random(3), rng.random(8196), [0.7, 0.1, 0.2]
    found = earth_movers_distance(masses, np.array(targets), abs(points - sources[:, None]))
    assert found == pytest.approx(wasserstein_distance(points, sources, masses, targets))


def test_support_frequencies_are_tallied_in_their_bins():
    frequencies = np.zeros(128)
    frequencies[[9, 10, 63, 100]] = 1, 0.95, 0.1, 0.4
    sums = tally(frequencies, MESH, TRUTH)
    assert sums["support_count"].tolist() == [1, 0, 1, 0, 0, 2]
    assert sums["support_frequency_sum"] == pytest.approx([0.1, 0, 0.4, 0, 0, 1.95])
    assert sums["support_exact"].tolist() == [0, 0, 1, 0, 0, 1]
    assert sums["support_near"][:, 6].tolist() == [0, 0, 1, 0, 0, 2]
    assert sums["support_near"][:, 0].tolist() == [0, 0, 1, 0, 0, 1]
