import numpy as np
import pytest
import xarray as xr
from harness import Study

from dipolebench import InputError
from dipolebench.pipeline.config.load import load_config
from dipolebench.pipeline.plan.robustness import RobustnessPlan
from dipolebench.pipeline.plan.study import StudyPlan

MNE_METHODS = {"mne", "dspm", "sloreta", "eloreta", "lcmv", "gamma_map", "rap_music"}


def plan(**values):
    return RobustnessPlan(StudyPlan(load_config(values)))


def test_by_default_every_method_runs_under_ideal_and_mismatch():
    methods = {method.name: scenarios for method, scenarios in plan().methods}
    assert methods.keys() >= MNE_METHODS | {"sbl", "bma", "ard_bi"}
    assert all({"ideal", "mismatch"} <= set(scenarios) for scenarios in methods.values())


def test_the_grid_follows_the_study_unless_it_is_set():
    small = {"configurations": "single", "snr_db": 0, "locations": 1, "methods": "mnm"}
    assert plan(**small).grid == {"configurations": ["single"], "snr_db": [0], "locations": 1}
    assert [method.name for method, _ in plan(**small).methods] == ["mnm"]
    own = plan(**small, robustness={"locations": 7, "methods": "rap_music", "scenarios": "jitter+unequal"})
    assert own.grid["locations"] == 7
    assert [(method.name, scenarios) for method, scenarios in own.methods] == [
        ("rap_music", ["jitter+unequal"])
    ]


def test_scenarios_that_the_head_cannot_give_are_left_out_or_refused():
    head = {"meg": "ctf275", "spacing": "ico5"}
    assert "mismatch" not in plan(head=head).scenarios
    with pytest.raises(InputError, match="'mismatch' needs a finer mesh"):
        _ = plan(head=head, robustness={"scenarios": "mismatch"}).scenarios
    with pytest.raises(InputError, match="did you mean 'mismatch'"):
        plan(robustness={"scenarios": "mismach"})


def test_an_effects_size_reruns_only_the_scenarios_that_have_it():
    before, after = plan().simulations, plan(robustness={"coregistration_mm": 5}).simulations
    assert {name for name in before if before[name].key != after[name].key} == {
        "coregistration",
        "mismatch",
        "combined",
    }


def test_the_target_writes_its_cube_figures_and_section(tmp_path):
    robustness = {"scenarios": ["ideal", "off_grid+jitter"], "calibration_samples": 4}
    study = Study(tmp_path, methods=["mnm", "sbl"], snr_db=[0], robustness=robustness)
    study.snakemake("robustness", "--cores", 2)
    cube = xr.load_dataset(tmp_path / "results/robustness.nc")
    assert cube["recall"].dims == (
        "scenario",
        "method",
        "configuration",
        "snr_db",
        "location",
        "search_size_mm",
    )
    assert cube.attrs["format_version"] == 1
    for name in (
        "sai",
        "localisation_error_mm",
        "emd_mm",
        "dispersion_mm",
        "course_correlation",
        "cpu_seconds",
    ):
        assert np.isfinite(cube[name]).all()
    exact = cube.sel({"scenario": "ideal", "method": "sbl"})
    assert exact["localisation_error_mm"].max() == 0
    assert exact["course_correlation"].min() > 0.9
    assert cube["localisation_error_mm"].sel(scenario="off_grid+jitter").min() > 0
    # Two locations of one source and two of two, all far above the noise.
    assert cube["support_exact"].sel(scenario="ideal").sum() == 6
    assert cube["support_count"].sel(scenario="off_grid+jitter").isnull().all()
    assert len(list(tmp_path.glob("results/figures/robustness_*.png"))) == 5
    assert "sbl against its rivals" in (tmp_path / "results/report.html").read_text(encoding="utf-8")
    assert not (tmp_path / "results/scores.nc").exists()
    assert not study.scheduled(target="robustness")
