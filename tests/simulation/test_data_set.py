import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import ks_2samp

from dipolebench.head.head import Head
from dipolebench.reduction.model import model_of
from dipolebench.reduction.reduce import reduce_trials
from dipolebench.reduction.temporal import Timing
from dipolebench.simulation.configurations import CONFIGURATIONS
from dipolebench.simulation.courses import draw_courses
from dipolebench.simulation.data_set import Simulator, noise_sd
from dipolebench.simulation.locations import choose_locations
from dipolebench.simulation.toy import toy_head


def toy_simulator(types, n_trials, modes):
    lead_field, mesh = toy_head()
    lead_field = lead_field * np.where(types == "eeg", 1e6, 1)[:, None]
    head = Head(lead_field, np.arange(60), types, mesh, mesh.positions_mm, np.arange(128) < 64)
    return Simulator(head, model_of(head, modes), None, None, 0, n_trials, 24, Timing(200, max_modes=3))


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_sources_have_the_configurations_number_places_and_correlation(paper_simulator, name):
    kind = CONFIGURATIONS[name]
    for location in range(10):
        truth = paper_simulator.truth(name, location)
        assert truth.courses.shape == (kind.n_sources, 161)
        assert np.isin(truth.vertices, paper_simulator.centres).all()
        assert (pdist(truth.positions_mm) >= 15).all()
        for a, b in itertools.combinations(truth.courses, 2):
            r = np.corrcoef(a, b)[0, 1]
            assert r > 0.8 if kind.correlated else abs(r) < 0.3
        if kind.symmetric:
            assert np.linalg.norm(truth.positions_mm[0] * [-1, 1, 1] - truth.positions_mm[1]) < 10


@pytest.mark.parametrize("snr_db", [-30, 0, 10])
def test_the_measured_snr_is_the_one_asked_for(paper_simulator, snr_db):
    measured = []
    for location in range(5):
        truth, problem = paper_simulator.data_set("two_asym_low", snr_db, location)
        signal = paper_simulator.head.lead_field[:, truth.vertices] @ truth.courses
        in_mean = np.sqrt(100) * np.std(problem.mean - problem.model.projector @ signal)
        in_residuals = np.sqrt(problem.noise_cov.diagonal().mean())
        measured.append(20 * np.log10(np.sqrt(np.mean(signal**2, axis=1)).mean() / [in_mean, in_residuals]))
    np.testing.assert_allclose(np.mean(measured, axis=0), snr_db, atol=0.1)


@pytest.mark.parametrize(("n_types", "n_trials"), [(1, 2), (1, 12), (2, 12)])
@pytest.mark.slow
def test_drawing_only_the_statistics_has_the_distribution_of_drawing_every_trial(n_types, n_trials):
    simulator = toy_simulator(np.array(["mag", "eeg"])[np.arange(60) % n_types], n_trials, modes=6)
    head, model, rng = simulator.head, simulator.model, np.random.default_rng(1)
    signal = np.outer(head.lead_field[:, 27], np.sin(np.arange(24) / 3))
    sd = noise_sd(signal, head.channel_types, -15)[:, None]

    def direct():
        trials = signal + sd * rng.standard_normal((n_trials, *signal.shape))
        return reduce_trials(model, model.projector @ trials, simulator.timing)

    def summary(p):
        c, first = p.covariance, p.temporal_modes[:, 0]
        return [
            c.trace(),
            c[0, 1],
            np.linalg.eigvalsh(c)[0],
            first[12] ** 2,
            p.noise_cov.trace(),
            c.trace() / p.noise_cov.trace(),
        ]

    fast = np.array([summary(simulator.observe(signal, -15, rng)) for _ in range(1000)])
    slow = np.array([summary(direct()) for _ in range(1000)])
    assert ks_2samp(fast, slow).pvalue.min() > 1e-3


def test_three_uncorrelated_courses_exist_at_a_high_sampling_rate():
    courses, _ = draw_courses(CONFIGURATIONS["three_low"], 1600, 2000, np.random.default_rng(0))
    assert np.abs(np.corrcoef(courses) - np.eye(3)).max() < 0.3


def test_each_sensor_type_gets_its_own_noise_level():
    signal = np.array([[3, -3], [1, 1], [200, 200]])
    np.testing.assert_allclose(noise_sd(signal, np.array(["mag", "mag", "eeg"]), 20), [0.2, 0.2, 20])


def test_a_data_set_depends_on_its_seed_and_coordinates_alone(paper_simulator):
    def mean(simulator, *coordinates):
        return simulator.data_set(*coordinates)[1].mean

    first = mean(paper_simulator, "single", 0, 3)
    assert not np.array_equal(first, mean(paper_simulator, "single", 0, 4))
    assert not np.array_equal(first, mean(replace(paper_simulator, seed=1), "single", 0, 3))
    np.testing.assert_array_equal(first, mean(paper_simulator, "single", -0.0, 3))


def test_locations_overlap_less_than_random_ones_and_do_not_depend_on_their_count(paper_simulator):
    head, centres, chosen = paper_simulator.head, paper_simulator.centres, paper_simulator.locations
    many = choose_locations(head, centres, 120, seed=0)
    np.testing.assert_array_equal(many[:50], chosen)
    assert len(set(many[:, 0])) == 120

    def overlap(vertices):
        return np.abs(np.corrcoef(head.lead_field[:, vertices].T)).mean()

    rng = np.random.default_rng(0)
    assert overlap(chosen[:, 0]) < min(
        overlap(rng.choice(centres.ravel(), 50, replace=False)) for _ in range(50)
    )
