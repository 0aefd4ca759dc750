"""Write the study's statistics as tidy tables."""

from dipolebench.analysis.csv_files import write_table
from dipolebench.analysis.statistics import comparisons, example
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_scores import load_scores


def run(job: Job) -> None:
    scores = load_scores(job.input("scores"))
    tests, selection, means, example_sai = job.outputs
    write_table(tests, comparisons.TEST_COLUMNS, comparisons.t_test_rows(scores))
    write_table(selection, comparisons.SELECTION_COLUMNS, comparisons.selection_rows(scores))
    write_table(means, comparisons.MEAN_COLUMNS, comparisons.mean_rows(scores))
    rows = example.example_rows(scores, job.settings["configuration"], job.settings["snr_db"])
    write_table(example_sai, example.COLUMNS, rows)
