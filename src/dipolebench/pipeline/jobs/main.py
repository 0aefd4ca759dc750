"""Run the job that is described on standard input. The arguments are its `module.function` and its log."""

import faulthandler
import gc
import importlib
import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from dipolebench.errors import InputError
from dipolebench.pipeline.receipts import Receipts
from dipolebench.pipeline.watch import Guard

# Every job has one core. More threads would also change the order of sums, and so the last digits.
THREAD_VARIABLES = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"),
)
# Libraries make millions of objects as they load, and collecting after every 700 is a tenth of a start-up.
YOUNG_OBJECTS = 100_000


def main() -> int:
    faulthandler.enable()
    gc.set_threshold(YOUNG_OBJECTS)
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"), MPLBACKEND="agg")
    try:
        _run(sys.argv[1], json.load(sys.stdin))
    except (InputError, OSError) as error:
        with open(sys.argv[2], "a", encoding="utf-8") as log:
            traceback.print_exception(error, file=log)
        print(f"error: {error}", file=sys.stderr)
        return 1
    gc.freeze()  # so that Python does not walk every object of numba on its way out
    return 0


def _run(name: str, spec: dict[str, Any]) -> None:
    receipts, outputs = (
        Receipts(Path(spec["output_folder"])),
        {Path(p): k for p, k in spec["outputs"].items()},
    )
    current = frozenset(path for path, key in outputs.items() if receipts.key_of(path) == key)
    if len(current) == len(outputs):
        return
    guard = Guard(**spec["watched"])
    for path, key in spec["expected"].items():
        if receipts.key_of(Path(path)) != key:
            raise InputError(f"{path} is damaged, or was made from other settings or code; run again")

    from dipolebench.pipeline.jobs.job import Job  # imports NumPy, which reads the variables

    inputs = {name: list(map(Path, paths)) for name, paths in spec["inputs"].items()}
    job = Job(inputs, outputs, spec["params"], spec["wildcards"], current, guard.check)
    module, function = name.split(".")
    getattr(importlib.import_module(f"dipolebench.pipeline.jobs.{module}"), function)(job)
    guard.check()
    for path in job.pending:
        if path.suffix != ".npz":
            receipts.write(path, outputs[path])
