"""Load a method once before its jobs, which compiles its kernels and finds a broken file early."""

import contextlib

from dipolebench.errors import InputError
from dipolebench.methods.interface.entry import Entry
from dipolebench.pipeline.jobs.job import Job
from dipolebench.simulation.toy import toy_problem
from dipolebench.store import save


def run(job: Job) -> None:
    entry = Entry(**job.settings)
    told = entry.told_n_sources
    # A user's method may rightly refuse this head. If it fails on the real one, that job names the condition.
    if ":" not in entry.function:
        with contextlib.suppress(InputError):
            entry.invert(toy_problem(), 1, "a toy problem")
    save(job.output, [("told_n_sources", told)])
