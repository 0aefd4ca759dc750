"""The real recording, with the template's anatomy."""

import re
from pathlib import Path

import mne
import numpy as np
import pytest

import dipolebench
from dipolebench.head.sources import mesh_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tutorial(shared, tmp_path_factory):
    """Run the tutorial as the docs print it. The other tests use what it made."""
    page = (Path(__file__).parents[2] / "docs" / "recordings.md").read_text(encoding="utf-8")
    code, folder, names = (
        re.search(r"```python\n(.*?)```", page, re.DOTALL)[1],
        tmp_path_factory.mktemp("tutorial"),
        {},
    )
    for file in (shared / "data").iterdir():
        (folder / file.name).symlink_to(file)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        exec(code, names)
    return code, folder, names


def invert(tutorial, condition, **arguments):
    _, folder, names = tutorial
    evoked = dipolebench.read_recording(folder / "sample_audvis-ave.fif.gz", condition)
    evoked = evoked.pick(arguments.pop("channels", "meg"))
    return dipolebench.invert(evoked, names["forward"], names["noise_cov"], tmin=0.07, tmax=0.13, **arguments)


def test_the_tutorial_goes_from_a_file_to_a_picture_in_under_15_lines(tutorial):
    code, folder, names = tutorial
    assert len(code.splitlines()) < 15
    assert isinstance(names["result"].stc, mne.SourceEstimate)
    assert (folder / "right-visual.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("method", ["sbl", "mnm", "ebb_z", "gs_uni", "lcmv"])
def test_right_visual_peaks_in_left_occipital_cortex(tutorial, method):
    power = np.sum(invert(tutorial, "Right visual", method=method).stc.data ** 2, axis=1)
    x, y, _ = mesh_of(tutorial[2]["forward"]).positions_mm[power.argmax()]
    assert x < 0
    assert y < -75


@pytest.mark.parametrize("channels", ["meg", "grad", "mag", ["meg", "eeg"]])
def test_the_default_method_puts_both_visual_responses_on_the_correct_side(tutorial, channels):
    for condition, side in [("Left visual", 1), ("Right visual", -1)]:
        x, y = invert(tutorial, condition, channels=channels).sources.loc[0, ["mni_x_mm", "mni_y_mm"]]
        assert side * x > 0
        assert y < -70


def test_a_beamformer_without_a_covariance_finds_the_visual_response(tutorial):
    _, folder, names = tutorial
    evoked = dipolebench.read_recording(folder / "sample_audvis-ave.fif.gz", "Right visual")
    evoked.pick("grad", exclude=names["noise_cov"]["bads"])
    result = dipolebench.invert(evoked, names["forward"], method="lcmv", tmin=0.07, tmax=0.13)
    x, y, _ = mesh_of(names["forward"]).positions_mm[np.sum(result.stc.data**2, axis=1).argmax()]
    assert x < 0
    assert y < -75
    assert result.explained_variance > 0


@pytest.fixture(scope="module")
def auditory(shared):
    evoked = mne.read_evokeds(shared / "data" / "left_auditory-ave.fif", 0)
    noise_cov = mne.read_cov(shared / "data" / "sample_audvis-cov.fif")
    return evoked, dipolebench.prepare(evoked, dipolebench.template_forward(evoked.info), noise_cov)


def assert_both_auditory_cortices(positions_mm, most):
    assert len(positions_mm) <= most
    for x in (-52, 52):
        assert np.linalg.norm(positions_mm - [x, -22, 12], axis=1).min() < 15


def test_both_auditory_cortices_respond_and_the_right_one_first(auditory):
    sources = dipolebench.invert(*auditory, tmin=0.07, tmax=0.13).sources
    assert_both_auditory_cortices(sources[["mni_x_mm", "mni_y_mm", "mni_z_mm"]].to_numpy(), 4)
    left, right = (sources[side * sources.mni_x_mm > 0].iloc[0] for side in (-1, 1))
    assert right.latency_s < left.latency_s
    assert sources.amplitude_nam.between(10, 150).all()


def test_the_auditory_modes_are_a_few_configurations_of_a_few_sources(auditory):
    result = dipolebench.sample_modes(
        *auditory, tmin=0.08, tmax=0.11, n_samples=200, tolerance=1, progress=False
    )
    assert_both_auditory_cortices(result.modes[0].positions_mm, 3)
    assert result.frequencies[:3].sum() > 0.3
    assert result.support_frequency.sum() < 4


def test_a_widespread_response_is_explained_and_the_time_before_it_is_empty(shared):
    epochs = mne.read_epochs(shared / "data" / "oddball-epo.fif")
    forward = dipolebench.template_forward(epochs.info, spacing="oct5")
    for noise_cov in (mne.compute_covariance(epochs, tmax=0), None):
        head = dipolebench.prepare(epochs, forward, noise_cov)
        during, before = (
            dipolebench.invert(epochs, head, tmin=a, tmax=b) for a, b in ((0.35, 0.45), (None, 0))
        )
        assert during.p_value < 0.001
        assert during.explained_variance > 0.5
        assert before.p_value > 0.05
        assert before.sources.empty
        assert not before.stc.data.any()


@pytest.mark.parametrize("averaged", [False, True])
def test_rest_cut_at_sham_events_seldom_has_a_source_under_a_diagonal_covariance(shared, averaged):
    raw = mne.io.read_raw_edf(shared / "data" / "rest-eeg64.edf", preload=True)
    raw.rename_channels(lambda name: name.strip(".")).set_montage("colin27_1005", match_case=False)
    forward = dipolebench.template_forward(raw.info, spacing="oct4")
    noise_cov, rng, found = mne.make_ad_hoc_cov(raw.info), np.random.default_rng(0), []
    for _ in range(20):
        onsets = 160 + np.cumsum(rng.integers(90, 200, 50))
        epochs = mne.Epochs(
            raw, np.column_stack([onsets, 0 * onsets, 1 + 0 * onsets]), tmax=0.3, preload=True
        )
        result = dipolebench.invert(epochs.average() if averaged else epochs, forward, noise_cov, tmin=0.05)
        found.append(len(result.sources) > 0)
    # An average keeps this recording's blinks, which are dipoles too.
    assert sum(found) <= (6 if averaged else 3)
