import gzip
from dataclasses import replace

import mne
import numpy as np
import pytest

import dipolebench
from dipolebench.recordings.inputs import RecordingFiles, load_inputs, load_recording

ONSETS = np.arange(1, 21)
NAMES = mne.channels.make_standard_montage("biosemi32").ch_names


@pytest.fixture
def raw(tmp_path, monkeypatch):
    """Names as an amplifier writes them, no positions, and a step of 1 or 2 mV after each trigger."""
    monkeypatch.chdir(tmp_path)
    data = 1e-6 * np.random.default_rng(0).standard_normal((33, 2300))
    data[-1] = 0
    for onset in ONSETS:
        data[-1, 100 * onset : 100 * onset + 3] = 1 + onset % 2
        data[0, 100 * onset + 10 : 100 * onset + 20] += 1e-3 * (1 + onset % 2)
    info = mne.create_info(
        [f"EEG {name.upper()}-Ref" for name in NAMES] + ["STI"], 100, ["eeg"] * 32 + ["stim"]
    )
    made = mne.io.RawArray(data, info, first_samp=777)
    made.save("a_raw.fif")
    return made


def step_mv(epochs):
    return 1e3 * epochs.get_data()[:, 0, np.abs(epochs.times - 0.15).argmin()]


def test_every_way_to_give_events_cuts_the_same_trials(raw, tmp_path):
    names = np.where(ONSETS % 2, "odd/a", "even/a")
    rows = "".join(f"{onset}\t0\t{name}\r\n" for onset, name in zip(ONSETS, names, strict=True))
    (tmp_path / "events.tsv").write_text("onset\tduration\ttrial_type\r\n" + rows, "utf-8-sig")
    mne.write_events("a-eve.fif", mne.find_events(raw))
    raw.set_annotations(mne.Annotations(ONSETS, 0, names)).save("b_raw.fif")
    ways = [("a", "2", None), ("a", "2", "STI"), ("a", "2", "a-eve.fif"), ("a", "odd", "events.tsv")]
    for file, condition, events in [*ways, ("b", "odd/a", None)]:
        epochs = dipolebench.read_recording(f"{file}_raw.fif", condition, events=events)
        assert step_mv(epochs) == pytest.approx(np.full(10, 2), abs=0.01)
    assert len(dipolebench.read_recording("b_raw.fif", "a")) == 20


def test_no_trial_spans_a_seam_or_a_bad_segment(raw):
    raw.set_annotations(mne.Annotations([1.2, 3.1], [0, 0.1], ["boundary", "BAD blink"])).save("b_raw.fif")
    assert len(dipolebench.read_recording("b_raw.fif", "2")) == 8


def test_a_packed_average_reads_as_a_plain_one(raw, tmp_path):
    evoked = dipolebench.read_recording("a_raw.fif", "1").average()
    evoked.save("a-ave.fif")
    (tmp_path / "a-ave.fif.gz").write_bytes(gzip.compress((tmp_path / "a-ave.fif").read_bytes()))
    assert dipolebench.read_recording("a-ave.fif.gz").data == pytest.approx(evoked.data, abs=1e-9)


def test_a_montage_and_bad_channels_go_by_plain_names(raw):
    epochs = load_recording(RecordingFiles("a_raw.fif", "1", montage="standard_1005", bads=["cz"]))
    assert epochs.info["bads"] == ["EEG CZ-Ref"]
    places = epochs.get_montage().get_positions()["ch_pos"]
    assert places["EEG T7-Ref"][0] < -0.06 < 0.06 < places["EEG FP1-Ref"][1]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"condition": None}, "name one of: '1', '2'"),
        ({"epoch": (-200, 500)}, "in seconds"),
        ({"bads": ["EEG CX-Ref"]}, "did you mean"),
        ({"montage": "biosemi6"}, "did you mean 'biosemi"),
        ({"montage": "EGI_256"}, "lacks most electrodes"),
        ({}, "give a `montage`"),
    ],
)
def test_what_cannot_be_read_is_refused_with_a_remedy(raw, given, message):
    with pytest.raises(dipolebench.InputError, match=message):
        load_inputs(RecordingFiles(**{"recording": "a_raw.fif", "condition": "1"} | given))


@pytest.mark.slow
def test_a_saved_forward_model_is_used_only_for_the_same_sensors_and_grid(raw, tmp_path):
    files, cache = RecordingFiles("a_raw.fif", "1", montage="biosemi32", spacing="oct3"), tmp_path / "cache"
    first = load_inputs(files, cache)
    (saved,) = cache.iterdir()
    made_at = saved.stat().st_mtime_ns
    again = load_inputs(replace(files, condition="2"), cache)
    assert [path.stat().st_mtime_ns for path in cache.iterdir()] == [made_at]
    assert np.array_equal(first.forward["sol"]["data"], again.forward["sol"]["data"])
    for change in ({"montage": "fsaverage_1005"}, {"spacing": "oct2"}):
        load_inputs(replace(files, **change), cache)
    assert len(list(cache.iterdir())) == 3
    assert first.noise_cov.data.diagonal() == pytest.approx(np.full(32, 1e-12), rel=0.35, abs=0)


@pytest.mark.slow
def test_a_resting_eeg_seldom_has_a_response_and_an_oddball_has_one(shared, tmp_path):
    rng, events, chances = np.random.default_rng(0), tmp_path / "events.tsv", []
    files = RecordingFiles(
        shared / "data/rest-eeg64.edf", events=events, montage="fsaverage_1005", spacing="oct3"
    )
    for _ in range(12):
        onsets = rng.choice(np.arange(1, 57, 1.3), 12, replace=False) + rng.uniform(0, 0.5, 12)
        events.write_text("\n".join(["onset", *map(str, onsets)]))
        inputs = load_inputs(files, tmp_path)
        chances.append(dipolebench.invert(*vars(inputs).values(), tmin=0.3, tmax=0.45).p_value)
    assert np.sum(np.less(chances, 0.05)) <= 2
    inputs = load_inputs(RecordingFiles(shared / "data/oddball-epo.fif", spacing="oct3"))
    assert dipolebench.invert(*vars(inputs).values(), tmin=0.35, tmax=0.45).p_value < 0.001
