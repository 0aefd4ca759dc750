"""Write the study's statistics as tidy tables."""

from dipolebench.jobs.job import Job
from dipolebench.jobs.stored_scores import load_scores
from dipolebench.statistics import comparisons, example
from dipolebench.tables.csv_files import write_table


def run(job: Job) -> None:
    scores = load_scores(job.input("scores"))
    tests, selection, means, example_sai = job.outputs
    write_table(tests, comparisons.TEST_COLUMNS, comparisons.t_test_rows(scores))
    write_table(selection, comparisons.SELECTION_COLUMNS, comparisons.selection_rows(scores))
    write_table(means, comparisons.MEAN_COLUMNS, comparisons.mean_rows(scores))
    rows = example.example_rows(scores, job.settings["configuration"], job.settings["snr_db"])
    write_table(example_sai, example.COLUMNS, rows)
