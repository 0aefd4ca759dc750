"""A section of the report, or claims, in an intermediate file."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from dipolebench.analysis.claims.claim import Claim
from dipolebench.pipeline.jobs.job import Job
from dipolebench.store import Stored


def save_json(job: Job, value: Any) -> None:
    job.save([("json", np.frombuffer(json.dumps(value).encode(), np.uint8))])


def load_json(path: Path) -> Any:
    return json.loads(Stored(path)["json"].tobytes())


def load_claims(job: Job) -> list[Claim]:
    return [Claim(*row) for path in job.inputs["claims"] for row in load_json(path)]
