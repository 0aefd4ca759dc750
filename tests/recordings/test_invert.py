"""Each kind of recording and forward model that is known to break source-imaging tools."""

import mne
import numpy as np
import pytest
from mne.io.constants import FIFF

import dipolebench
from dipolebench import InputError, invert
from dipolebench.head import template
from dipolebench.head.sources import sources_of
from dipolebench.recordings import maps

SOURCE, AMPLITUDE = 100, 5e-8
TIMES = np.arange(-20, 60) / 200
COURSE = np.exp(-(((TIMES - 0.15) / 0.04) ** 2)) * np.sin(2 * np.pi * 10 * TIMES + 1)
REML = ["mnm", "ebb", "ebb_z", "ard_uni", "ard_bi", "gs_uni", "gs_bi"]

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:This filename")]


@pytest.fixture(autouse=True)
def quiet():
    with mne.use_log_level("error"):
        yield


@pytest.fixture
def forward(small_forward):
    return small_forward[0].copy()


@pytest.fixture
def info(small_forward):
    info = small_forward[1].copy()
    with info._unlock():
        info.update(sfreq=200.0, lowpass=100.0, dev_head_t=small_forward[0]["info"]["dev_head_t"])
    return info


@pytest.fixture
def cov(info):
    diagonal = mne.make_ad_hoc_cov(info, std={"eeg": 1e-6})
    return mne.Covariance(np.diag(diagonal.data), diagonal.ch_names, [], [], 1000)


def trials(forward, cov, n=1, source=SOURCE, amplitude=AMPLITUDE, noise=1.0):
    signal = amplitude * np.outer(sources_of(forward).gain[:, source, 0], COURSE)
    return signal + noise * np.sqrt(cov.data.diagonal())[:, None] * np.random.default_rng(0).standard_normal(
        (n, *signal.shape)
    )


@pytest.fixture
def evoked(forward, info, cov):
    return mne.EvokedArray(trials(forward, cov)[0], info, tmin=TIMES[0])


def peak(result):
    return np.sum(result.stc.data**2, axis=1).argmax()


def assert_same(a, b, tolerance=1e-5):
    np.testing.assert_allclose(a.stc.data, b.stc.data, atol=tolerance * np.abs(b.stc.data).max())


def test_the_estimate_is_in_ampere_metres_and_saves(evoked, forward, cov, tmp_path):
    before = evoked.data.copy()
    result = invert(evoked, forward, cov, method="sbl")
    assert peak(result) == SOURCE
    assert np.linalg.norm(result.stc.data[SOURCE] - AMPLITUDE * COURSE) < 0.2 * AMPLITUDE * np.linalg.norm(
        COURSE
    )
    np.testing.assert_array_equal(evoked.data, before)
    result.stc.save(tmp_path / "a")
    saved = mne.read_source_estimate(tmp_path / "a")
    np.testing.assert_allclose(saved.times, evoked.times, atol=1e-6)
    assert result.stc.subject == "fsaverage"
    np.testing.assert_array_equal(saved.vertices, [side["vertno"] for side in forward["src"]])


@pytest.mark.parametrize("method", REML)
def test_reml_schemes_report_evidence_fit_and_variance(evoked, forward, cov, method):
    result = invert(evoked, forward, cov, method=method, tmin=0.05, tmax=0.25)
    variance = result.posterior_variance
    assert result.stc.times[[0, -1]] == pytest.approx([0.05, 0.25])
    assert np.isfinite(result.free_energy)
    assert 0.5 < result.explained_variance < 1
    assert variance.shape == result.stc.shape
    assert variance.data.min() >= 0 < variance.data[SOURCE].min()


def test_a_band_keeps_only_its_source(forward, info, cov):
    fast = (
        3
        * AMPLITUDE
        * np.outer(sources_of(forward).gain[:, 400, 0], np.hanning(80) * np.sin(2 * np.pi * 70 * TIMES))
    )
    evoked = mne.EvokedArray(trials(forward, cov)[0] + fast, info, tmin=TIMES[0])
    assert peak(invert(evoked, forward, cov, band=(2, 30))) == SOURCE
    assert peak(invert(evoked, forward, cov, band=(55, 90))) == 400
    assert peak(invert(evoked, forward, cov)) == 400


