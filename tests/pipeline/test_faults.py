"""Interruptions, damaged files and unfriendly machines."""

import contextlib
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest
import xarray as xr
from harness import CORES, CUBE, ROOT, Study

pytestmark = pytest.mark.slow
SCORES = "results/work/study/ideal/single/0dB/scores-mnm.npz"


def test_a_bad_config_stops_before_any_job_with_one_message(tmp_path):
    output = Study(tmp_path, methods=["ebbz"]).run(succeeds=False)
    assert "did you mean 'ebb_z'?" in output
    assert "Traceback" not in output
    assert ", line " not in output
    assert not (tmp_path / "results").exists()


def test_twenty_kills_at_random_moments_leave_the_same_cube(study, finished):
    rng, kills = random.Random(0), 0
    while kills < 20:
        # Start over with little left of the earlier run, but with another seed's cube in place.
        if kills:
            xr.testing.assert_identical(study.cube, finished.cube)
        shutil.rmtree(study.folder / "results" / "work" / "study")
        (study.folder / "results" / ".receipts" / "scores.nc.receipt").unlink()
        while True:
            process = study.start(CUBE, "--cores", CORES, "--verbose")
            began = any(line.startswith("Execute") for line in process.stdout)
            assert began or kills  # a kill may have come after the last job
            with contextlib.suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=rng.uniform(0, 2.5) if kills < 20 else 600)[0]
                assert process.returncode == 0, output
                break
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
            kills += 1
            assert study.cube.sai.shape == finished.cube.sai.shape
            study.snakemake("--unlock")
    xr.testing.assert_identical(study.cube, finished.cube)


@pytest.mark.parametrize("damage", ["truncated", "foreign"])
def test_a_truncated_or_foreign_intermediate_is_made_again(study, finished, damage):
    path, foreign = study.file(SCORES), study.file(SCORES.replace("0dB", "-10dB"))
    path.write_bytes(path.read_bytes()[:900] if damage == "truncated" else foreign.read_bytes())
    study.run()
    assert path.read_bytes() == finished.file(SCORES).read_bytes()
    xr.testing.assert_identical(study.cube, finished.cube)


def test_a_damaged_intermediate_is_named_and_never_aggregated(study, finished):
    path = study.file(SCORES)
    whole = path.read_bytes()
    at = whole.index(b"sai.npy") + 200
    path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
    (study.folder / CUBE).unlink()
    assert f"error: {SCORES} is damaged" in study.run(succeeds=False)
    assert not (study.folder / CUBE).exists()
    path.unlink()
    study.run()
    xr.testing.assert_identical(study.cube, finished.cube)


@pytest.mark.parametrize(
    ("fault", "logged"),
    [
        ("raise KeyError('lost')", "KeyError: 'lost'"),
        ("__import__('ctypes').string_at(0)", "Segmentation fault"),
    ],
)
def test_a_method_that_raises_or_crashes_leaves_its_traceback_in_the_log(study, fault, logged):
    (study.folder / "bad.py").write_text(f"def inner():\n    {fault}\ndef bad(problem):\n    inner()\n")
    study.configure(methods=["bad.py:bad"], snr_db=[0]).run(succeeds=False)
    log = study.file("results/logs/invert_and_score/*.bad.log").read_text()
    assert logged in log
    assert all(f"in {function}" in log for function in ("inner", "bad"))


def test_a_run_in_another_folder_tidies_that_folder_and_not_the_one_it_was_started_from(study, tmp_path):
    study.snakemake("results/statistics/means.csv", "--cores", 1)
    other, before = study.copy(tmp_path / "other").configure(snr_db=[0]), study.snapshot()
    study.run("--directory", other.folder)
    assert not (other.folder / "results/statistics/means.csv").exists()
    assert study.snapshot() == before


def test_an_output_above_the_working_folder_touches_nothing_else(study, finished, tmp_path):
    inner = study.copy(tmp_path / "a" / "b" / "inner")
    shutil.copytree(inner.folder / "results", tmp_path / "a" / "results")
    before = inner.snapshot()
    for methods in (["mnm"], ["gs_bi"]):
        inner.configure(output="../../results", methods=methods).snakemake(f"../../{CUBE}", "--cores", 1)
        assert xr.load_dataset(tmp_path / "a" / CUBE).method.values.tolist() == methods
    assert inner.snapshot() == before


