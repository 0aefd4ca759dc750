"""What `invert` must get right with no argument but the data, and what its result offers."""

import mne
import numpy as np
import pytest

import dipolebench
from dipolebench import InputError, invert
from dipolebench.head.sources import sources_of
from dipolebench.methods.interface.registry import built_in

TIMES = np.arange(-40, 80) / 200
BUMP = np.exp(-(((TIMES - 0.15) / 0.03) ** 2))

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def quiet():
    with mne.use_log_level("error"):
        yield


@pytest.fixture(scope="module")
def info():
    info = mne.pick_info(mne.channels.read_meg_canonical_info("neuromag"), range(2, 306, 3))
    with info._unlock():
        info.update(sfreq=200.0, lowpass=100.0)
    return info


@pytest.fixture(scope="module")
def forward(info):
    return dipolebench.template_forward(info, spacing="oct4")


@pytest.fixture(scope="module")
def cov(info):
    return mne.make_ad_hoc_cov(info)


@pytest.fixture(scope="module")
def gain(forward):
    return sources_of(forward).gain[:, :, 0]


@pytest.fixture(scope="module")
def pair(gain):
    """A well-seen location in each hemisphere."""
    power, half = np.sum(gain**2, axis=0), gain.shape[1] // 2
    return power[:half].argmax(), half + 20 + power[half + 20 :].argmax()


def noise(cov, *shape, seed=0):
    return np.sqrt(cov.data)[:, None] * np.random.default_rng(seed).standard_normal(shape)


@pytest.fixture
def evoked(info, cov, gain, pair):
    data = np.outer(gain[:, pair[0]], 2e-8 * BUMP) + noise(cov, 102, 120) / 5
    return mne.EvokedArray(data, info, tmin=TIMES[0], nave=25)


def peak(result):
    return np.sum(result.stc.data**2, axis=1).argmax()


@pytest.mark.parametrize("method", ["sbl", "ebb_z", "gs_uni", "irmxne"])
def test_epochs_give_the_sources_of_their_mean_beside_stronger_induced_activity(
    info, forward, cov, gain, pair, method
):
    phases = np.random.default_rng(1).uniform(0, 2 * np.pi, (100, 1, 1))
    induced = 1e-8 * gain[:, [pair[1]]] * BUMP * np.sin(2 * np.pi * 20 * TIMES + phases)
    epochs = mne.EpochsArray(
        np.outer(gain[:, pair[0]], 5e-9 * BUMP) + induced + noise(cov, 100, 102, 120), info, tmin=-0.2
    )
    expected = invert(epochs.average(), forward, cov, method=method).stc.data
    np.testing.assert_allclose(invert(epochs, forward, cov, method=method).stc.data, expected, atol=1e-14)
    for other in (
        invert(epochs, forward, method=method),
        invert(epochs, forward, cov, method=method, trial_handling="pooled"),
    ):
        assert peak(other) == pair[0]
        assert 0.5 < other.stc.data[pair[0], 70] / expected[pair[0], 70] < 2


@pytest.mark.parametrize("method", ["sbl", "ebb_z", "mne", "irmxne"])
def test_a_small_fast_wave_beside_a_large_slow_one_is_not_cut(info, forward, cov, gain, pair, method):
    fast = 0.05 * np.exp(-(((TIMES - 0.3) / 0.02) ** 2)) * np.cos(2 * np.pi * 80 * (TIMES - 0.3))
    data = np.outer(gain[:, pair[0]], 1e-7 * (BUMP + fast)) + noise(cov, 102, 120) / 20
    course = invert(mne.EvokedArray(data, info, -0.2, nave=400), forward, cov, method=method).stc.data[
        pair[0]
    ]
    assert course[100] / course[70] == pytest.approx(0.05, rel=0.1)


def test_an_offset_is_removed_unless_the_baseline_is_kept(evoked, forward, cov):
    expected, shifted = invert(evoked, forward, cov, method="mnm").stc.data, evoked.copy()
    shifted.data += 100 * noise(cov, 102, 1, seed=3)
    before = shifted.data.copy()
    np.testing.assert_allclose(invert(shifted, forward, cov, method="mnm").stc.data, expected, atol=1e-15)
    assert np.array_equal(shifted.data, before)
    assert not np.allclose(
        invert(shifted, forward, cov, method="mnm", keep_baseline=True).stc.data, expected, atol=1e-10
    )