@pytest.mark.parametrize("method", ["sbl", "mnm"])
def test_a_band_that_holds_the_response_leaves_a_short_window_its_mean(forward, info, cov, method):
    times = np.arange(-100, 200) / 200
    field = 4 * AMPLITUDE * sources_of(forward).gain[:, SOURCE, 0]
    evoked = mne.EvokedArray(np.outer(field, np.exp(-(((times - 0.15) / 0.03) ** 2))), info, tmin=-0.5)
    evoked.data += (
        0.1
        * np.sqrt(cov.data.diagonal())[:, None]
        * np.random.default_rng(0).standard_normal(evoked.data.shape)
    )
    plain, banded = (
        np.abs(invert(evoked, forward, cov, method=method, tmin=0.13, tmax=0.17, band=band).stc.data).max()
        for band in (None, (0.5, 40))
    )
    assert banded == pytest.approx(plain, rel=0.15)


def test_a_narrow_band_is_not_mistaken_for_data_without_noise(evoked, forward, cov):
    seen = []

    def spy(problem):
        seen.append(problem.noise_cov.diagonal().mean())
        return dipolebench.Estimate(problem.lead_field.T @ problem.mean)

    invert(evoked, forward, cov, method=spy, band=(8, 12))
    assert seen == pytest.approx([1])


def test_a_right_spatial_prior_raises_the_evidence_and_a_wrong_one_does_not(evoked, forward, cov):
    vertices = forward["src"][0]["vertno"]
    plain = invert(evoked, forward, cov, method="mnm")
    right = invert(evoked, forward, cov, method="mnm", priors=[mne.Label(vertices[[SOURCE]], hemi="lh")])
    wrong = invert(evoked, forward, cov, method="mnm", priors=[np.arange(516) == 400])
    assert peak(right) == SOURCE
    assert right.free_energy - 50 > plain.free_energy > wrong.free_energy - 3
    assert_same(invert(evoked, forward, cov, method="mnm", priors=[np.arange(516) == SOURCE]), right)
    with pytest.raises(InputError, match="516 locations"):
        invert(evoked, forward, cov, priors=[np.ones(5)])


def test_compare_ranks_the_focal_prior_first_and_a_prepared_head_changes_nothing(evoked, forward, cov):
    head = dipolebench.prepare(evoked, forward, cov)
    table = dipolebench.compare(evoked, head, methods=["mnm", "ebb_z"])
    assert list(table.index) == ["ebb_z", "mnm"]
    assert table.probability.tolist() == pytest.approx([1, 0], abs=1e-6)
    assert_same(table.inversion["ebb_z"], invert(evoked, forward, cov, method="ebb_z"))
    evoked.info["bads"] = [evoked.ch_names[3]]
    assert_same(invert(evoked, head), invert(evoked, forward, cov))


def test_channels_are_matched_by_name(evoked, forward, cov):
    names = np.random.default_rng(0).permutation(evoked.ch_names).tolist()
    shuffled = invert(evoked.copy().reorder_channels(names), forward, mne.pick_channels_cov(cov, names[::-1]))
    assert_same(shuffled, invert(evoked, forward, cov))
    with pytest.raises(InputError, match=f"forward model lacks.*{names[0]}"):
        invert(evoked, mne.pick_channels_forward(forward, names[1:]), cov)
    with pytest.raises(InputError, match=f"noise covariance lacks.*{names[0]}"):
        invert(evoked, forward, mne.pick_channels_cov(cov, names[1:]))


