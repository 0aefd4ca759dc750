"""Write `claims.csv`."""

from dipolebench.analysis.claims.claim import Claim
from dipolebench.analysis.csv_files import write_table
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_section import load_claims


def run(job: Job) -> None:
    write_table(job.output, Claim._fields, (claim._asdict() for claim in load_claims(job.inputs["claims"])))
