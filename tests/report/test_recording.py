import csv
import json

import mne
import nibabel
import numpy as np
import pytest

import dipolebench
from dipolebench.head.sources import sources_of
from dipolebench.recordings.sensor_fit import fields_of
from dipolebench.report import recording

pytestmark = pytest.mark.slow
SOURCE = 100


def observed(forward, info, field, amplitude=5e-8):
    """A bump that peaks at 40 ms, on an offset."""
    info = info.copy()
    info["dev_head_t"] = forward["info"]["dev_head_t"]
    cov, rng = mne.make_ad_hoc_cov(info, std={"eeg": 1e-6}), np.random.default_rng(0)
    noise = np.sqrt(cov.data / 100)[:, None] * (rng.standard_normal((len(field), 161)) + 30)
    data = np.outer(field, amplitude * np.r_[np.zeros(80), np.hanning(81)]) + noise
    return mne.EvokedArray(data, info, -80 / info["sfreq"], nave=100), cov


@pytest.fixture(scope="module")
def result(small_forward):
    forward, info = small_forward
    evoked, cov = observed(forward, info, sources_of(forward).gain[:, SOURCE, 0])
    evoked.info["bads"], evoked.data[5] = [evoked.ch_names[0]], 0
    with pytest.warns(RuntimeWarning, match="flat"):
        return dipolebench.invert(evoked, forward, cov, tmin=0)


def test_a_dipole_has_the_sources_place_direction_and_course(result):
    (dipole,), head = result.dipoles, result.observation.head
    assert dipole.pos[0] == pytest.approx(head.forward["source_rr"][SOURCE], abs=1e-3)
    moment = dipole.amplitude[40] * dipole.ori[40]
    assert moment == pytest.approx(5e-8 * head.sources.axes[SOURCE, 0], abs=3e-9)
    assert dipole.gof[40] > 90


def test_the_fitted_field_is_the_sources_own_in_si_units(result):
    white, (measured, fitted) = result.observation.reduced.white, fields_of(result)
    rows = [result.observation.info.ch_names.index(name) for name in white.names]
    true = 5e-8 * result.observation.head.sources.gain[rows, SOURCE, 0]
    true[white.types == "eeg"] -= true[white.types == "eeg"].mean()
    for kind in ("mag", "grad", "eeg"):
        own = white.types == kind
        for field in (measured, fitted):
            assert np.linalg.norm((field[:, 40] - true)[own]) < 0.15 * np.linalg.norm(true[own])


def test_the_folder_says_what_was_found_and_done_and_keeps_users_text_as_text(result, tmp_path):
    recording.save_result(result, tmp_path, title="<b>$x</b>", settings={"contrast": "<script>"})
    (row,) = csv.DictReader((tmp_path / "sources.csv").read_text().splitlines())
    assert float(row["amplitude_nam"]) == pytest.approx(50, rel=0.05)
    assert row["region"].startswith("left")
    assert row["regions"].startswith(row["region"])
    assert mne.read_dipole(tmp_path / "sources.dip").amplitude == pytest.approx([5e-8], rel=0.05)
    record, names = json.loads((tmp_path / "settings.json").read_text()), result.observation.info.ch_names
    assert record["channels_left_out"] == {names[0]: "marked bad", names[5]: "flat"}
    assert record["analysis"]["rank"] == len(names) - 3
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page
    assert "&lt;b&gt;$x" in page
    assert page.count('src="data:image/png') == page.count("src=") == 4


def test_a_failure_leaves_the_earlier_result_and_a_new_one_leaves_nothing_of_it(
    result, small_forward, tmp_path, monkeypatch
):
    for name in ("sources.png", "report.html", "notes.txt"):
        (tmp_path / name).write_text("earlier")
    with monkeypatch.context() as patch:
        patch.setattr(recording, "draw_head", None)
        with pytest.raises(TypeError):
            recording.save_result(result, tmp_path, title="", settings={})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"] * 3
    evoked, cov = observed(*small_forward, np.zeros(338))
    empty = dipolebench.invert(evoked, small_forward[0], cov, tmin=0)
    assert recording.save_result(empty, tmp_path, title="", settings={}).answer.startswith("No response")
    assert (tmp_path / "notes.txt").exists()
    assert not (tmp_path / "sources.png").exists()


def test_a_volumes_image_peaks_at_the_source(small_forward, tmp_path):
    info = mne.pick_info(small_forward[1], mne.pick_types(small_forward[1], meg="mag"))
    info["dev_head_t"] = small_forward[0]["info"]["dev_head_t"]
    grid = mne.setup_volume_source_space(pos=15.0, sphere=(0, 0, 0.04, 0.07))
    forward = mne.make_forward_solution(info, None, grid, mne.make_sphere_model((0, 0, 0.04), None))
    where = np.linalg.norm(forward["source_rr"] - [0.045, 0.015, 0.06], axis=1).argmin()
    evoked, cov = observed(forward, info, forward["sol"]["data"][:, 3 * where + 1])
    recording.save_result(dipolebench.invert(evoked, forward, cov, tmin=0), tmp_path, title="", settings={})
    image = nibabel.load(tmp_path / "estimate.nii.gz")
    voxel = np.unravel_index(image.get_fdata().argmax(), image.shape)[:3]
    assert nibabel.affines.apply_affine(image.affine, voxel) == pytest.approx([45, 15, 60], abs=0.1)
