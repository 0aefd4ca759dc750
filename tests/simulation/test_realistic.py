from dataclasses import replace

import numpy as np
import pytest
from scipy.fft import dct
from scipy.spatial.distance import pdist

from dipolebench import InputError
from dipolebench.head.build import build_head
from dipolebench.head.settings import HeadSettings
from dipolebench.simulation import dynamics
from dipolebench.simulation.data_set import noise_sd
from dipolebench.simulation.fine_cortex import FineCortex
from dipolebench.simulation.realistic import RealisticSimulator, draw_locations
from dipolebench.simulation.scenarios import Scenario, effects_of
from dipolebench.simulation.true_head import TrueHead

CTF = HeadSettings(meg="ctf275")
STILL = np.zeros(3)


@pytest.fixture(scope="module")
def true_head(paper_head):
    return TrueHead(CTF, paper_head)


@pytest.fixture(scope="module")
def cortex(true_head, paper_simulator):
    return FineCortex(
        true_head.mesh, true_head.is_left, paper_simulator.head.mesh.positions_mm, paper_simulator.centres
    )


def one(study, name, case, **sizes):
    (data_set,) = RealisticSimulator(study, CTF, Scenario(name, sizes)).data_sets([case])
    return data_set


def relative(changed, original):
    return np.median(np.linalg.norm(changed - original, axis=0) / np.linalg.norm(original, axis=0))


def test_names_combine_and_a_typo_is_named():
    assert effects_of("mismatch+jitter") == {"off_grid", "coregistration", "jitter"}
    with pytest.raises(InputError, match="did you mean 'jitter'"):
        effects_of("mismatch+jiter")


def test_ideal_data_are_the_studys(paper_simulator):
    case = ("three_low", -10.0, 3)
    assert np.array_equal(
        one(paper_simulator, "ideal", case)[1].mean, paper_simulator.data_set(*case)[1].mean
    )


def test_a_conditions_locations_do_not_depend_on_the_rest_of_the_grid(paper_simulator):
    few = draw_locations(paper_simulator, ["single"], [0], 2)
    many = draw_locations(paper_simulator, ["three_low", "single"], [-10, 0], 3)
    assert few == many[-3:-1]
    assert len({location for _, _, location in many}) > 3


def test_the_true_head_is_the_model_until_it_is_moved(true_head, cortex, paper_head):
    vertices, model = cortex.of_grid[::400], paper_head.lead_field[:, ::400]
    assert relative(true_head.fields(vertices, STILL, wrong_conductor=False)[0], model) < 1e-5
    small, large = (
        relative(true_head.fields(vertices, np.array([mm, 0, 0]), wrong_conductor=False)[0], model)
        for mm in (0.3, 3)
    )
    assert 0.03 < large < 0.2
    assert large / small == pytest.approx(10, rel=0.1)


def test_meg_and_eeg_both_feel_the_shift_and_the_wrong_conductor(monkeypatch):
    monkeypatch.setattr("dipolebench.simulation.true_head.SKULL_VERTICES", 642)  # quicker
    settings = HeadSettings(meg="ctf151", eeg="biosemi32", spacing="oct4")
    head = build_head(settings)
    true_head = TrueHead(settings, head)
    vertices = FineCortex(true_head.mesh, true_head.is_left, head.mesh.positions_mm, np.arange(2)).of_grid[
        ::30
    ]
    same = true_head.fields(vertices, STILL, wrong_conductor=False)[0]
    moved = true_head.fields(vertices, np.array([0, 3.0, 0]), wrong_conductor=False)[0]
    wrong = true_head.fields(vertices, STILL, wrong_conductor=True)[0]
    for rows in (head.channel_types == "eeg", head.channel_types != "eeg"):
        assert relative(same[rows], head.lead_field[rows, ::30]) < 1e-4
        assert 0.01 < relative(moved[rows], same[rows]) < 0.2
        assert 0.05 < relative(wrong[rows], same[rows]) < 0.8


