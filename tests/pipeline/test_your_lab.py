"""The examples of docs/your-lab.md, on small grids."""

import re

import pandas as pd
import pytest
import xarray as xr
import yaml
from harness import CORES, ROOT, Study

pytestmark = pytest.mark.slow
EEG, OPM = map(
    yaml.safe_load,
    re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/your-lab.md").read_text("utf-8"), re.DOTALL),
)


def test_a_minute_of_rest_ranks_the_methods(tmp_path, shared):
    small = {
        "locations": 4,
        "configurations": ["single"],
        "amplitude_nam": [200],
        "methods": ["sbl", "mnm", "ebb_z_tuned"],
    }
    study = Study(
        tmp_path,
        head={"eeg": EEG["head"], "spacing": "oct4"},
        trials=100,
        robustness=EEG["robustness"] | small,
    )
    (tmp_path / "rest-eeg64.edf").symlink_to(shared / "data/rest-eeg64.edf")
    study.snakemake("results/statistics/leaderboard.csv", "--cores", CORES)
    board = pd.read_csv(tmp_path / "results/statistics/leaderboard.csv").set_index("method")
    assert board["merged_error_mm"]["sbl"] < min(20, board["merged_error_mm"]["mnm"])
    assert board["merged_error_mm"]["ebb_z_tuned"] < 20


def test_opm_arrays_are_compared_on_the_same_sources_of_a_region(tmp_path):
    heads = {name: OPM["robustness"]["heads"][name] | {"spacing": "oct4"} for name in ("opm128", "opm16")}
    study = Study(
        tmp_path,
        trials=100,
        robustness=OPM["robustness"] | {"heads": heads, "locations": 4, "amplitude_nam": [20]},
    )
    study.snakemake("robustness", "--cores", CORES)
    cube = xr.load_dataset(tmp_path / "results/robustness.nc")
    assert cube["recall"].dims[:5] == ("scenario", "method", "head", "configuration", "amplitude_nam")
    places = cube["source_position_mm"].isel(source=0)
    assert (places.sel(head="opm16") == places.sel(head="opm128")).all()
    assert places.sel(axis="x").max() < -25
    row = pd.read_csv(tmp_path / "results/statistics/heads.csv").query("score == 'merged_error_mm'").iloc[0]
    errors = cube["merged_error_mm"]
    assert (row["head"], row["other_head"]) == ("opm128", "opm16")
    assert row["difference"] == pytest.approx(
        (errors.sel(head="opm128") - errors.sel(head="opm16")).mean().item(), 1e-4
    )
    assert len(list(tmp_path.glob("results/figures/region_*.png"))) == 3
    assert "opm16 to opm128" in (tmp_path / "results/report.html").read_text(encoding="utf-8")
    assert not study.scheduled(target="robustness")
