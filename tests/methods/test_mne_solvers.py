from dataclasses import replace

import numpy as np
import pytest

from dipolebench import InputError
from dipolebench.methods.interface.run import call_method
from dipolebench.reduction.reduce import reduce_average
from dipolebench.reduction.temporal import Timing
from dipolebench.scoring.peaks import image
from dipolebench.simulation.toy import toy_data_set

LINEAR = ("mne", "dspm", "sloreta", "eloreta", "lcmv")
OPTIONS = {name: {} for name in (*LINEAR, "gamma_map")} | {"rap_music": {"n_sources": 1}}


def run(name, problem, **options):
    return call_method(name, problem, OPTIONS[name] | options, "pooled")


@pytest.fixture(scope="module")
def problem():
    """With noise that is not white, so that a forgotten whitener shows."""
    toy = toy_data_set()
    mixing = np.eye(len(toy.mean)) + 0.05 * np.random.default_rng(0).standard_normal(toy.noise_cov.shape)
    return replace(toy, noise_cov=mixing @ toy.noise_cov @ mixing.T)


def assert_proportional(found, expected):
    assert np.allclose(found / np.linalg.norm(found), expected / np.linalg.norm(expected), atol=1e-6)


@pytest.mark.parametrize("depth", [0, 0.8])
def test_the_minimum_norms_are_their_closed_forms(problem, depth):
    gain, data = problem.whitener @ problem.lead_field, problem.whitener @ problem.reduced_mean
    variances = np.sum(gain**2, axis=0) ** -depth
    variances *= len(gain) / np.sum(variances * gain**2)
    kernel = variances[:, None] * gain.T @ np.linalg.inv(gain * variances @ gain.T + np.eye(len(gain)) / 9)
    mne, dspm, sloreta = (run(n, problem, snr=3, depth=depth, modes="reduced").currents for n in LINEAR[:3])
    assert np.allclose(mne, kernel @ data, 0, 1e-6 * abs(mne).max())
    assert_proportional(dspm, kernel @ data / np.linalg.norm(kernel, axis=1, keepdims=True))
    assert_proportional(sloreta, kernel @ data / np.sqrt(variances * np.vecdot(kernel, gain.T))[:, None])


def test_lcmv_is_the_unit_noise_gain_filter(problem):
    whitener = problem.whitener
    filters = np.linalg.solve(whitener @ problem.covariance @ whitener.T, whitener @ problem.lead_field)
    expected = (filters / np.linalg.norm(filters, axis=0)).T @ whitener @ problem.reduced_mean
    assert_proportional(run("lcmv", problem, reg=0, modes="reduced").currents, expected)


@pytest.mark.parametrize("name", ["gamma_map", "rap_music"])
def test_sparse_solvers_return_the_course_in_ampere_metres(problem, name):
    currents = run(name, problem).in_time().currents
    assert currents[27] == pytest.approx(1e-8 * np.sin(2 * np.pi * 10 * np.arange(64) / 200), abs=1.5e-9)


@pytest.mark.parametrize("name", OPTIONS)
def test_a_short_noise_free_window_and_a_silent_vertex_are_no_obstacle(name):
    model = toy_data_set().model
    model = replace(model, lead_field=model.lead_field * (np.arange(128) != 3), memo={})
    mean = np.outer(model.lead_field[:, 27], np.hanning(37))
    estimate = run(name, reduce_average(model, mean, 1, Timing(600.0, taper=False)))
    assert model.mesh.distances_mm(model.mesh.positions_mm[[27]])[0, image(estimate.currents).argmax()] < 12


def test_gamma_map_finds_nothing_in_noise_or_under_a_huge_alpha(problem):
    assert not run("gamma_map", toy_data_set(amplitude=0)).currents.any()
    assert not run("gamma_map", problem, alpha=1e12).currents.any()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("mne", {"snr": 0}, "snr must be positive"),
        ("dspm", {"depth": 2}, "depth must be"),
        ("lcmv", {"modes": "signl"}, "did you mean 'signal'"),
        ("gamma_map", {"alpha": 0}, "alpha"),
        ("rap_music", {"n_sources": 1.5}, "whole number"),
    ],
)
def test_bad_options_are_named(problem, name, options, message):
    with pytest.raises(InputError, match=message):
        run(name, problem, **options)
