import csv
import subprocess
import sys

import mne
import numpy as np
import pytest

from dipolebench.cli import main
from dipolebench.cli.run import snakemake_arguments
from dipolebench.head.sources import sources_of

SOURCE = 100
FILES = ["a-ave.fif", "--forward", "a-fwd.fif", "--cov", "a-cov.fif"]


@pytest.fixture
def folder(small_forward, tmp_path, monkeypatch):
    """One source in two conditions and in epochs, over an offset that only the baseline removes."""
    forward, info = small_forward[0], small_forward[1].copy()
    info["dev_head_t"] = forward["info"]["dev_head_t"]
    cov, rng = mne.make_ad_hoc_cov(info, std={"eeg": 1e-6}), np.random.default_rng(0)
    course = 1e-7 * np.r_[np.zeros(40), np.hanning(40)]
    noise = rng.standard_normal((4, 338, 80)) + 50 * rng.standard_normal((338, 1))
    trials = np.outer(sources_of(forward).gain[:, SOURCE, 0], course) + np.sqrt(cov.data)[:, None] * noise
    monkeypatch.chdir(tmp_path)
    evokeds = [mne.EvokedArray(trials[i], info, -0.04, name) for i, name in enumerate(["=on/$x$", "off"])]
    mne.write_evokeds("a-ave.fif", evokeds)
    mne.EpochsArray(trials, info, tmin=-0.04).save("a-epo.fif")
    forward.save("a-fwd.fif")
    cov.save("a-cov.fif")
    return tmp_path


def first_vertex(path):
    with open(path) as file:
        return int(next(csv.DictReader(file))["vertex"])


def test_help_imports_nothing_heavy():
    code = "import sys, dipolebench.cli as c; c.parser().format_help(); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
def test_invert_writes_an_estimate_peaks_and_a_picture_and_keeps_earlier_ones(folder, small_forward, capsys):
    words = ["invert", *FILES, "--condition", "=on/$x$"]
    assert main(words) == 0
    (output,) = folder.glob("a-*sbl")
    stc = mne.read_source_estimate(output / "estimate")
    assert np.abs(stc.data).max(axis=1).argmax() == SOURCE
    assert first_vertex(output / "peaks.csv") == small_forward[0]["src"][0]["vertno"][SOURCE]
    assert (output / "estimate.png").stat().st_size > 10_000
    assert main(words) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert main([*words, "--overwrite"]) == 0


@pytest.mark.slow
def test_invert_takes_epochs_and_a_users_method_with_options(folder, small_forward):
    main(["init", "."])
    assert (
        main(
            [
                "invert",
                "a-epo.fif",
                *FILES[1:],
                "--method",
                "ridge.py:ridge",
                "--option",
                "snr=5",
                "-o",
                "out",
            ]
        )
        == 0
    )
    assert mne.read_source_estimate(folder / "out" / "estimate").shape == (516, 80)


@pytest.mark.slow
def test_modes_writes_its_tables(folder, small_forward):
    assert main(["modes", *FILES, "--condition", "off", "--tmin", "0", "--n-samples", "40", "-o", "out"]) == 0
    vertex = small_forward[0]["src"][0]["vertno"][SOURCE]
    assert first_vertex("out/modes.csv") == first_vertex("out/peaks.csv") == vertex
    assert (folder / "out" / "support.png").exists()
    assert ",left " in (folder / "out" / "modes.csv").read_text().splitlines()[1]


@pytest.mark.slow
def test_a_rise_in_power_is_found_in_raw_data_against_another_condition(
    small_forward, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    info = mne.pick_info(small_forward[1], mne.pick_types(small_forward[1], eeg=True))
    field, times = sources_of(small_forward[0]).gain[-32:, SOURCE, 0], np.arange(4200) / 100
    rng, onsets = np.random.default_rng(0), np.arange(1, 41)
    burst = np.sin(2 * np.pi * 10.37 * times) * (times % 2 > 1.1) * (times % 2 < 1.5)
    data = np.outer(field, 5e-8 * burst) + 1e-6 * rng.standard_normal((32, len(times)))
    raw = mne.io.RawArray(data, mne.create_info(info.ch_names, 100, "eeg"))
    raw.set_annotations(mne.Annotations(onsets, 0, np.where(onsets % 2, "on", "off"))).save("a_raw.fif")
    words = "invert a_raw.fif --condition on --contrast off --activity induced --band 7 14 --tmin 0.1"
    assert main([*words.split(), "--montage", "biosemi32", "--spacing", "oct4", "-o", "out"]) == 0
    answer, source, *_ = capsys.readouterr().out.splitlines()[-3:]
    assert answer.startswith("A difference in power from off at 100 to 500 ms, 7 to 14 Hz")
    assert all(word in source for word in ("MNI (-", " left ", "power rises"))
    assert len(list(tmp_path.glob("out/*-fwd.fif"))) == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["invert", *FILES], "name one of: '=on/$x$', 'off'"),
        (["invert", "absent.fif"], "absent.fif does not exist"),
        (["invert", "a-cov.fif"], "cannot read averages"),
        (["invert", *FILES, "--method", "ebbz"], "did you mean 'ebb_z'"),
        (["invert", *FILES[:3], "--condition", "off"], "need a noise covariance"),
        (["invert", *FILES, "--condition", "off", "--tmax", "130"], "seconds"),
        (["invert", "a-epo.fif", "--forward", "a-cov.fif"], "cannot read a forward model from a-cov.fif"),
        (["modes", *FILES[:3], "--condition", "off"], "pass --cov"),
        (["run", "nowhere"], "dipolebench init nowhere"),
    ],
)
def test_a_users_error_is_one_line(folder, capsys, words, message):
    assert main(words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not [path for path in folder.iterdir() if path.is_dir()]


def test_init_never_replaces_a_config(tmp_path):
    assert main(["init", str(tmp_path / "new")]) == 0
    (tmp_path / "new" / "config.yaml").write_text("seed: 4\n")
    assert main(["init", str(tmp_path / "new")]) == 1
    assert (tmp_path / "new" / "config.yaml").read_text() == "seed: 4\n"


def test_run_passes_options_through_and_finds_a_shipped_profile(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(["init", "lab"])
    _, words = snakemake_arguments(["lab", "study", "-n", "--config", "seed=1"])
    assert words[:2] == ["--cores", "all"]
    assert words[-6:] == ["--directory", "lab", "study", "-n", "--config", "seed=1"]
    _, words = snakemake_arguments(["lab", "--profile=slurm"])
    assert "--cores" not in words
    assert words[-1].endswith("workflow/profiles/slurm")


def test_an_option_given_twice_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["invert", *FILES, "--condition", "on", "--condition", "off"])
    assert "--condition was given twice" in capsys.readouterr().err
