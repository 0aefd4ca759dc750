from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import kstest

from dipolebench.simulation.toy import toy_data_set
from dipolebench.solvers.response import agreement_p_value, either, response_p_value

PROBLEM = toy_data_set()
MODES = len(PROBLEM.mean)


def p_value(data, **changes):
    known = {"noise_cov": PROBLEM.n_trials * np.eye(MODES), "baseline": data[:, :40]}
    return response_p_value(replace(PROBLEM, mean=data[:, 50:], **known | changes))


@pytest.mark.parametrize("memory", [0, 0.8, 0.99])
def test_p_values_are_uniform_in_noise_of_any_colour_and_level(memory):
    rng = np.random.default_rng(0)
    sd = 1.5 * np.sqrt(1 - memory**2) * np.geomspace(1, 0.2, MODES)[:, None]
    noises = sd * lfilter([1], [1, -memory], rng.standard_normal((300, MODES, 300)))[..., -100:]
    values = [p_value(noise - noise[:, :40].mean(axis=1, keepdims=True)) for noise in noises]
    assert kstest(values, "uniform").pvalue > 0.01
    assert np.mean(np.array(values) < 0.05) < 0.08


@pytest.mark.parametrize("course", [2 * np.sin(np.arange(50) / 2), np.full(50, 8.0)])
def test_a_changing_or_a_large_flat_response_is_found_unless_its_field_is_taken_out(course):
    rng = np.random.default_rng(0)
    data, field = rng.standard_normal((MODES, 100)), rng.standard_normal(MODES)
    data[:, 50:] += np.outer(field, course)
    assert p_value(data) < 1e-3
    problem = replace(
        PROBLEM, mean=data[:, 50:], baseline=data[:, :40], noise_cov=PROBLEM.n_trials * np.eye(MODES)
    )
    assert response_p_value(problem, field[None]) > 0.01


def test_without_a_baseline_it_is_conservative_and_without_any_noise_level_undefined():
    data = 1.5 * np.random.default_rng(0).standard_normal((MODES, 100))
    assert p_value(data, baseline=None) > 0.05
    assert p_value(5 * data, baseline=None) < 1e-3
    assert np.isnan(p_value(data, baseline=None, noise_is_known=False))


def test_two_independent_uniform_p_values_combine_into_a_uniform_one():
    pairs = np.random.default_rng(0).random((20_000, 2))
    assert kstest([either(*pair, 0.03) for pair in pairs], "uniform").pvalue > 0.01


def test_agreement_is_uniform_over_the_signs_of_trials_with_drifts_and_blinks():
    rng = np.random.default_rng(0)
    parts = rng.standard_normal((24, 6, 30)).cumsum(axis=2) * np.geomspace(1, 0.1, 6)[:, None]
    parts[3, 0] += 100 * np.hanning(30)
    values = [agreement_p_value(parts * rng.choice([-1, 1], (24, 1, 1))) for _ in range(600)]
    assert kstest(values, "uniform").statistic < 0.06
    assert 0.025 < np.mean(np.array(values) < 0.05) < 0.075
    parts[:, 4] += np.hanning(30) * 3
    assert agreement_p_value(parts) < 1e-3
