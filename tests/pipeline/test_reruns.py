"""Which jobs Snakemake schedules after each kind of change."""

import os
import shutil
import subprocess
import sys
import time

import mne
import numpy as np
import pytest
import xarray as xr
from harness import CORES, CUBE, ROOT, Study

import dipolebench

pytestmark = pytest.mark.slow
EVERY_CONDITION = {"simulate": 2, "invert_and_score": 4, "collect_scores": 1}
ONE_METHOD = {"invert_and_score": 2, "collect_scores": 1}
MINE = """\
import dipolebench
from weights import POWER

def mine(problem):
    weights = problem.model.column_power[:, None] ** -POWER
    return dipolebench.Estimate(weights * (problem.lead_field.T @ problem.mean))
"""
COUNTING = """\
import dipolebench

def mine(problem):
    with open("calls", "a") as calls:
        calls.write(".")
    return dipolebench.Estimate(problem.lead_field.T @ problem.mean)
"""


def test_the_cube_is_labelled_and_says_what_it_was_made_from(finished):
    with xr.open_dataset(finished.folder / CUBE) as cube:
        dims = ("method", "configuration", "snr_db", "location", "search_size_mm")
        assert cube.sai.dims == cube.tai.dims == cube.recall.dims == dims
        assert cube.free_energy.dims == cube.localisation_error_mm.dims == cube.emd_mm.dims == dims[:-1]
        assert (cube.format_version, cube.seed) == (1, 0)
        assert '"trials": 10' in cube.settings
        assert np.__version__ in cube.versions
        assert all("units" in variable.attrs for variable in cube.data_vars.values())
        assert cube.source_position_mm.notnull().all("axis").sum("source").values.tolist() == [[1, 1], [2, 2]]
        assert cube.sai.sel({"method": "gs_bi"}).isel(search_size_mm=-1).mean() > 0.5


def test_nothing_runs_again_after_moving_or_reordering_and_a_dry_run_changes_nothing(study):
    before = study.snapshot()
    assert study.scheduled("--config", "seed=5")
    assert study.snapshot() == before
    study.configure(snr_db=[0.0, -10], methods=["gs_bi", "mnm"], configurations=["two_asym_low", "single"])
    assert not study.scheduled()


@pytest.mark.parametrize(
    ("change", "jobs"),
    [
        ({"snr_db": [-10, 0, 2.5]}, {"simulate": 1, "invert_and_score": 2, "collect_scores": 1}),
        ({"methods": ["mnm", "gs_bi", "ebb"]}, ONE_METHOD),
        ({"methods": ["mnm", {"name": "gs_bi", "options": {"smoothness": 0.4}}]}, ONE_METHOD),
        ({"methods": ["mnm"]}, {"collect_scores": 1}),
        ({"trials": 11}, EVERY_CONDITION),
        ({"seed": 1}, EVERY_CONDITION | {"choose_locations": 1}),
    ],
)
def test_a_change_runs_only_the_jobs_that_it_affects_even_without_snakemakes_records(study, change, jobs):
    shutil.rmtree(study.folder / ".snakemake")
    assert study.configure(**change).scheduled() == jobs


@pytest.mark.parametrize(
    ("file", "line", "jobs"),
    [
        ("solvers/greedy.py", "EDITED = True", ONE_METHOD),
        ("solvers/ard.py", "EDITED = True", {}),
        (
            "scoring/distances.py",
            "EDITED = True",
            {"invert_and_score": 4, "collect_scores": 1},
        ),
        ("simulation/courses.py", "EDITED = True", EVERY_CONDITION | {"choose_locations": 1}),
        ("errors.py", "# a comment", {}),
    ],
)
def test_editing_code_reruns_only_what_imports_it(study, tmp_path, file, line, jobs):
    package = shutil.copytree(ROOT / "src" / "dipolebench", tmp_path / "src" / "dipolebench")
    with (package / file).open("a") as source:
        source.write(line)
    study.environment["PYTHONPATH"] = str(package.parent)
    assert study.scheduled() == jobs


def test_a_users_method_joins_the_cube_and_reruns_when_its_files_change(study):
    (study.folder / "my method.py").write_text(MINE)
    (study.folder / "weights.py").write_text("POWER = 0.5\n")
    study.configure(methods=["mnm", "gs_bi", "my method.py:mine"]).run()
    assert study.cube.sai.sel({"method": "mine"}).mean() > 0
    assert study.cube.free_energy.sel({"method": "mine"}).isnull().all()
    (study.folder / "weights.py").write_text("POWER = float('nan')\n")
    assert study.scheduled() == ONE_METHOD
    before = study.cube
    output = study.run(succeeds=False)
    assert "error: method 'mine' failed on " in output
    assert "dB, location 0: the estimate's currents contain NaN" in output
    xr.testing.assert_identical(study.cube, before)


def test_a_changed_input_file_reruns_everything(tmp_path, small_forward):
    forward = mne.pick_types_forward(small_forward[0], meg="mag", eeg=True)
    study = Study(tmp_path, head="own-fwd.fif", configurations=["single"], snr_db=[0])
    mne.write_forward_solution(tmp_path / "own-fwd.fif", forward)
    study.run()
    (tmp_path / "own-fwd.fif").touch()
    assert not study.scheduled()
    mne.write_forward_solution(
        tmp_path / "own-fwd.fif", mne.pick_types_forward(forward, meg=True), overwrite=True
    )
    assert study.scheduled()["build_head"] == 1