def test_off_grid_sources_leave_the_grid_stay_apart_and_mirror(cortex, paper_simulator):
    rng = np.random.default_rng(0)
    for location in range(20):
        for name in ("two_sym_low", "three_low"):
            centres = paper_simulator.truth(name, location).vertices
            vertices = cortex.scatter(centres, rng, symmetric=name == "two_sym_low")
            positions = cortex.mesh.positions_mm[vertices]
            assert paper_simulator.head.mesh.distances_mm(positions).min() > 0.1
            assert pdist(positions).min() >= 15
            if name == "two_sym_low":
                assert np.linalg.norm(positions[0] * [-1, 1, 1] - positions[1]) < 10


def test_a_patch_has_the_spread_that_was_asked_for(cortex):
    members, shares = cortex.patch(5000, 6.0)
    gaps = cortex.mesh.distances_mm(cortex.mesh.positions_mm[[5000]])[0, members]
    assert shares.sum() == pytest.approx(1)
    assert members[shares.argmax()] == 5000
    assert 8 < gaps.max() <= 12


def test_mismatched_data_come_from_where_the_truth_says(paper_simulator, true_head):
    truth, problem = one(paper_simulator, "mismatch", ("two_asym_low", 60.0, 0), coregistration_mm=0)
    vertices = true_head.mesh.distances_mm(truth.positions_mm).argmin(axis=1)
    fields = paper_simulator.model.projector @ true_head.fields(vertices, STILL, wrong_conductor=False)[0]
    assert relative(problem.mean, fields @ truth.courses) < 1e-3
    assert relative(problem.mean, problem.lead_field[:, truth.vertices] @ truth.courses) > 1e-2


def test_brain_noise_keeps_the_snr_and_is_correlated_in_space(paper_simulator):
    study = replace(paper_simulator, n_trials=30)
    truth, problem = one(study, "brain_noise", ("single", 0.0, 0))
    variance = (
        noise_sd(study.head.lead_field[:, truth.vertices] @ truth.courses, study.head.channel_types, 0)[0]
        ** 2
    )
    # The brain's half of all 274 channels lies in the modes, and the sensors' half is spread evenly.
    assert np.trace(problem.noise_cov) == pytest.approx(variance * (274 + len(problem.mean)) / 2, rel=0.1)
    assert problem.noise_cov[0, 0] > 10 * problem.noise_cov[-1, -1]


def test_pink_noise_has_unit_variance_and_a_slope_of_minus_one():
    noise = dynamics.pink_noise((4000, 64), np.random.default_rng(0))
    power = np.mean(dct(noise, norm="ortho") ** 2, axis=0)[1:]
    assert noise.var() == pytest.approx(1, rel=0.03)
    assert np.polyfit(np.log(np.arange(1, 64)), np.log(power), 1)[0] == pytest.approx(-1, abs=0.02)


def test_jitter_damps_a_sinusoid_by_its_characteristic_function():
    course = np.sin(2 * np.pi * np.arange(400) / 80)[None]
    mean = dynamics.jittered(course, 5000, 12.0, np.random.default_rng(0)).mean(axis=0)
    assert abs(mean[0, 100:300]).max() == pytest.approx(np.exp(-((2 * np.pi * 12 / 80) ** 2) / 2), rel=0.03)


def test_unequal_bursts_reach_the_truth_and_the_data(paper_simulator):
    case = ("three_high", 60.0, 1)
    ideal = one(paper_simulator, "ideal", case)[0]
    truth, problem = one(paper_simulator, "unequal+bursts", case)
    envelopes = truth.courses / ideal.courses
    assert np.sort(envelopes.max(axis=1)) == pytest.approx([1 / 3, 3**-0.5, 1])
    assert envelopes[0].sum() / envelopes[0].max() == pytest.approx(5 * np.sqrt(2 * np.pi), rel=1e-2)
    assert len(set(envelopes.argmax(axis=1))) == 1
    assert np.allclose(
        problem.mean, problem.lead_field[:, truth.vertices] @ truth.courses, 0, 1e-3 * problem.mean.max()
    )
