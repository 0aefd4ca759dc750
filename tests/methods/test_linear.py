"""The linear methods through `invert`, against MNE's own."""

import mne
import numpy as np
import pytest
from mne.beamformer import apply_lcmv, make_lcmv
from mne.minimum_norm import apply_inverse, make_inverse_operator

import dipolebench

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def case():
    with mne.use_log_level("error"):
        info = mne.pick_info(mne.channels.read_meg_canonical_info("neuromag"), range(2, 306, 9))
        forward, cov = dipolebench.template_forward(info, spacing="oct3"), mne.make_ad_hoc_cov(info)
        signal = np.outer(forward["sol"]["data"][:, 40], 5e-8 * np.hanning(30))
        noise = np.sqrt(cov.data)[:, None] * np.random.default_rng(0).standard_normal((60, *signal.shape))
        epochs = mne.EpochsArray(signal + noise, info)
        yield epochs, dipolebench.prepare(epochs, forward, cov, spatial_modes=len(signal)), forward, cov


@pytest.mark.parametrize(
    ("method", "loose"), [*((m, x) for m in ("MNE", "dSPM", "sLORETA") for x in (0, 0.2, 1)), ("eLORETA", 0)]
)
def test_minimum_norms_equal_mnes(case, method, loose):
    epochs, head, forward, cov = case
    operator = make_inverse_operator(epochs.info, forward, cov, loose=loose, depth=None, verbose="error")
    theirs = apply_inverse(epochs.average(), operator, 1 / 9, method, verbose="error").data
    ours = dipolebench.invert(epochs, head, method=method.lower(), loose=loose, snr=3, depth=0).stc.data
    np.testing.assert_allclose(ours, theirs, atol=1e-3 * np.abs(theirs).max())


def test_lcmv_equals_mnes_for_the_same_covariance(case):
    epochs, head, forward, cov = case
    result = dipolebench.invert(epochs, head, method="lcmv", trial_handling="pooled")
    problem = result.observation.problem
    back = np.linalg.inv(problem.model.projector)
    data_cov = mne.Covariance(back @ problem.covariance @ back.T, epochs.ch_names, [], [], 1000)
    fixed = mne.convert_forward_solution(forward, force_fixed=True, verbose="error")
    filters = make_lcmv(epochs.info, fixed, data_cov, 0.05, cov, verbose="error")
    theirs = apply_lcmv(epochs.average(), filters, verbose="error").data
    np.testing.assert_allclose(result.stc.data, theirs, atol=1e-3 * np.abs(theirs).max())
    assert result.sources.amplitude_nam.isna().all()