def test_old_or_foreign_numbers_never_stay_in_the_cube(study, finished):
    study.configure(seed=1).run()
    other = study.cube
    assert not other.sai.equals(finished.cube.sai)
    # A cube from another machine, whose clock is ahead.
    shutil.copy(finished.folder / CUBE, study.folder / CUBE)
    os.utime(study.folder / CUBE, (time.time() + 3600,) * 2)
    study.run()
    xr.testing.assert_identical(study.cube, other)
    shutil.rmtree(study.folder / ".snakemake")
    study.configure(seed=0).run()
    xr.testing.assert_identical(study.cube, finished.cube)
    assert len(list(study.folder.glob("results/work/study/ideal/single/0dB/*"))) == 3


def test_a_new_configuration_and_the_documented_commands_compute_their_own_cells_alone(study):
    def inverted(*words):
        """How many data sets, of two a cell."""
        (study.folder / "calls").write_text("")
        command = [sys.executable, "-m", "dipolebench", "run", study.folder, CUBE, "--cores", "1", *words]
        subprocess.run(command, cwd=study.folder.parent, env=study.environment, check=True)
        return len((study.folder / "calls").read_text())

    (study.folder / "mine.py").write_text(COUNTING)
    study.configure(methods=["mine.py:mine"], snr_db=[-10])
    assert inverted() == 4
    study.configure(configurations=["single", "two_asym_low", "three_low"])
    assert inverted() == 2
    before, condition = study.cube, "results/work/study/ideal/single/-10dB"
    assert inverted("-R", f"{condition}/data.npz") == 2
    assert inverted("-R", f"{condition}/scores-mine.npz") == 2
    xr.testing.assert_identical(study.cube, before)


def test_a_method_that_is_edited_during_a_run_never_reaches_the_cube(study):
    edit = "    pathlib.Path('weights.py').write_text('POWER = 0.1')\n    weights ="
    (study.folder / "mine.py").write_text("import pathlib\n" + MINE.replace("    weights =", edit))
    (study.folder / "weights.py").write_text("POWER = 0.5\n")
    output = study.configure(methods=["mine.py:mine"]).run("--keep-going", "--cores", 1, succeeds=False)
    assert output.count("weights.py changed while the workflow was running") == 2
    assert not list(study.folder.glob("results/work/study/**/scores-mine.npz"))


def test_a_new_cube_leaves_no_outdated_result_and_the_replaced_one_is_kept(study, finished):
    study.snakemake("study", "--cores", CORES)
    results = study.folder / "results"
    assert len(list(results.glob("figures/*"))) == 39
    assert not study.scheduled(target="study")
    (results / "figures" / "courses.pdf").write_text("not ours")
    pictures = {path: path.stat().st_ino for path in results.glob("figures/*.png")}
    study.snakemake("results/figures/courses.pdf", "--cores", 1)
    assert [path.stem for path, inode in pictures.items() if path.stat().st_ino != inode] == ["courses"]
    (results / "figures" / "my own.png").touch()
    study.configure(methods=["mnm"], snr_db=[0]).run("--config", "seed=5")
    shown = {path.relative_to(results).as_posix() for path in study.snapshot()}
    (kept,) = (name for name in shown if name.startswith("replaced/"))
    xr.testing.assert_identical(xr.load_dataset(results / kept), finished.cube)
    hidden = ("logs/", "benchmarks/", ".receipts/", "work/", "replaced/")
    assert {name for name in shown if not name.startswith(hidden)} == {"scores.nc", "figures/my own.png"}
    assert len([name for name in shown if name.startswith("work/study/ideal")]) == 4


def test_a_job_that_runs_again_does_not_hide_a_change_below_it(study):
    study.configure(methods=["mnm", "gs_bi", "ebb"]).run("--forcerun", "choose_locations")
    assert study.cube.method.size == 3


def test_scores_depend_on_neither_the_cores_nor_the_rest_of_the_grid(finished, tmp_path):
    alone = Study(tmp_path, configurations=["two_asym_low"], snr_db=[0], methods=["gs_bi"], locations=1)
    alone.snakemake(CUBE, "--cores", 1)
    part = alone.cube
    xr.testing.assert_equal(part, finished.cube.sel({name: part[name] for name in part.dims}))


def test_a_rebuilt_data_set_gives_the_stored_scores(finished):
    place = {"configuration": "two_asym_low", "snr_db": -10, "location": 1}
    data_set, stored = dipolebench.rebuild(finished.folder / "results", **place), finished.cube.sel(place)
    np.testing.assert_array_equal(data_set.truth.positions_mm, stored.source_position_mm[:2])
    assert data_set.invert("mnm").currents.shape == (516, 161)
    for method in ("mnm", "gs_bi"):
        for name, values in data_set.score(method).items():
            np.testing.assert_allclose(values, stored[name].sel({"method": method}), rtol=1e-7, atol=1e-9)
    with pytest.raises(dipolebench.InputError, match="no snr_db 5"):
        dipolebench.rebuild(finished.folder / "results", **place | {"snr_db": 5})


def test_a_rule_of_ones_own_joins_the_workflow(study):
    (study.folder / "Snakefile").write_text(
        f"include: {str(ROOT / 'Snakefile')!r}\n"
        "rule mine:\n    input: CUBE\n    output: WORK / 'study/mine.npz'\n    shell: 'cp {input} {output}'\n"
    )
    words = ["mine", "--cores", 1, "--snakefile", "Snakefile"]
    assert "rule mine" in study.configure(methods=["mnm"]).snakemake(*words, "--verbose")
    assert study.file("results/work/study/mine.npz").read_bytes() == study.file(CUBE).read_bytes()
    assert "Nothing to be done" in study.snakemake(*words)
