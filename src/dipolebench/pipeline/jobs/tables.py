"""The study's statistics, the leaderboard, and the verdicts on the papers' claims."""

from dipolebench.analysis.ambiguity.claims import simulation_claims, toy_claims
from dipolebench.analysis.claims.verdicts import judge
from dipolebench.analysis.csv_files import write_table
from dipolebench.analysis.cube.format import read_cube
from dipolebench.analysis.statistics import comparisons, example, heads
from dipolebench.analysis.statistics.leaderboard import as_latex, leaderboard_rows
from dipolebench.files import written_aside
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_scores import load_scores
from dipolebench.pipeline.jobs.stored_text import save_json


def compare_methods(job: Job) -> None:
    scores = load_scores(job.input("scores"))
    tests, selection, means, example_sai = job.outputs
    write_table(tests, comparisons.TEST_COLUMNS, comparisons.t_test_rows(scores))
    write_table(selection, comparisons.SELECTION_COLUMNS, comparisons.selection_rows(scores))
    write_table(means, comparisons.MEAN_COLUMNS, comparisons.mean_rows(scores))
    rows = example.example_rows(scores, job.params["configuration"], job.params["snr_db"])
    write_table(example_sai, example.COLUMNS, rows)


def rank_methods(job: Job) -> None:
    rows, (table, latex) = list(leaderboard_rows(read_cube(job.input("cube")))), job.outputs
    write_table(table, list(rows[0]), rows)
    with written_aside(latex) as partial:
        partial.write_text(as_latex(rows), encoding="utf-8")


def compare_heads(job: Job) -> None:
    cube = read_cube(job.input("cube"))
    write_table(job.output, heads.difference_columns(cube), heads.difference_rows(cube))


def judge_study(job: Job) -> None:
    save_json(job, list(judge(load_scores(job.input("scores")))))


def judge_uncertainty(job: Job) -> None:
    problems, draws = read_cube(job.input("problems")), read_cube(job.input("draws"))
    save_json(job, [*toy_claims(problems), *simulation_claims(draws)])
