import mne
import numpy as np
import pytest

import dipolebench
from dipolebench import ChainsDisagreeError, InputError, sample_modes

pytestmark = pytest.mark.slow
QUICK = {"n_samples": 20, "n_chains": 2, "tolerance": 1.0, "progress": False}
COURSE = 5e-8 * np.hanning(12)
LOCATION = 100


@pytest.fixture(scope="module")
def info():
    info = mne.channels.read_meg_canonical_info("neuromag")
    info = mne.pick_info(info, np.flatnonzero(np.arange(306) // 3 % 3 == 0))
    return mne.EvokedArray(np.zeros((102, 1)), info).info


@pytest.fixture(scope="module")
def forward(info):
    return dipolebench.template_forward(info, spacing="oct4")


@pytest.fixture(scope="module")
def fixed(forward):
    return mne.convert_forward_solution(forward, force_fixed=True, verbose="error")


@pytest.fixture(scope="module")
def cov(info):
    return mne.make_ad_hoc_cov(info, verbose="error")


def record(info, cov, field, nave=4):
    noise = np.sqrt(cov.data / nave)[:, None] * np.random.default_rng(0).standard_normal((len(field), 12))
    return mne.EvokedArray(np.outer(field, COURSE) + noise, info, tmin=0.1, nave=nave)


@pytest.fixture(scope="module")
def evoked(info, cov, fixed):
    return record(info, cov, fixed["sol"]["data"][:, LOCATION])


@pytest.mark.parametrize("loose", [0, 0.2, None])
def test_a_source_is_found_in_ampere_metres(evoked, forward, cov, loose):
    result = sample_modes(evoked, forward, cov, loose=loose, **QUICK)
    mode = result.modes[0]
    assert mode.support.tolist() == [LOCATION]
    assert mode.amplitudes.shape == (1, 1 if loose == 0 else 3, 12)
    assert np.corrcoef(mode.amplitudes[0, -1], COURSE)[0, 1] > 0.98
    np.testing.assert_allclose(mode.stc.times, evoked.times)
    assert result.support_stc.get_peak()[0] == mode.stc.get_peak()[0] == forward["src"][0]["vertno"][LOCATION]
    if loose == 0:  # Otherwise the radial part, which MEG does not see, is left to the prior.
        np.testing.assert_allclose(mode.stc.data[LOCATION], COURSE, atol=0.1 * COURSE.max())


def test_the_cube_and_the_posterior_are_in_ampere_metres_too(evoked, forward, cov):
    result = sample_modes(evoked, forward, cov, loose=0, **QUICK)
    currents = result.to_dataset()["currents"].sel(solution="best", active=LOCATION, orientation=0)
    np.testing.assert_allclose(currents, result.best.stc.data[LOCATION])
    moments = result.posterior([LOCATION])
    np.testing.assert_allclose(moments.mean[LOCATION, 0], COURSE, atol=0.15 * COURSE.max())
    assert moments.covariance[0, 0] == pytest.approx(moments.variance[LOCATION].mean(), rel=1e-6, abs=0)


def test_channel_order_units_and_a_fixed_forward_do_not_matter(evoked, forward, fixed, cov):
    other, other_cov = evoked.copy().reorder_channels(evoked.ch_names[::-1]), cov.copy()
    other.data *= 1e15
    other_cov["data"] *= 1e30
    first, second = (
        sample_modes(evoked, dipolebench.prepare(evoked, forward, cov), loose=0, **QUICK),
        sample_modes(other, fixed, other_cov, **QUICK),
    )
    np.testing.assert_allclose(
        second.uniform.amplitudes, 1e15 * first.uniform.amplitudes, rtol=1e-3, atol=1e3
    )


def test_the_noise_is_the_covariance_over_nave(info, forward, fixed, cov):
    field = 0.005 * fixed["sol"]["data"][:, LOCATION]
    evoked = record(info, cov, field, nave=10_000)
    assert sample_modes(evoked, forward, cov, **QUICK).uniform.support.tolist() == [LOCATION]
    evoked.nave = 1
    result = sample_modes(evoked, forward, cov, **QUICK)
    assert not result.uniform.stc.data.any()
    assert result.to_dataset()["currents"].sel(solution="uniform").sum() == 0


def test_only_the_window_is_fitted(evoked, forward, cov):
    result = sample_modes(evoked, forward, cov, tmin=evoked.times[3], tmax=evoked.times[8], **QUICK)
    np.testing.assert_allclose(result.best.stc.times, evoked.times[3:9])


def test_a_volume_gets_free_orientations(info, cov):
    sphere = mne.make_sphere_model((0, 0, 0.04), 0.08, verbose="error")
    space = mne.setup_volume_source_space(pos=20.0, sphere=sphere, exclude=20.0, verbose="error")
    info = info.copy()
    info["dev_head_t"] = mne.Transform("meg", "head", mne.transforms.translation(0, 0, 0.04))
    volume = mne.make_forward_solution(info, None, space, sphere, verbose="error")
    column = np.linalg.norm(volume["sol"]["data"], axis=0).argmax()
    evoked = record(info, cov, volume["sol"]["data"][:, column])
    mode = sample_modes(evoked, volume, cov, **QUICK).best
    assert mode.support.tolist() == [column // 3]
    assert isinstance(mode.stc, mne.VolSourceEstimate)
    with pytest.raises(InputError, match="cortical normals"):
        sample_modes(evoked, volume, cov, loose=0)


def test_disagreeing_chains_raise_with_source_estimates(info, forward, fixed, cov):
    evoked = record(info, cov, 0.15 * fixed["sol"]["data"][:, LOCATION])
    limits = {"tolerance": 1e-3, "max_samples": 20, "strength": 0.6}
    with pytest.raises(ChainsDisagreeError) as caught:
        sample_modes(evoked, forward, cov, **QUICK | limits)
    assert caught.value.partial.support_stc.data.any()
    assert "TOO MUCH" in repr(caught.value.partial)


def test_a_progress_bar_is_shown(evoked, forward, cov, capsys):
    sample_modes(evoked, forward, cov, n_samples=8, tolerance=1.0)
    assert "8/8" in capsys.readouterr().err


def test_bad_input_is_named(evoked, forward, fixed, cov):
    broken = evoked.copy()
    broken.data[4, 2] = np.nan
    for arguments, options, message in [
        ((evoked, forward, None), {}, "compute_covariance"),
        (([evoked], forward, cov), {}, "pick one condition"),
        ((broken, forward, cov), {}, evoked.ch_names[4]),
        ((evoked, fixed, cov), {"loose": 0.2}, "made fixed"),
        ((evoked, forward, cov), {"loose": 2}, "from 0"),
        ((evoked, forward, cov), {"tmax": 130}, "in seconds"),
        ((evoked, forward, cov), {"sampler": "gibs"}, "did you mean"),
    ]:
        with pytest.raises(InputError, match=message):
            sample_modes(*arguments, **QUICK | options)


def test_alpha_means_what_it_does_in_mne_whatever_nave_is(info, cov, fixed):
    columns = fixed["sol"]["data"][:, [100, 30, 300, 420]] * [1, 0.6, 0.5, 0.25]
    evoked = record(info, cov, columns[:, 0])
    evoked.data += 5e-8 * columns[:, 1:] @ np.random.default_rng(1).standard_normal((3, 12))
    options = {"loose": 0, "depth": 0, "debias": False, "time_pca": False, "verbose": "error"}
    theirs = mne.inverse_sparse.mixed_norm(evoked, fixed, cov, 20, n_mxne_iter=50, tol=1e-8, **options)
    assert len(theirs.data) > 1
    for evoked.nave in (1, 60):
        ours = sample_modes(evoked, fixed, cov, alpha=20, depth=0, **QUICK | {"n_samples": 2}).uniform
        assert ours.amplitudes[:, 0] == pytest.approx(theirs.data, abs=0.02 * np.abs(theirs.data).max())


def test_two_strong_sources_with_free_orientations_get_no_further_ones(info, cov):
    forward = dipolebench.template_forward(info)
    gain = mne.convert_forward_solution(forward, force_fixed=True, verbose="error")["sol"]["data"]
    evoked = record(info, cov, gain[:, 400], nave=30)
    evoked.data += np.outer(gain[:, 5000], np.roll(COURSE, 4))
    result = sample_modes(evoked, forward, cov, **QUICK | {"n_samples": 60})
    gaps = np.linalg.norm(result.best.positions_mm[:, None] - result.case.positions_mm[[400, 5000]], axis=2)
    assert gaps.shape == (2, 2)
    assert gaps.min(axis=0).max() < 10
    assert result.support_frequency.sum() < 2.7