@pytest.mark.parametrize("method", ["sbl", "sloreta", "irmxne", "lcmv"])
@pytest.mark.parametrize("latency", [0.0, 0.03])
def test_a_response_that_begins_in_the_baseline_is_found_without_a_covariance(
    info, forward, cov, gain, pair, method, latency
):
    data = (
        np.outer(gain[:, pair[0]], 3e-8 * np.exp(-(((TIMES - latency) / 0.04) ** 2)))
        + noise(cov, 102, 120) / 5
    )
    assert peak(invert(mne.EvokedArray(data, info, -0.2), forward, method=method)) == pair[0]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_forward_model_of_a_few_fixed_dipoles_gives_their_amplitudes(info, forward, cov, gain, pair, count):
    chosen = np.isin(np.arange(gain.shape[1]), [*pair, 60][:count])
    sides = np.split(chosen, [len(forward["src"][0]["vertno"])])
    kept = mne.SourceEstimate(
        np.ones((count, 1)), [s["vertno"][c] for s, c in zip(forward["src"], sides, strict=True)], 0, 1
    )
    few = mne.forward.restrict_forward_to_stc(mne.convert_forward_solution(forward, force_fixed=True), kept)
    courses = 4e-8 * np.array([BUMP, -0.5 * BUMP, np.roll(BUMP, 12)])[:count]
    evoked = mne.EvokedArray(gain[:, chosen] @ courses + noise(cov, 102, 120) / 30, info, -0.2, nave=900)
    result = invert(evoked, few, cov)
    np.testing.assert_allclose(result.stc.data, courses, atol=2e-9)
    assert len(dipolebench.draw_estimate(result.stc, few).axes) > 6


@pytest.mark.parametrize("loose", [0.2, 1])
@pytest.mark.parametrize("method", built_in())
def test_every_method_takes_loose_and_free_orientations(info, forward, cov, pair, method, loose):
    block = sources_of(forward, free=True).gain[:, pair[0]]
    field = block @ [*np.linalg.svd(block[:, :2])[2][0], 0.5]
    evoked = mne.EvokedArray(np.outer(field, 3e-8 * BUMP) + noise(cov, 102, 120) / 5, info, -0.2, nave=25)
    options = {"n_sources": 1} if method == "rap_music" else {}
    result = invert(evoked, forward, cov, method=method, loose=loose, **options)
    assert result.stc.shape == (forward["nsource"], 120)
    first = result.sources.loc[0, ["head_x_mm", "head_y_mm", "head_z_mm"]].to_numpy(float)
    assert np.linalg.norm(first - 1000 * forward["source_rr"][pair[0]]) < 35
    assert result.explained_variance > 0.3


