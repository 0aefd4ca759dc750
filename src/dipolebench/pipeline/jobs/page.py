"""Write `report.html` and `claims.csv`."""

from dipolebench.analysis.claims.claim import Claim
from dipolebench.analysis.csv_files import write_table
from dipolebench.files import written_aside
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_text import load_claims, load_json
from dipolebench.report.page import render
from dipolebench.report.section import Section


def write_report(job: Job) -> None:
    page = render([Section(*load_json(path)) for path in job.inputs["sections"]], load_claims(job))
    with written_aside(job.output) as partial:
        partial.write_text(page, encoding="utf-8", newline="\n")


def write_claims(job: Job) -> None:
    write_table(job.output, Claim._fields, (claim._asdict() for claim in load_claims(job)))