@pytest.mark.parametrize("shown_by", ["covariance", "data"])
def test_lost_rank_is_found_in_float32(forward, info, cov, shown_by):
    sd = np.sqrt(cov.data.diagonal()[:306])
    patterns = np.linalg.qr(np.random.default_rng(2).standard_normal((306, 72)))[0]
    projector = sd[:, None] * (patterns @ patterns.T) / sd
    meg = mne.pick_info(info, range(306))
    data = (projector @ trials(forward, cov, n=8)[:, :306]).astype(np.float32)
    reduced = (projector @ cov.data[:306, :306] @ projector.T).astype(np.float32)
    noise = mne.Covariance(reduced, meg.ch_names, [], [], 1000) if shown_by == "covariance" else cov
    recording = mne.EpochsArray(data, meg, tmin=TIMES[0])
    recording = recording.average() if shown_by == "covariance" else recording
    head = dipolebench.prepare(recording, forward, noise)
    assert len(head.reduce(recording)[0].model.lead_field) <= 72
    result = invert(recording, head, method="sbl")
    assert peak(result) == SOURCE
    assert np.abs(result.stc.data).max() == pytest.approx(AMPLITUDE * np.abs(COURSE).max(), rel=0.15)


def test_a_projector_is_applied_to_the_lead_field_too(evoked, forward, cov):
    artefact = np.random.default_rng(1).standard_normal(102)
    mags = mne.pick_types(evoked.info, meg="mag")
    vector = {
        "col_names": [evoked.ch_names[i] for i in mags],
        "row_names": None,
        "data": artefact[None],
        "nrow": 1,
        "ncol": 102,
    }
    clean = evoked.copy().add_proj(mne.Projection(data=vector, desc="artefact"))
    dirty = clean.copy()
    dirty.data[mags] += 1e-11 * artefact[:, None] * np.cos(40 * TIMES)
    assert_same(invert(dirty, forward, cov), invert(clean, forward, cov))


@pytest.mark.parametrize("marked_in", ["data", "forward", "covariance", "none"])
def test_a_bad_channel_is_left_out_wherever_it_is_marked(evoked, forward, cov, marked_in):
    name = evoked.ch_names[5]
    expected = invert(evoked.copy().drop_channels([name]), forward, cov)
    if marked_in == "none":
        evoked.data[5] = 0
        with pytest.warns(RuntimeWarning, match=f"flat.*{name}"):
            result = invert(evoked, forward, cov)
    else:
        evoked.data[5] = np.nan
        {"data": evoked.info, "forward": forward["info"], "covariance": cov}[marked_in]["bads"] = [name]
        result = invert(evoked, forward, cov)
    assert_same(result, expected)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("array", ["data", "forward model", "noise covariance"])
def test_one_nan_names_the_array_and_the_channel(evoked, forward, cov, array, value):
    {"data": evoked.data, "forward model": forward["sol"]["data"], "noise covariance": cov.data}[array][
        7, 7
    ] = value
    with pytest.raises(InputError, match=f"{array} has NaN or infinity in channel {evoked.ch_names[7]}$"):
        invert(evoked, forward, cov)


def test_mixed_sensors_need_a_covariance_and_one_type_does_not(evoked, forward):
    with pytest.raises(InputError, match="compute_covariance"):
        invert(evoked, forward)
    assert peak(invert(evoked.pick("grad"), forward)) == SOURCE


def test_each_sensor_type_has_its_own_noise_weight(forward, info, cov):
    from dipolebench.solvers.reml import reml

    data = trials(forward, cov, n=30, amplitude=0)
    data[:, 306:] *= 3
    model = invert(mne.EpochsArray(data, info), forward, cov, method="mnm").observation.problem.model
    samples = np.hstack(model.projector @ data)
    eeg, grad, mag = reml(np.cov(samples), samples.shape[1], model.noise_components).weights
    assert eeg > 8 * max(grad, mag)


@pytest.mark.parametrize("method", ["mnm", "ebb_z", "ard_uni", "gs_uni", "sbl"])
def test_any_overall_scale_scales_the_amplitudes(evoked, forward, cov, method):
    expected = invert(evoked, forward, cov, method=method).stc.data
    evoked.data *= 1e15
    cov["data"] *= 1e30
    np.testing.assert_allclose(
        invert(evoked, forward, cov, method=method).stc.data / 1e15, expected, atol=1e-4 * abs(expected).max()
    )


def test_the_eeg_reference_does_not_matter(evoked, forward, cov):
    eeg = evoked.pick("eeg")
    expected = invert(eeg.copy().set_eeg_reference("average"), forward, cov)
    assert_same(invert(eeg.copy().set_eeg_reference(["Cz"]), forward, cov), expected)
    assert_same(invert(eeg.copy().set_eeg_reference(projection=True), forward, cov), expected)


