"""The parts of `sbl`, each against a plain reading of its equations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from scipy.stats import multivariate_normal

from dipolebench.reduction.temporal import EVERY_FREQUENCY, Timing, spectrum_of
from dipolebench.solvers.dipoles.courses import judge_course
from dipolebench.solvers.dipoles.fields import Fields
from dipolebench.solvers.dipoles.noise import whiten_in_time

TIMING = Timing(100.0, EVERY_FREQUENCY)


@given(st.integers(0, 2**32), st.sampled_from([1, 3]), st.integers(0, 2))
def test_a_fields_evidence_and_moment_are_those_of_the_gaussian_model(seed, size, n_others):
    rng, u, ridge = np.random.default_rng(seed), 12, 0.3
    block = rng.standard_normal((size, u)).astype(np.float32)
    span = np.linalg.qr(rng.standard_normal((u, n_others)))[0].T
    away = np.eye(u) - span.T @ span
    pattern, seen = 3 * away @ rng.standard_normal(u), block @ away
    covariance = np.eye(u) + seen.T @ seen / ridge
    (value,), (moment,) = Fields(block[None]).fit(np.arange(1), pattern, span, np.array([ridge]))
    expected = multivariate_normal(cov=covariance).logpdf(pattern) - multivariate_normal(np.zeros(u)).logpdf(
        pattern
    )
    assert value == pytest.approx(expected, abs=1e-3)
    assert moment == pytest.approx(seen @ np.linalg.solve(covariance, pattern) / ridge, abs=1e-4)


@pytest.mark.parametrize("length", [3, 24, 300])
def test_a_courses_posterior_mean_is_the_gradient_of_its_evidence(length):
    rng = np.random.default_rng(0)
    course, step = (
        rng.standard_normal(length) + 4 * (np.arange(length) < 3),
        1e-5 * rng.standard_normal(length),
    )
    slope = (judge_course(course + step).evidence - judge_course(course - step).evidence) / 2
    assert slope == pytest.approx(judge_course(course).mean @ step, rel=1e-5)


def test_noise_reaches_a_bayes_factor_no_more_often_than_markovs_bound_allows():
    evidences = np.array(
        [judge_course(s).evidence for s in np.random.default_rng(0).standard_normal((2000, 24))]
    )
    assert 0 < np.mean(evidences > np.log(5)) < 1 / 5
    assert np.median(evidences) < -1


@pytest.mark.parametrize("rank", [0, 1, 2])
def test_coloured_noise_becomes_white_and_responses_stay_strong(rank):
    rng, times = np.random.default_rng(rank), np.arange(60)
    noise = lfilter([1], [1, -0.85], rng.standard_normal((120, 200)))[:, -60:]
    courses = np.exp(-(((times - np.array([[20], [40]])[:rank]) / 4) ** 2))
    signal = 20 * rng.standard_normal((120, rank)) @ courses
    whitened = whiten_in_time(signal + noise, TIMING)
    levels = np.mean(spectrum_of(signal + noise) ** 2, axis=0) / np.mean(whitened.data**2, axis=0)
    assert len(whitened.strong) == rank
    ratios = levels / np.mean(spectrum_of(noise) ** 2, axis=0)
    assert np.median(ratios) == pytest.approx(1, abs=0.05)
    assert 0.5 < ratios.min() <= ratios.max() < 2
