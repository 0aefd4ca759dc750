import numpy as np
import pandas as pd
import pytest
import xarray as xr
from harness import CORES, Study

pytestmark = pytest.mark.slow


def test_the_target_writes_its_cube_figures_and_section(tmp_path):
    robustness = {"scenarios": ["ideal", "off_grid+jitter"], "calibration_samples": 4}
    study = Study(tmp_path, methods=["mnm", "sbl"], snr_db=[0], robustness=robustness)
    study.snakemake("robustness", "--cores", CORES)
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
    assert len(list(tmp_path.glob("results/figures/robustness_*.png"))) == 6
    board = pd.read_csv(tmp_path / "results/statistics/leaderboard.csv", index_col=["scenario", "method"])
    assert board.loc[("ideal", "sbl"), ["rank", "recall", "merged_recall"]].tolist() == [1, 1, 1]
    assert r"\textbf{sbl}" in (tmp_path / "results/statistics/leaderboard.tex").read_text(encoding="utf-8")
    assert "sbl against its rivals" in (tmp_path / "results/report.html").read_text(encoding="utf-8")
    assert not (tmp_path / "results/scores.nc").exists()
    assert not study.scheduled(target="robustness")
    cube_file, more = "results/robustness.nc", {"collect_robustness": 1}
    study.configure(robustness=robustness | {"snr_db": [0, 5]})
    assert study.scheduled(target=cube_file) == more | {
        "simulate_scenario": 2,
        "invert_and_score_scenario": 4,
        "calibrate_modes": 1,
    }
    study.configure(robustness=robustness | {"jitter_ms": 5})
    assert study.scheduled(target=cube_file) == more | {
        "simulate_scenario": 1,
        "invert_and_score_scenario": 2,
    }