def test_reference_sensors_are_left_out_and_grades_must_agree(evoked, forward, cov):
    expected = invert(evoked.copy().drop_channels(evoked.ch_names[0]), forward, cov)
    evoked.info["chs"][0]["kind"] = FIFF.FIFFV_REF_MEG_CH
    assert_same(invert(evoked, forward, cov), expected)
    for channel in evoked.info["chs"][1:306]:
        channel["coil_type"] = int(channel["coil_type"]) + (3 << 16)
    with pytest.raises(InputError, match=r"grade 3 and the forward model grade 0"):
        invert(evoked, forward, cov)


@pytest.mark.parametrize("method", ["ebb_z", "sbl", "irmxne", "dspm"])
def test_the_noise_of_an_average_is_the_covariance_over_nave(evoked, forward, cov, method):
    expected = invert(evoked, forward, cov, method=method)
    evoked.nave = 100
    cov["data"] *= 100
    assert_same(invert(evoked, forward, cov, method=method), expected, 1e-4)


def test_free_loose_and_fixed_forwards_agree_and_dropped_vertices_are_followed(evoked, forward, cov):
    oriented = mne.convert_forward_solution(forward, surf_ori=True)
    assert_same(invert(evoked, oriented, cov), invert(evoked, forward, cov), 1e-3)
    expected = invert(evoked, forward, cov, loose=0)
    assert_same(invert(evoked, mne.convert_forward_solution(forward, force_fixed=True), cov), expected, 1e-3)
    left, right = (side["vertno"] for side in forward["src"])
    kept = mne.SourceEstimate(np.ones((516 - 40, 1)), [left[20:], right[:-20]], 0, 1)
    fewer = mne.forward.restrict_forward_to_stc(forward, kept)
    for method in ("sbl", "ebb_z", "ard_bi"):
        assert invert(evoked, fewer, cov, method=method).focal.locations[0] == SOURCE - 20


@pytest.mark.parametrize("mixed", [False, True])
def test_a_volume_works_or_says_that_patches_need_a_surface(info, cov, mixed):
    info = mne.pick_info(info, range(306))
    sphere = mne.make_sphere_model((0, 0.01, 0.045), None)
    spaces = mne.setup_volume_source_space(pos=20.0, sphere=(0, 0.01, 0.045, 0.07))
    forward = mne.make_forward_solution(
        info, None, template.source_space("oct3") + spaces if mixed else spaces, sphere
    )
    location = forward["nsource"] - 10
    field = forward["sol"]["data"][:, 3 * location : 3 * location + 3] @ [0.6, -0.7, 0.1]
    noise = np.sqrt(cov.data.diagonal()[:306, None]) * np.random.default_rng(0).standard_normal((306, 80))
    evoked = mne.EvokedArray(AMPLITUDE * np.outer(field, COURSE) + noise, info, tmin=TIMES[0])
    for method in ("ebb_z", "sbl"):
        result = invert(evoked, forward, cov, method=method)
        assert isinstance(result.stc, mne.MixedSourceEstimate if mixed else mne.VolSourceEstimate)
        assert peak(result) == location
    with pytest.raises(InputError, match="need a triangulated cortical surface"):
        invert(evoked, forward, cov, method="gs_uni")


@pytest.mark.parametrize("method", [*REML, "sbl", "irmxne"])
def test_pure_noise_gives_a_finite_estimate_and_sparse_methods_an_empty_one(forward, info, cov, method):
    result = invert(mne.EvokedArray(trials(forward, cov, amplitude=0)[0], info), forward, cov, method=method)
    assert np.isfinite(result.stc.data).all()
    assert result.explained_variance < 0.2
    assert method in REML or not result.stc.data.any()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("source", [0, 257, 258, 515])
@pytest.mark.parametrize("method", ["ebb_z", "sbl", "irmxne"])
def test_a_noise_free_source_at_the_edge_of_the_source_space_is_found_exactly(
    forward, info, cov, method, source
):
    evoked = mne.EvokedArray(trials(forward, cov, source=source, amplitude=1e-9, noise=0)[0], info)
    assert peak(invert(evoked, forward, cov, method=method)) == source


