"""A condition's data sets in an intermediate file."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from dipolebench.reduction.model import Model
from dipolebench.reduction.problem import Problem
from dipolebench.reduction.temporal import Timing
from dipolebench.simulation.truth import Truth
from dipolebench.store import Stored

PROBLEM_ARRAYS = ("mean", "noise_cov", "temporal_modes", "covariance")
TRUTH_ARRAYS = ("vertices", "positions_mm", "courses")


def data_arrays(data_sets: Iterable[tuple[Truth, Problem]]) -> Iterator[tuple[str, Any]]:
    """One data set at a time, so that memory does not grow with their number."""
    counts, truths = [], []
    for i, (truth, problem) in enumerate(data_sets):
        yield from ((f"{i}/{name}", getattr(problem, name)) for name in PROBLEM_ARRAYS)
        counts.append((problem.n_trials, problem.n_samples))
        truths.append(truth)
    yield from ((name, [getattr(truth, name) for truth in truths]) for name in TRUTH_ARRAYS)
    yield "counts", counts
    yield "timing", (problem.timing.sfreq, problem.timing.max_modes)


def load_truths(path: Path, prefix: str = "") -> list[Truth]:
    stored = Stored(path)
    return [Truth(*arrays) for arrays in zip(*(stored[prefix + name] for name in TRUTH_ARRAYS), strict=True)]


def load_problems(path: Path, model: Model, prefix: str = "") -> Iterator[Problem]:
    stored = Stored(path)
    sfreq, max_modes = stored[f"{prefix}timing"].tolist()
    for i, (n_trials, n_samples) in enumerate(stored[f"{prefix}counts"].tolist()):
        arrays = {name: stored[f"{prefix}{i}/{name}"] for name in PROBLEM_ARRAYS}
        timing = Timing(sfreq, max_modes=int(max_modes))
        yield Problem(model, n_trials=n_trials, n_samples=n_samples, timing=timing, **arrays)
