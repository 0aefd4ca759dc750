"""Write `report.html`."""

from dipolebench.files import written_aside
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_section import load_claims, load_section
from dipolebench.report.page import render


def run(job: Job) -> None:
    page = render([load_section(path) for path in job.inputs["sections"]], load_claims(job.inputs["claims"]))
    with written_aside(job.output) as partial:
        partial.write_text(page, encoding="utf-8", newline="\n")
