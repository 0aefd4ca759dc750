"""What a run prints, to a terminal and to a log."""

import contextlib
import os
import pty
import re
import subprocess
import termios

import pytest
from harness import CUBE, Study

from dipolebench.pipeline.time_left import TimeLeft, in_words

METHOD = """import dipolebench
def mine(problem):
    '''Projects <b>back</b>.'''
    print("a word from my method")
    return dipolebench.Estimate(problem.lead_field.T @ problem.mean)
"""


def in_terminal(study, *words):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    with subprocess.Popen(
        study.command(*words), cwd=study.folder, env=study.environment, stdout=terminal, stderr=terminal
    ) as process:
        os.close(terminal)
        output = b""
        with open(screen, "rb", buffering=0) as file, contextlib.suppress(OSError):  # once the run has ended
            while chunk := file.read(4096):
                output += chunk
    assert process.returncode == 0, output
    return output.decode()


@pytest.mark.slow
def test_a_terminal_gets_one_bar_and_a_log_none_and_both_end_with_the_finding_and_the_report(study, tmp_path):
    (study.folder / "mine.py").write_text(METHOD)
    study.configure(methods=["mine.py:mine"], snr_db=[0], configurations=["single"])
    output = in_terminal(study, "study", "--cores", 1)
    assert re.search(r"\r *\d+%\|.*\| \d+/\d+ jobs, .* left", output)
    assert re.search(r"\ra word from my method\r\n", output), "a job's words have their own line"
    assert "jobid" not in output
    assert output.count("\n") < 20
    report = study.folder / "results" / "report.html"
    assert output.splitlines()[-1] == f"Report: {report}"
    assert "Projects &lt;b&gt;back" in report.read_text("utf-8")

    report.unlink()
    for expected in ("Done in", "Nothing to be done"):
        log = Study(tmp_path / "elsewhere").snakemake("study", "--cores", 1, "--directory", study.folder)
        assert expected in log
        assert "%|" not in log
        assert "1 method on 2 simulated data sets (MEG ctf151)" in log
        assert log.splitlines()[-1] == f"Report: {report}"


@pytest.mark.slow
def test_verbose_lists_the_jobs_and_a_cube_alone_names_no_report(study):
    (study.folder / CUBE).unlink()
    output = study.run("--verbose")
    assert "rule collect_scores:" in output
    assert "Report:" not in output


@pytest.mark.slow
def test_a_failure_shows_the_jobs_own_message_and_no_finding(study):
    (study.folder / "bad.py").write_text("def bad(problem):\n    raise KeyError('lost')\n")
    output = study.configure(methods=["bad.py:bad"], snr_db=[0]).run(succeeds=False)
    assert "Error in rule invert_and_score:" in output
    assert output.count("error: method 'bad' failed") == 1
    assert "read_at_ns" not in output
    assert "Done in" not in output


def test_the_time_left_counts_each_rule_at_its_own_pace_and_jobs_that_run_together():
    jobs = TimeLeft({"quick": 2, "slow": 6})
    jobs.start(0, "quick", 0)
    jobs.start(1, "slow", 0)
    assert jobs.seconds(0.5) is None
    jobs.finish(0, 1)
    jobs.start(2, "slow", 1)
    jobs.finish(1, 10)
    # One quick job, four slow ones and a second of the running one, on two cores.
    assert jobs.seconds(10) == pytest.approx((1 + 40 + 1) / 2)
    assert list(map(in_words, (0.2, 89, 600, 9000))) == ["1 s", "89 s", "10 min", "2.5 h"]


def test_a_target_that_the_config_cannot_serve_gets_a_message_and_no_traceback(tmp_path):
    output = Study(tmp_path).snakemake("recordings", "--cores", 1, succeeds=False)
    assert "error: the config has no `recordings`" in output
    assert "Traceback" not in output