def test_a_window_in_milliseconds_and_too_many_modes_are_refused(evoked, forward, cov):
    with pytest.raises(InputError, match="times are in seconds"):
        invert(evoked, forward, cov, tmin=70, tmax=130)
    with pytest.raises(InputError, match="spatial_modes is 400"):
        dipolebench.prepare(evoked, forward, cov, spatial_modes=400)


def test_a_condition_is_picked_by_name_and_the_error_lists_the_names(evoked, tmp_path):
    other = evoked.copy()
    evoked.comment, other.comment, other.nave = "left", "right", 7
    mne.write_evokeds(tmp_path / "two-ave.fif", [evoked, other])
    assert dipolebench.read_recording(tmp_path / "two-ave.fif", "right").nave == 7
    for condition in (None, "middle"):
        with pytest.raises(InputError, match="'left', 'right'"):
            dipolebench.read_recording(tmp_path / "two-ave.fif", condition)


@pytest.mark.parametrize("n_trials", [5, 300])
def test_pooled_epochs_give_a_method_the_second_moments_of_every_trial(forward, info, cov, n_trials):
    offsets = 1e3 * np.sqrt(cov.data.diagonal())[:, None] * np.arange(n_trials)[:, None, None]
    epochs, seen = mne.EpochsArray(trials(forward, cov, n_trials) + offsets, info, tmin=TIMES[0]), []
    epochs.info["bads"] = [epochs.ch_names[7]]
    epochs.get_data(copy=False)[:, 7] = np.nan

    def look(problem):
        seen.append(problem)
        return dipolebench.Estimate(problem.lead_field.T @ problem.mean)

    invert(epochs, forward, cov, method=look, tmin=0.1, tmax=0.2, trial_handling="pooled")
    data = epochs.copy().pick("data", exclude="bads").apply_baseline().crop(0.1, 0.2).get_data()
    samples = np.hstack(seen[0].model.projector @ data @ seen[0].temporal_modes)
    np.testing.assert_allclose(seen[0].covariance, samples @ samples.T / samples.shape[1], atol=1e-7)
    course = COURSE[40:61] / np.linalg.norm(COURSE[40:61])
    assert abs(course @ seen[0].temporal_modes[:, 0]) > 0.99


def test_a_contrast_is_mnes_difference_of_the_averages(forward, info, cov):
    first = mne.EpochsArray(trials(forward, cov, 21) + 1e-9, info, tmin=TIMES[0])
    second = mne.EpochsArray(
        trials(forward, cov, 50, source=300)[::-1], info, tmin=TIMES[0], baseline=(None, -0.05)
    )
    second.info["bads"] = [second.ch_names[3]]
    expected = mne.combine_evoked([first.average().apply_baseline(), second.average()], [1, -1])
    second.reorder_channels(second.ch_names[::-1])
    for other in (second, second.average()):
        result = invert(first, forward, cov, method="dspm", contrast=other)
        assert_same(result, invert(expected, forward, cov, method="dspm"))


@pytest.mark.parametrize(("method", "loose"), [("mnm", 0), ("dspm", 0.3), ("sbl", 0), ("ard_uni", 0)])
def test_a_long_map_is_the_filter_applied_to_the_mean_in_either_precision(
    monkeypatch, evoked, forward, cov, method, loose
):
    long = mne.EvokedArray(np.tile(evoked.data, 5), evoked.info)
    result = invert(long, forward, cov, method=method, loose=loose)
    problem = result.observation.problem
    currents = result.estimate.filter(problem.mean)
    np.testing.assert_allclose(result.fitted, problem.lead_field @ currents, atol=1e-8)
    sizes = np.linalg.norm(currents.reshape(516, -1, 400) * problem.model.column_weights[:, None], axis=1)
    sizes *= result.estimate.to_statistic or 1
    np.testing.assert_allclose(np.abs(result.stc.data), sizes, atol=1e-9 * sizes.max())
    monkeypatch.setattr(maps, "MOST_DOUBLE", 0)
    monkeypatch.setattr(maps, "BLOCK_VALUES", 50_000)
    assert_same(invert(long, forward, cov, method=method, loose=loose), result)
