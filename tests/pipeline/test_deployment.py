"""Clusters, conda, Snakemake's own checks, and use as a module."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import xarray as xr
from harness import CORES, CUBE, ROOT, TINY

pytestmark = pytest.mark.slow
PROFILES = ROOT / "workflow" / "profiles"


def needs(variable):
    if variable not in os.environ:
        pytest.skip(f"{variable} is not set; .ci/run sets it")
    return Path(os.environ[variable])


@pytest.fixture
def cluster(study):
    """The study with one condition still to do, and the test cluster's commands first on PATH."""
    study.environment["PATH"] = f"{needs('DIPOLEBENCH_SLURM') / 'bin'}:{os.environ['PATH']}"
    shutil.rmtree(study.folder / "results" / "work" / "study" / "ideal" / "single" / "0dB")
    (study.folder / CUBE).unlink()
    return study


def jobs(study, states):
    command = ["squeue", "--noheader", f"--states={states}", "--format=%i %Z"]
    lines = subprocess.run(command, env=study.environment, capture_output=True, text=True, check=True).stdout
    return [line.split()[0] for line in lines.splitlines() if line.endswith(str(study.folder))]


@pytest.mark.parametrize("profile", ["slurm", "cluster-generic"])
def test_a_cancelled_job_is_noticed_and_a_rerun_gives_the_local_cube(cluster, finished, profile):
    words = [CUBE, "--profile", PROFILES / profile, "--seconds-between-status-checks", 2]
    process = cluster.start(*words, "--retries", 0)
    while not (running := jobs(cluster, "RUNNING")):
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.2)
    subprocess.run(["scancel", running[0]], env=cluster.environment, check=True)
    output = process.communicate(timeout=600)[0]
    assert process.returncode != 0, output
    cluster.snakemake(*words)
    xr.testing.assert_identical(cluster.cube, finished.cube)


def test_the_laptop_profile_runs(study):
    study.configure(methods=["mnm"]).snakemake(CUBE, "--profile", PROFILES / "laptop")
    assert study.cube.method.size == 1


def test_jobs_run_in_the_conda_environment(study):
    study.environment["PATH"] = f"{needs('DIPOLEBENCH_CONDA') / 'bin'}:{os.environ['PATH']}"
    (study.folder / "where.py").write_text(
        "import sys, dipolebench\n"
        "def where(problem):\n"
        "    in_conda = float('.snakemake' in sys.prefix)\n"
        "    return dipolebench.Estimate(problem.lead_field.T @ problem.mean, in_conda)\n"
    )
    shutil.rmtree(study.folder / "results")
    study.configure(methods=["where.py:where", "gs_bi"], configurations=["single"], snr_db=[0])
    study.snakemake("study", "--cores", CORES, "--sdm", "conda")
    assert (study.cube.free_energy.sel({"method": "where"}) == 1).all()


def test_snakemakes_lint_and_report_pass(study):
    assert "Congratulations" in study.snakemake("--lint")
    study.snakemake(CUBE, "--report", "provenance.html")
    assert "invert_and_score" in (study.folder / "provenance.html").read_text()


def test_another_workflow_imports_it_as_a_module(study, finished):
    (study.folder / "config.yaml").unlink()
    (study.folder / "sub").mkdir()
    (study.folder / "results").rename(study.folder / "sub" / "results")
    (study.folder / "Snakefile").write_text(
        f"module bench:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n    config: {TINY | {'snr_db': [0]}!r}\n"
        '    prefix: "sub"\n\nuse rule * from bench as bench_*\n'
    )
    command = [sys.executable, "-m", "snakemake", f"sub/{CUBE}", "--cores", "2"]
    result = subprocess.run(command, cwd=study.folder, capture_output=True, text=True)
    assert "bench_collect_scores" in result.stderr, result.stderr
    xr.testing.assert_equal(xr.load_dataset(study.folder / "sub" / CUBE), finished.cube.sel(snr_db=[0]))
    assert (
        "Nothing to be done"
        in subprocess.run(command, cwd=study.folder, capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize(
    ("own_rule", "default"), [("rule mine:\n    shell: 'true'\n", "mine"), ("", "bench_all")]
)
def test_a_module_leaves_the_default_target_to_its_importer(tmp_path, own_rule, default):
    (tmp_path / "Snakefile").write_text(
        f"module bench:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n    config: {TINY!r}\n\n"
        f"use rule * from bench as bench_*\n\n{own_rule}"
    )
    result = subprocess.run(
        [sys.executable, "-m", "snakemake", "-n"], cwd=tmp_path, capture_output=True, text=True
    )
    assert f"rule {default}:" in result.stdout, result.stderr
    assert ("rule bench_simulate:" in result.stdout) == (not own_rule)


def test_a_local_run_needs_no_cluster_plugin_and_no_which(study, tmp_path):
    (tmp_path / "bin").mkdir()
    for program in ("bash", "tee"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    environment = study.environment | {"PATH": str(tmp_path / "bin")}
    command = [sys.executable, "-m", "dipolebench", "run", CUBE]
    result = subprocess.run(command, cwd=study.folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    # Snakemake finds its plugins by listing modules.
    without_plugins = (
        "import pkgutil, runpy; every = pkgutil.iter_modules\n"
        "pkgutil.iter_modules = lambda *a: (m for m in every(*a) if 'executor_plugin_' not in m.name)\n"
        "runpy.run_module('snakemake', run_name='__main__')"
    )
    command = [
        sys.executable,
        "-c",
        without_plugins,
        *study.configure(methods=["mnm"]).command(CUBE, "-c1")[3:],
    ]
    result = subprocess.run(command, cwd=study.folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert study.cube.method.size == 1
