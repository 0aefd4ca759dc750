import csv

import numpy as np
import pytest
import xarray as xr
from harness import CORES, Study

from dipolebench.errors import InputError
from dipolebench.pipeline.config.load import load_config

pytestmark = pytest.mark.slow
TINY = {"samples": 20, "chains": 2, "tolerance": 1, "problems": 2, "draws": 1, "spacing": "oct4"}


def cube(study, name):
    return xr.load_dataset(study.folder / "results" / "uncertainty" / f"{name}.nc")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("uncertainty") / "é a", uncertainty=TINY)
    study.snakemake("uncertainty", "--cores", CORES)
    return study


def test_the_simulated_sources_are_found_with_each_set_of_sensors(finished):
    ranks = []
    for sensors in "meg102", "meg306", "meg306_eeg":
        modes = cube(finished, f"modes-simulated-{sensors}")
        ranks.append(int(modes["rank"]))
        assert modes["visit"].shape == (2, 10)
        assert (modes["frequency"] @ modes["distance_mm"]) < 15
        in_samples = modes["support"].values[modes["visit"].values].mean(axis=(0, 1))
        np.testing.assert_allclose(modes["support_frequency"][modes["active"]], in_samples)
        peaks = modes["currents"].sel(solution="uniform", active=modes["true_location"]).max("time")
        np.testing.assert_allclose(peaks, 1e-8, rtol=0.4)
    assert ranks[0] <= 102 < ranks[1] < ranks[2]


def test_the_example_is_the_published_one(finished, shared):
    example = cube(finished, "example").sel(run="default")
    reference = np.load(shared / "reference" / "toy_1d.npz")
    assert example["uniform_objective"] == pytest.approx(reference["ex1_irmxne_obj"], rel=1e-6)
    np.testing.assert_allclose(example["tour_objective"].sel(tour=[0, 1]), example["objective"][:2])


def test_the_report_has_every_figure_and_claim(finished):
    results = finished.folder / "results"
    page = (results / "report.html").read_text("utf-8")
    figures = list(results.glob("figures/*.png"))
    assert len(figures) == 5
    assert all(f'id="figure-{figure.stem}"' in page for figure in figures)
    with (results / "claims.csv").open(encoding="utf-8") as file:
        verdicts = {row["id"]: row["verdict"] for row in csv.DictReader(file)}
    assert len(verdicts) == 12
    assert "MNI coordinates in mm: left postcentral" in page
    assert all((f'id="claim-{name}"' in page) == (verdict != "not run") for name, verdict in verdicts.items())
    assert all(f'download="{figure.stem}.csv"' in page for figure in figures)


def test_chains_that_disagree_fail_and_leave_only_a_partial_result(finished, tmp_path):
    study = finished.copy(tmp_path / "copy")
    target = "results/uncertainty/modes-simulated-meg102.nc"
    (study.folder / target).unlink()
    study.configure(uncertainty=TINY | {"tolerance": 0.001, "max_samples": 30, "snr_db": -10})
    output = study.snakemake(target, "--cores", CORES, succeeds=False)
    assert "after 30 samples, the chains still differ" in output
    assert not (study.folder / target).exists()
    assert not xr.load_dataset(study.file("results/work/**/partial.nc"))["converged"]


def test_a_recording_in_the_config_is_analysed(finished, tmp_path, shared):
    recording = {
        "name": "visual",
        "evoked": str(shared / "data" / "sample_audvis-ave.fif.gz"),
        "noise_cov": str(shared / "data" / "sample_audvis-cov.fif"),
        "condition": "Right visual",
        "sensors": "meg",
        "tmin": 0.07,
        "tmax": 0.13,
    }
    study = finished.copy(tmp_path / "copy").configure(uncertainty=TINY | {"recordings": [recording]})
    study.snakemake("uncertainty", "--cores", CORES)
    modes = cube(study, "modes-visual-meg")
    assert modes["rank"] == 306 - 1 - 3  # a bad channel and three projectors
    power = (modes["currents"].sel(solution="best") ** 2).sum(["orientation", "time"])
    x, y, _ = modes["position_mm"].values[int(power.idxmax("active"))]
    assert x < 0
    assert y < -60
    assert "The recording visual" in (study.folder / "results" / "report.html").read_text("utf-8")
    study.configure(uncertainty=TINY).snakemake("uncertainty", "--cores", CORES)
    assert [path.parent.name for path in study.folder.glob("results/[!.lb]*/*visual*")] == ["replaced"]


@pytest.mark.parametrize(
    ("change", "rules"),
    [({"max_samples": 99}, {"collect_modes"}), ({"draws": 2}, {"survey_draw", "collect_draws"})],
)
def test_a_setting_reruns_only_the_rules_that_read_it(finished, tmp_path, change, rules):
    scheduled = (
        finished.copy(tmp_path / "copy").configure(uncertainty=TINY | change).scheduled(target="uncertainty")
    )
    assert {
        rule for rule in scheduled if "uncertainty" not in rule and not rule.startswith(("draw", "write"))
    } == rules


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([{"name": "../up"}], "must be a letter"),
        ([{"name": "Simulated"}], "taken"),
        ([{}, {"name": "MINE"}], "2 recordings"),
        ([{"sensors": ["meeg"]}], "did you mean"),
        ([{"tmin": 2, "tmax": 1}], "after"),
        ([{"bem": __file__}], "go together"),
        ([{"evoked": "absent-ave.fif"}], "does not exist"),
    ],
)
def test_a_bad_recording_is_refused(changes, message):
    recordings = [{"name": "mine", "evoked": __file__, "noise_cov": __file__} | change for change in changes]
    with pytest.raises(InputError, match=message):
        load_config({"uncertainty": {"recordings": recordings}})
