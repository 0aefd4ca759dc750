"""The files of a scenario, which hold the arrays of each condition under a prefix."""

from collections.abc import Iterator, Mapping
from typing import Any

from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_data import load_problems, load_truths
from dipolebench.reduction.model import Model
from dipolebench.reduction.problem import Problem
from dipolebench.simulation.truth import Truth


def conditions(settings: Mapping[str, Any]) -> list[tuple[str, float, str]]:
    """Configuration, SNR and prefix."""
    return [
        (name, snr, f"{name}/{snr}/") for name in settings["configurations"] for snr in settings["snr_db"]
    ]


def load_data_sets(job: Job, model: Model, prefix: str) -> Iterator[tuple[Truth, Problem]]:
    path = job.input("data")
    return zip(load_truths(path, prefix), load_problems(path, model, prefix), strict=True)
