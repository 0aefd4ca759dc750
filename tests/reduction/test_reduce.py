import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dct

from dipolebench.errors import InputError
from dipolebench.reduction.model import reduce_head
from dipolebench.reduction.noise import baseline_noise, shrunk_covariance
from dipolebench.reduction.reduce import reduce_trials
from dipolebench.reduction.temporal import (
    EVERY_FREQUENCY,
    Timing,
    from_band,
    principal_rows,
    temporal_modes,
    to_band,
)
from dipolebench.simulation.toy import toy_head

MODEL = reduce_head(*toy_head(), spatial_modes=12)


@pytest.mark.parametrize(("n_samples", "count"), [(161, 77), (1001, 481)])
def test_the_band_is_the_orthonormal_dct_up_to_48_hz(n_samples, count):
    data = np.random.default_rng(0).standard_normal((3, n_samples))
    spectrum = dct(data, norm="ortho")
    np.testing.assert_allclose(to_band(data, Timing(200)), spectrum[:, :count], atol=1e-10)
    back = dct(from_band(spectrum[:, :count], n_samples, Timing(200)), norm="ortho")
    np.testing.assert_allclose(back, spectrum * (np.arange(n_samples) < count), atol=1e-10)


@given(st.integers(2, 12), st.integers(2, 12), st.integers(0, 100))
def test_principal_rows_are_those_of_the_svd_whichever_side_is_longer(rows, columns, seed):
    matrix = np.random.default_rng(seed).standard_normal((rows, columns))
    (values, vectors), (_, expected, right) = principal_rows(matrix, 2), np.linalg.svd(matrix)
    np.testing.assert_allclose(values, expected**2, atol=1e-9)
    np.testing.assert_allclose(np.abs(vectors @ right[:2].T), np.eye(2), atol=1e-6)


@given(st.integers(1, 6), st.integers(20, 50), st.integers(0, 100))
def test_pooling_gives_the_second_moments_of_all_trials(n_trials, n_samples, seed):
    rng = np.random.default_rng(seed)
    trials = rng.standard_normal((n_trials, 12, n_samples)) + rng.standard_normal((12, n_samples))
    problem = reduce_trials(MODEL, trials, Timing(200, max_modes=5))
    basis = to_band(np.eye(n_samples), Timing(200))
    spectra = np.vstack(trials * np.hanning(n_samples + 2)[1:-1]) @ basis
    modes = basis @ np.linalg.svd(spectra)[2][: problem.temporal_modes.shape[1]].T
    samples = np.hstack(trials @ modes)
    assert problem.n_samples == samples.shape[1]
    np.testing.assert_allclose(problem.covariance, samples @ samples.T / samples.shape[1], atol=1e-9)


def test_averaging_afterwards_is_reducing_the_mean_as_one_trial():
    trials = np.random.default_rng(0).standard_normal((5, 12, 40))
    averaged = reduce_trials(MODEL, trials, Timing(200)).averaged()
    direct = reduce_trials(MODEL, trials.mean(axis=0)[None], Timing(200))
    np.testing.assert_allclose(averaged.covariance, direct.covariance)
    assert (averaged.n_samples, averaged.n_pooled, averaged.n_trials) == (direct.n_samples, 1, 5)


def test_the_noise_covariance_comes_from_the_residuals_and_keeps_their_structure():
    rng = np.random.default_rng(0)
    mixing = rng.standard_normal((12, 12))
    trials = mixing @ rng.standard_normal((2000, 12, 20)) + 100 * rng.standard_normal((12, 20))
    error = reduce_trials(MODEL, trials, Timing(200)).noise_cov - mixing @ mixing.T
    assert np.linalg.norm(error) < 0.1 * np.linalg.norm(mixing @ mixing.T)


def test_few_samples_of_white_noise_are_shrunk_to_white():
    covariance = shrunk_covariance(
        3 * np.random.default_rng(0).standard_normal((30, 40)), np.eye(40)[None], 0
    )
    np.testing.assert_allclose(np.linalg.eigvalsh(covariance), 9, rtol=0.4)


def test_spatial_modes_follow_the_threshold_on_squared_eigenvalues(paper_head):
    model = reduce_head(paper_head.lead_field, paper_head.mesh)
    squares = np.linalg.svd(paper_head.lead_field, compute_uv=False) ** 4
    assert len(model.lead_field) == np.sum(squares > np.exp(-16) * squares.mean())
    np.testing.assert_allclose(model.projector @ model.projector.T, np.eye(len(model.projector)), atol=1e-10)


def test_more_spatial_modes_than_channels_are_refused():
    with pytest.raises(InputError, match="spatial_modes is 61"):
        reduce_head(*toy_head(), spatial_modes=61)


def test_a_response_that_begins_in_the_baseline_is_not_taken_for_noise():
    rng = np.random.default_rng(0)
    pattern = np.linalg.qr(rng.standard_normal((40, 1)))[0]
    data = rng.standard_normal((40, 150)) + 300 * pattern * np.exp(-(((np.arange(150) - 70) / 20) ** 2))
    assert np.mean((pattern.T @ data[:, :50]) ** 2) > 300
    covariance = baseline_noise(data[:, :50], data[:, 50:], np.eye(40)[None], 0)
    assert 0.5 < (pattern.T @ covariance @ pattern).item() < 5


def test_many_long_trials_keep_the_courses_that_the_svd_finds():
    rng, times = np.random.default_rng(0), np.arange(1500) / 1000
    courses = np.array([np.sin(2 * np.pi * 310 * times), 2 * np.exp(-(((times - 0.4) / 0.02) ** 2))])
    rows = rng.standard_normal((600, 2)) @ courses + 0.3 * rng.standard_normal((600, 1500))
    modes = temporal_modes(rows, Timing(1000, EVERY_FREQUENCY, max_modes=2, taper=False))
    np.testing.assert_allclose(modes.T @ modes, np.eye(2), atol=1e-9)
    assert np.linalg.svd(np.linalg.svd(rows, full_matrices=False)[2][:2] @ modes)[1].min() > 0.998
