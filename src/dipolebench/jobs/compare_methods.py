"""Write the study's statistics as tidy tables."""

from dipolebench.cube.format import read_cube
from dipolebench.jobs.job import Job
from dipolebench.report.tables import write_table
from dipolebench.statistics import comparisons, example
from dipolebench.statistics.scores import Scores


def run(job: Job) -> None:
    scores = Scores(read_cube(job.input("scores")))
    tests, selection, means, example_sai = job.outputs
    write_table(tests, comparisons.TEST_COLUMNS, comparisons.t_test_rows(scores))
    write_table(selection, comparisons.SELECTION_COLUMNS, comparisons.selection_rows(scores))
    write_table(means, comparisons.MEAN_COLUMNS, comparisons.mean_rows(scores))
    rows = example.example_rows(scores, job.settings["configuration"], job.settings["snr_db"])
    write_table(example_sai, example.COLUMNS, rows)
