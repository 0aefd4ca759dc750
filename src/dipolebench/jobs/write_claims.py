"""Write `claims.csv`."""

from dipolebench.jobs.job import Job
from dipolebench.jobs.stored_section import load_claims
from dipolebench.report.claim import Claim
from dipolebench.report.tables import write_table


def run(job: Job) -> None:
    write_table(job.output, Claim._fields, (claim._asdict() for claim in load_claims(job.inputs["claims"])))
