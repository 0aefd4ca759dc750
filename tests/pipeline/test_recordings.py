import re
import shutil
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pytest
from harness import CORES, Study
from hypothesis import given, settings
from hypothesis import strategies as st

from dipolebench.errors import InputError
from dipolebench.head.forward import template_forward
from dipolebench.pipeline.config.load import load_config
from dipolebench.pipeline.recordings import Group, folder_name

STEM = "derivatives/sub-{subject}/meg/sub-{subject}"
TEXTS = st.text("aA_-./ {é\n=")
ODD = "=left/ear {0} $(x) <b>"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(b"no recording")


def group(**entry):
    return Group.of(load_config({"recordings": [{"name": "r"} | entry]}).recordings)


def watched(found):
    return {path.name for path in found.files(found.jobs()[0])} - {"sbl.py"}


def test_a_pattern_finds_subjects_and_sessions_but_no_grand_average_or_later_part():
    stem = "d{a}/sub-{subject}/ses-{session}/sub-{subject}_ses-{session}"
    for subject, session, end in [
        *(("01", "a", "epo"), ("01", "b", "epo"), ("average", "a", "epo")),
        *(("02", "a", "split-01_epo"), ("02", "a", "split-02_epo")),
    ]:
        touch(stem.format(a="{a}", subject=subject, session=session) + f"_{end}.fif")
    found = group(name="s{subject}", evoked=f"{stem}_epo.fif", noise_cov="{subject}-cov.fif").recordings
    assert list(found) == ["s01_session-a", "s01_session-b", "s02_session-a"]
    last = found["s02_session-a"].settings
    assert (last.evoked, last.noise_cov) == ("d{a}/sub-02/ses-a/sub-02_ses-a_split-01_epo.fif", "02-cov.fif")


def test_any_path_may_bring_a_wildcard_and_a_regular_expression_narrows_it():
    touch("1.fif", "22.fif", "x.fif", "22-bem-fwd.fif", "22-sphere-fwd.fif")
    found = group(evoked=r"./{n,\d{2}}.fif", forward="{n}-{head}-fwd.fif")
    assert list(found.recordings) == ["r_n-22_head-bem", "r_n-22_head-sphere"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"evoked": "sub-{subject}.fif"}, "no file matches"),
        ({"evoked": "{s,(}.fif"}, "regular expression"),
        ({"evoked": "a.fif", "true_head_mm": [0.06, 0, 0.02]}, "metres"),
        ({"evoked": "a.fif", "true_head_mm": [1, 2]}, r"\[x, y, z\]"),
        ({"evoked": "a.fif", "methods": ["slorreta"]}, "did you mean"),
        ({"evoked": "a.fif", "band": [30, 8]}, "low, high"),
    ],
)
def test_a_bad_entry_is_refused(entry, message):
    with pytest.raises(InputError, match=message):
        group(**entry)


def test_uncertainty_takes_the_same_patterns():
    touch("a-ave.fif", "b-ave.fif", "cov.fif")
    entry = {"name": "s", "evoked": "{id}-ave.fif", "noise_cov": "cov.fif", "condition": "x"}
    found = load_config({"uncertainty": {"recordings": [entry]}}).uncertainty.recordings
    assert [(each.name, each.evoked) for each in found] == [("s_id-a", "a-ave.fif"), ("s_id-b", "b-ave.fif")]


def test_only_targets_with_changed_settings_run_beside_recordings():
    config = {"recordings": {"name": "r", "evoked": "a.fif"}, "trials": 100, "output": "elsewhere"}
    assert load_config(config).default_targets == ["recordings"]
    assert load_config(config | {"trials": 5}).default_targets == ["recordings", "study"]


@settings(max_examples=100, derandomize=True)
@given(TEXTS, TEXTS)
def test_different_texts_get_different_plain_folders(one, other):
    assert re.fullmatch(r"\w[\w-]{0,54}", folder_name(one))
    assert (folder_name(one) == folder_name(other)) == (one == other)


def test_side_files_and_the_files_of_a_folder_are_part_of_a_recording():
    touch("a.set", "a.fdt", "b.set", "b.fdt", "c.ds/c.meg4", "c.ds/hz.ds/hz.res4", "old.eeg", "d.vmrk")
    Path("d.vhdr").write_text("[Common Infos]\r\nDataFile=old.eeg\r\n")
    assert watched(group(evoked="a.set")) == {"a.set", "a.fdt"}
    assert watched(group(evoked="{run}.ds/")) == {"c.meg4", "hz.res4"}
    assert watched(group(evoked="d.vhdr")) == {"d.vhdr", "d.vmrk", "old.eeg"}


