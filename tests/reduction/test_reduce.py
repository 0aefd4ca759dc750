import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dct

from dipolebench.errors import InputError
from dipolebench.reduction.model import reduce_head
from dipolebench.reduction.noise import shrunk_covariance
from dipolebench.reduction.reduce import StoredResiduals, pool, reduce_trials
from dipolebench.reduction.temporal import Timing, band_basis, signal_band
from dipolebench.simulation.toy import toy_head

MODEL = reduce_head(*toy_head(), spatial_modes=12)


def test_the_basis_is_the_orthonormal_dct_up_to_48_hz():
    np.testing.assert_allclose(
        band_basis(161, Timing(200)), dct(np.eye(161), norm="ortho")[:, :77], atol=1e-12
    )


@given(st.integers(1, 6), st.integers(20, 50), st.integers(0, 100))
def test_pooling_gives_the_second_moments_of_all_trials(n_trials, n_samples, seed):
    rng = np.random.default_rng(seed)
    trials = rng.standard_normal((n_trials, 12, n_samples)) + rng.standard_normal((12, n_samples))
    problem = reduce_trials(MODEL, trials, Timing(200, max_modes=5))
    basis = band_basis(n_samples, Timing(200))
    spectra = np.vstack(trials * np.hanning(n_samples + 2)[1:-1]) @ basis
    modes = basis @ np.linalg.svd(spectra)[2][: problem.temporal_modes.shape[1]].T
    samples = np.hstack(trials @ modes)
    assert problem.n_samples == samples.shape[1]
    np.testing.assert_allclose(problem.covariance, samples @ samples.T / samples.shape[1], atol=1e-9)


def test_residuals_kept_only_within_the_band_give_the_same_covariance():
    trials, timing = np.random.default_rng(0).standard_normal((5, 12, 40)), Timing(200, taper=False)
    span = band_basis(40, timing)
    within = pool(MODEL, trials.mean(axis=0), StoredResiduals(trials @ span, span), 5, timing, np.eye(12))
    np.testing.assert_allclose(within.covariance, reduce_trials(MODEL, trials, timing).covariance, atol=1e-12)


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


@pytest.mark.parametrize(("hz", "lowest", "highest"), [(10, 48, 48), (120, 120, 140)])
def test_the_default_band_widens_only_for_signal(hz, lowest, highest):
    times, rng = np.arange(300) / 1000, np.random.default_rng(0)
    mean = rng.standard_normal((50, 1)) * np.sin(2 * np.pi * hz * times) + rng.standard_normal((50, 300))
    assert lowest <= signal_band(mean, 1000, 330)[1] <= highest