@pytest.mark.parametrize("method", ["mne", "dspm", "sloreta", "eloreta", "lcmv", "ebb_z", "sbl"])
def test_a_volume_point_at_the_centre_of_the_sphere_is_silent(info, cov, method):
    info = info.copy()
    info["dev_head_t"] = mne.Transform("meg", "head", mne.transforms.translation(0, 0, 0.04))
    space = mne.setup_volume_source_space(pos=20.0, sphere=(0, 0, 0.04, 0.07))
    volume = mne.make_forward_solution(info, None, space, mne.make_sphere_model((0, 0, 0.04), None))
    strength = np.abs(volume["sol"]["data"]).sum(axis=0)
    (centre,) = np.flatnonzero(strength.reshape(-1, 3).sum(axis=1) < 1e-6 * strength.max())
    data = np.outer(volume["sol"]["data"][:, strength.argmax()], 2e-8 * BUMP) + noise(cov, 102, 120)
    result = invert(mne.EvokedArray(data, info, -0.2), volume, cov, method=method)
    assert np.linalg.norm(np.subtract(*volume["source_rr"][[peak(result), strength.argmax() // 3]])) < 0.03
    assert not result.stc.data[centre].any()


def test_a_prior_settles_what_the_data_leave_open(info, forward, cov, gain, pair):
    twins = mne.convert_forward_solution(forward, force_fixed=True)
    twins["sol"]["data"][:, pair[1]] = twins["sol"]["data"][:, pair[0]]
    evoked = mne.EvokedArray(
        np.outer(gain[:, pair[0]], 2e-8 * BUMP) + noise(cov, 102, 120) / 5, info, -0.2, nave=25
    )
    for location in pair:
        assert peak(invert(evoked, twins, cov, priors=[np.arange(gain.shape[1]) == location])) == location


def test_a_prior_of_another_subject_is_refused(evoked, forward, cov):
    vertices = forward["src"][0]["vertno"][:30]
    for prior in (
        mne.Label(vertices, hemi="lh", subject="sample"),
        mne.Label(vertices, hemi="lh", subject="sample") + mne.Label(vertices, hemi="rh", subject="sample"),
        mne.SourceEstimate(np.ones((30, 1)), [vertices, []], 0, 1, subject="sample"),
        mne.Label([*vertices, 170_000], hemi="lh"),
    ):
        with pytest.raises(InputError, match="morph it first"):
            invert(evoked, forward, cov, priors=[prior])


def test_impossible_requests_are_refused_by_name(evoked, forward, cov):
    empty = evoked.copy()
    empty.nave = 0
    for recording, options, message in [
        (empty, {}, "nave is 0"),
        (evoked, {"tmin": 0.2, "tmax": 0.1}, "tmin .* is after tmax"),
        (evoked, {"band": (30, 1)}, "lowest and then the highest"),
        (evoked.copy().pick(range(4)), {}, "4 usable channels"),
    ]:
        with pytest.raises(InputError, match=message):
            invert(recording, forward, cov, **options)


@pytest.mark.parametrize("method", ["sbl", "ebb_z", "dspm", "irmxne"])
def test_apply_gives_the_same_courses_from_averages_epochs_and_continuous_data(
    evoked, forward, cov, pair, method
):
    result = invert(evoked, forward, cov, method=method, tmin=0.1, tmax=0.2)
    whole = result.apply(evoked.copy().reorder_channels(evoked.ch_names[::-1]))
    assert whole.shape == (len(result.sources), 120)
    np.testing.assert_allclose(whole[0, 60:81], result.stc.data[pair[0]], atol=0.15 * np.abs(whole).max())
    assert result.sources.latency_s[0] == pytest.approx(0.15, abs=0.01)
    epochs = mne.EpochsArray([evoked.data, -2 * evoked.data], evoked.info, tmin=-0.2)
    np.testing.assert_allclose(result.apply(epochs), [whole, -2 * whole], atol=1e-9 * np.abs(whole).max())
    raw = mne.io.RawArray(np.tile(evoked.copy().apply_baseline().data, 200), evoked.info)
    np.testing.assert_allclose(result.apply(raw), np.tile(whole, 200), atol=1e-9 * np.abs(whole).max())
    with pytest.raises(InputError, match=f"lack or mark bad: {evoked.ch_names[3]}"):
        result.apply(evoked.copy().drop_channels(evoked.ch_names[3]))


def test_a_linear_method_gives_whole_maps_of_other_data_in_pieces(evoked, forward, cov):
    result = invert(evoked, forward, cov, method="dspm")
    first, second = result.maps(mne.EpochsArray([evoked.data, 2 * evoked.data], evoked.info, tmin=-0.2))
    np.testing.assert_allclose([first.data, second.data], [result.stc.data, 2 * result.stc.data], atol=1e-8)
    pieces = list(
        result.maps(mne.io.RawArray(np.tile(evoked.copy().apply_baseline().data, 100), evoked.info))
    )
    assert len(pieces) > 1
    np.testing.assert_allclose(
        np.concatenate([piece.times for piece in pieces]), np.arange(12_000) / 200, atol=1e-9
    )
    np.testing.assert_allclose(
        np.hstack([piece.data for piece in pieces]), np.tile(result.stc.data, 100), atol=1e-8
    )
    with pytest.raises(InputError, match="not linear"):
        next(invert(evoked, forward, cov, method="irmxne").maps(evoked))