def test_a_split_file_is_one_recording_with_the_conditions_of_its_events():
    raw = mne.io.RawArray(np.zeros((4, 100_000)), mne.create_info(4, 100, "eeg"), verbose="error")
    raw.set_annotations(mne.Annotations([1, 2, 3, 4], 0, ["a", "A", "BAD_blink", "boundary"]))
    parts = raw.save("x_raw.fif", split_size="2MB", verbose="error")
    found = group(evoked="{stem}.fif")
    assert len(parts) > 1
    assert watched(found) == {part.name for part in parts}
    (recording,) = found.recordings
    assert [each.name for each in found.conditions(recording).values()] == ["A", "a"]
    assert len({name.lower() for name in found.conditions(recording)}) == 2
    assert list(group(evoked="x_raw.fif", contrast="a").conditions("r").values()) == [("A minus a", "A", "a")]


@pytest.mark.slow
def test_a_study_is_inverted_past_a_bad_file_and_only_changes_are_computed(tmp_path):
    info = mne.create_info((montage := mne.channels.make_standard_montage("biosemi64")).ch_names, 200, "eeg")
    forward = template_forward(info.set_montage(montage), spacing="oct4")
    gain = mne.convert_forward_solution(forward, force_fixed=True, verbose="error")["sol"]["data"]
    strong = np.linalg.norm(gain, axis=0).argsort()[[-1, -60]]
    truth, rng = 1000 * forward["source_rr"][strong], np.random.default_rng(0)
    study = Study(tmp_path / "mon étude {a}")

    def save(subject, comments):
        stem = study.folder / STEM.format(subject=subject)
        stem.parent.mkdir(parents=True, exist_ok=True)
        fields = [np.outer(gain[:, i], 5e-8 * np.hanning(21)) + rng.normal(0, 1e-7, (64, 21)) for i in strong]
        averages = [mne.EvokedArray(x, info, comment=c) for x, c in zip(fields, comments, strict=False)]
        mne.write_evokeds(f"{stem}_task-a_ave.fif", averages, overwrite=True, verbose="error")
        mne.make_ad_hoc_cov(info, 1e-7, verbose="error").save(f"{stem}_proc-clean_cov.fif", overwrite=True)
        forward.save(f"{stem}_fwd.fif", overwrite=True, verbose="error")

    save("01", ["0.48 \N{MULTIPLICATION SIGN} a + 0.52 \N{MULTIPLICATION SIGN} b", ODD])
    touch(study.folder / f"{STEM.format(subject='02')}_task-a_ave.fif")
    table = pd.DataFrame(truth, columns=list("xyz")).assign(condition=["a + b", ODD])
    table.to_csv(study.folder / "sites.csv", index=False)
    files = {"evoked": "task-a_ave", "noise_cov": "proc-clean_cov", "forward": "fwd"}
    entry = {key: f"{STEM}_{end}.fif" for key, end in files.items()}
    study.config = {}
    study.configure(recordings=[entry | {"name": "sub-{subject}", "true_head_mm": "sites.csv"}])
    results = study.folder / "results"

    def largest():
        sources = pd.read_csv(results / "recordings/sources.csv")
        return sources.drop_duplicates(["recording", "condition"])

    assert "sub-02: cannot read" in study.snakemake("--cores", CORES, succeeds=False)
    assert not (results / "scores.nc").exists()
    rows = largest()
    assert rows.condition[:2].tolist() == ["a + b", f"'{ODD}"]
    assert rows.status.str[:6].tolist() == ["ok", "ok", "failed"]
    gaps = np.linalg.norm(rows.filter(regex="head_._mm")[:2] - truth, axis=1)
    assert gaps.max() < 10
    ranking = pd.read_csv(results / "recordings/ranking.csv")
    assert ranking.mean_error_mm.tolist() == pytest.approx([gaps.mean()], abs=1e-3)
    page = (results / "report.html").read_text("utf-8")
    assert "sub-02_task-a_ave.fif" in page
    assert "$(x) &lt;b&gt;" in page
    assert "Sparse Bayesian learning" in page
    assert "Tipping ME, Faul AC (2003)" in page
    assert study.scheduled(target="recordings")["invert_recording"] == 1

    save("02", ["0.55 \N{MULTIPLICATION SIGN} a + 0.45 \N{MULTIPLICATION SIGN} b"])
    shutil.rmtree(study.folder / ".snakemake")
    assert study.scheduled(target="recordings")["invert_recording"] == 1
    (note := results / rows.folder.iloc[0] / "note.txt").write_text("mine")
    shutil.rmtree(study.folder / "derivatives/sub-01")
    study.snakemake("recordings", "--cores", CORES)
    assert largest()[["recording", "condition", "status"]].values.tolist() == [["sub-02", "a + b", "ok"]]
    assert [path for path in results.glob("recordings/sub-01/**/*") if path.is_file()] == [note]
    assert len(list(results.glob("recordings/sub-02/*"))) == 1
    assert not study.scheduled(target="recordings")
