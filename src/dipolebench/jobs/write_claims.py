"""Write `claims.csv`."""

from dipolebench.jobs.job import Job
from dipolebench.jobs.stored_section import load_claims
from dipolebench.tables.claim import Claim
from dipolebench.tables.csv_files import write_table


def run(job: Job) -> None:
    write_table(job.output, Claim._fields, (claim._asdict() for claim in load_claims(job.inputs["claims"])))