def test_a_second_run_into_the_same_output_is_refused(study, tmp_path):
    (study.folder / "wait.py").write_text(
        "import os, time, dipolebench\n"
        "def wait(problem):\n"
        "    open('started', 'w').close()\n"
        "    while not os.path.exists('go'):\n"
        "        time.sleep(0.05)\n"
        "    return dipolebench.Estimate(problem.lead_field.T @ problem.mean)\n"
    )
    first = study.configure(methods=["wait.py:wait"], snr_db=[0]).start(CUBE, "--cores", 1, "--quiet", "all")
    try:
        while not (study.folder / "started").exists():
            assert first.poll() is None, first.communicate()[0]
            time.sleep(0.05)
        (tmp_path / "link").symlink_to(study.folder / "results")
        second = Study(tmp_path / "other", output=str(tmp_path / "link"), seed=3)
        output = second.snakemake("study", "--cores", 1, succeeds=False)
    finally:
        (study.folder / "go").touch()
        first.communicate()
    assert "another run is writing to" in output
    assert "Traceback" not in output
    assert (first.returncode, study.cube.seed) == (0, 0)


def test_a_full_disk_leaves_no_partial_file_and_earlier_results_whole(study, finished):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))

    process = study.configure(snr_db=[-10, 0, 5]).start(CUBE, "--cores", CORES, preexec_fn=no_room)
    assert "File too large" in process.communicate()[0]
    assert not list(study.folder.glob("results/work/study/ideal/*/5dB/*"))
    xr.testing.assert_identical(study.cube, finished.cube)
    study.run()
    xr.testing.assert_equal(study.cube.sel(snr_db=[-10, 0]), finished.cube)


def test_a_cube_open_in_a_notebook_is_replaced_under_it(study, finished):
    with xr.open_dataset(study.folder / CUBE) as old:
        study.configure(methods=["mnm"]).run()
        xr.testing.assert_identical(old.load(), finished.cube)
    assert study.cube.method.values.tolist() == ["mnm"]


def test_jobs_use_one_thread_when_no_variable_says_so(study):
    (study.folder / "count.py").write_text(
        "import numba, scipy.linalg, threadpoolctl, dipolebench\n"
        "def count(problem):\n"
        "    pools = [pool['num_threads'] for pool in threadpoolctl.threadpool_info()]\n"
        "    most = max(numba.config.NUMBA_NUM_THREADS, *pools)\n"
        "    return dipolebench.Estimate(problem.lead_field.T @ problem.mean, most)\n"
    )
    study.configure(methods=["count.py:count"], snr_db=[0]).run()
    assert (study.cube.free_energy == 1).all()


def test_eight_processes_compile_into_one_cold_cache(tmp_path):
    (tmp_path / "loop.py").write_text(
        "from dipolebench.jit import kernel\n@kernel\ndef total(n):\n    return sum([i for i in range(n)])\n"
    )
    command = [sys.executable, "-c", "import loop; assert loop.total(5) == 10"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    processes = [subprocess.Popen(command, cwd=tmp_path, env=environment) for _ in range(8)]
    assert [process.wait() for process in processes] == [0] * 8
    assert list((tmp_path / "cache").rglob("*.nbc"))


def test_it_runs_with_a_read_only_install_and_home(study, tmp_path):
    install, home = tmp_path / "install", tmp_path / "home"
    home.mkdir()
    shutil.copytree(ROOT / "src", install / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("workflow", "envs", "profiles"):
        shutil.copytree(ROOT / name, install / name)
    shutil.copy(ROOT / "Snakefile", install)
    subprocess.run(["chmod", "-R", "a-w", install, home], check=True)
    # Root writes anywhere, unless it gives up that right.
    limited = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    environment = {"HOME": str(home), "PYTHONPATH": str(install / "src"), "PATH": os.environ["PATH"]}
    study.configure(methods=["mxne"], configurations=["single"], snr_db=[0])
    shutil.rmtree(study.folder / "results" / "work" / "heads")
    command = [*limited, sys.executable, "-m", "dipolebench", "run", CUBE]
    result = subprocess.run(command, cwd=study.folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]
    assert study.cube.method.values.tolist() == ["mxne"]
    assert not list(home.iterdir()) + list(install.rglob("__pycache__"))


def test_an_output_folder_stays_text_in_the_shell(study):
    name = "out; touch pwned $(touch pwned) 'é'"
    (study.folder / "results").rename(study.folder / name)
    study.configure(output=name, snr_db=[0, 1]).snakemake(f"{name}/scores.nc", "--cores", CORES)
    assert xr.load_dataset(study.folder / name / "scores.nc").snr_db.values.tolist() == [0, 1]
    assert not list(study.folder.rglob("pwned"))
