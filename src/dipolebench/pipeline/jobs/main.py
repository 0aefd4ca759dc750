"""Run the job that is described on standard input."""

import importlib
import json
import os
import sys
from pathlib import Path

from dipolebench.errors import InputError
from dipolebench.pipeline.jobs.job import Job

# Every job has one core. More threads would also change the order of sums, and so the last digits.
THREAD_VARIABLES = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"),
)


def main() -> int:
    order = json.load(sys.stdin)
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"), MPLBACKEND="agg")
    inputs = {role: [Path(path) for path in paths] for role, paths in order["inputs"].items()}
    job = Job(order["key"], order["settings"], inputs, [Path(path) for path in order["outputs"]])
    try:
        importlib.import_module(f"dipolebench.pipeline.jobs.{order['rule']}").run(job)
        if "stamp" in inputs:
            from dipolebench.pipeline.receipts import write_receipt

            write_receipt(job.input("stamp").with_suffix(".json"), job.key, job.outputs)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0
