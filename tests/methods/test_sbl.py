from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from dipolebench import InputError
from dipolebench.head.mesh import Mesh
from dipolebench.head.settings import HeadSettings
from dipolebench.methods.sbl import sbl
from dipolebench.reduction.model import reduce_head
from dipolebench.reduction.reduce import reduce_average
from dipolebench.reduction.temporal import Timing
from dipolebench.scoring.scores import score
from dipolebench.simulation.configurations import CONFIGURATIONS
from dipolebench.simulation.realistic import RealisticSimulator, draw_locations
from dipolebench.simulation.scenarios import Scenario
from dipolebench.simulation.toy import toy_data_set
from dipolebench.solvers.subspace import signal_modes

WAVE = 1e-8 * np.sin(2 * np.pi * 10 * np.arange(161) / 200)


def support(estimate):
    return np.flatnonzero(estimate.currents.any(axis=1)).tolist()


def noisy(model, signal, sd, seed=0):
    mean = signal + sd * np.random.default_rng(seed).standard_normal(signal.shape)
    return reduce_average(model, mean, 1, Timing(200.0), sd**2 * np.eye(len(mean)))


@pytest.mark.slow
def test_a_noise_free_source_is_found_exactly_wherever_it_is(paper_simulator):
    model = paper_simulator.model
    weakest = np.argsort(model.column_power)[:10]
    for vertex in [0, 4097, 4098, 8195, *weakest, *range(50, 8196, 150)]:
        estimate = sbl(reduce_average(model, np.outer(model.lead_field[:, vertex], WAVE), 1, Timing(200.0)))
        assert support(estimate) == [vertex]
        assert estimate.in_time().currents[vertex] == pytest.approx(WAVE, abs=2e-9)


@pytest.mark.parametrize(("vertices", "within_mm"), [([700, 5000], 8), ([700, 3000, 5000], 25)])
def test_sources_with_one_and_the_same_course_are_told_apart(paper_simulator, vertices, within_mm):
    model = paper_simulator.model
    signal = np.outer(model.lead_field[:, vertices] @ model.column_power[vertices] ** -0.5, WAVE)
    estimate = sbl(noisy(model, signal, signal.std()))
    assert len(support(estimate)) == len(vertices)
    assert (
        model.mesh.distances_mm(model.mesh.positions_mm[vertices])[:, support(estimate)].min(axis=1).max()
        < within_mm
    )


@pytest.mark.parametrize("seed", range(5))
def test_noise_gives_no_source_even_if_it_is_short_smooth_and_understated(paper_simulator, seed):
    model = paper_simulator.model
    assert support(sbl(noisy(model, np.zeros((len(model.projector), 161)), 1e-13, seed))) == []
    smooth = gaussian_filter1d(np.random.default_rng(seed).standard_normal((len(model.projector), 37)), 3)
    problem = reduce_average(
        model, smooth, 1, Timing(600.0, taper=False), smooth.var() / 10 * np.eye(len(smooth))
    )
    estimate = sbl(problem)
    assert not len(estimate.dipoles.locations)
    assert np.isfinite(estimate.free_energy)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_currents_scale_with_the_data_and_ignore_the_stated_noise_level(scale):
    problem = toy_data_set()
    scaled = replace(
        problem,
        mean=scale * problem.mean,
        covariance=scale**2 * problem.covariance,
        noise_cov=100 * scale**2 * problem.noise_cov,
    )
    expected = sbl(problem).in_time().currents
    assert np.allclose(sbl(scaled).in_time().currents / scale, expected, 0, 1e-4 * expected.max())


def test_a_dipole_in_a_volume_is_one_location_with_its_orientation(small_forward):
    forward, _ = small_forward
    gain = np.asarray(forward["sol"]["data"][:306], float)
    axes = np.tile(np.eye(3), (forward["nsource"], 1, 1))
    mesh = Mesh(1000 * forward["source_rr"].repeat(3, axis=0), np.zeros((0, 3), int))
    model = replace(reduce_head(gain, mesh), axes=axes)
    block = model.lead_field[:, 300:303]
    moment = np.array([0.6, 0.8]) @ np.linalg.svd(block)[2][:2]  # tangential: the rest is silent
    signal = np.outer(block @ moment, WAVE)
    estimate = sbl(noisy(model, signal, signal.std()))
    assert support(estimate) == [300, 301, 302]
    assert estimate.in_time().currents[300:303] == pytest.approx(np.outer(moment, WAVE), abs=2.5e-9)


@pytest.mark.parametrize(("scenario", "most_missed"), [("ideal", 0.03), ("mismatch", 0.06)])
@pytest.mark.slow
def test_it_finds_the_sources_and_their_number(paper_simulator, scenario, most_missed):
    simulator = RealisticSimulator(paper_simulator, HeadSettings(meg="ctf275"), Scenario(scenario))
    rows = []
    for truth, problem in simulator.data_sets(
        draw_locations(paper_simulator, list(CONFIGURATIONS), [-20, 10], 5)
    ):
        estimate = sbl(problem)
        scores = score(estimate, problem, truth, ["recall", "sai"])
        rows.append((scores["recall"][6], scores["sai"][6], len(support(estimate)) == len(truth.vertices)))
    recall, sai, counted = np.mean(rows, axis=0)
    assert recall > 1 - most_missed
    assert sai > 0.97
    assert counted > 0.9


@pytest.mark.parametrize("rank", range(4))
def test_signal_modes_span_the_courses(paper_simulator, rank):
    model, rng = paper_simulator.model, np.random.default_rng(rank)
    courses = np.cos(np.pi / 161 * np.outer(np.arange(10, 10 + rank), np.arange(161) + 0.5))
    modes = signal_modes(noisy(model, rng.standard_normal((len(model.projector), rank)) @ courses, 1.0))
    assert modes.shape[1] == rank
    assert np.allclose(np.linalg.norm(courses @ modes, axis=1), np.linalg.norm(courses, axis=1), rtol=0.02)


def test_a_bad_option_is_named():
    with pytest.raises(InputError, match=r"model_error \(2\)"):
        sbl(toy_data_set(), model_error=2)
