"""Join the inverted recordings: the tables, the report's section, and the word on those that failed."""

import json

from dipolebench.analysis.csv_files import write_table
from dipolebench.analysis.group import accuracy, outcomes
from dipolebench.errors import InputError
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_text import load_json, save_json
from dipolebench.report.group import group_section

SHOWN_FAILURES = 20


def collect_recordings(job: Job) -> None:
    _, sources, *scores = job.outputs
    read = [
        json.loads(path.read_bytes()) | {"folder": "/".join(path.parts[-5:-1])}
        for path in job.inputs["outcomes"]
    ]
    group = outcomes.joined(read, job.params["design"])
    write_table(sources, *outcomes.source_table(group))
    if scores:
        write_table(scores[0], accuracy.ERROR_COLUMNS, accuracy.error_rows(group))
        write_table(scores[1], accuracy.RANKING_COLUMNS, accuracy.ranking(group))
    save_json(job, group)


def describe_recordings(job: Job) -> None:
    save_json(job, group_section(load_json(job.input("group")), job.inputs["figures"], job.params))


def check_recordings(job: Job) -> None:
    group = load_json(job.input("group"))
    if failures := outcomes.failures(group):
        lines = [f"\n  {name}: {error}" for name, error in failures[:SHOWN_FAILURES]]
        raise InputError(
            f"{outcomes.tally(group)} The table and {job.input('report')} hold all that could be done, and "
            f"list all that could not. Mend this and run again:{''.join(lines)}"
        )
    job.save([])
