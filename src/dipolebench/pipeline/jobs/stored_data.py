"""A condition's data sets in an intermediate file, in a folder `CONFIGURATION/LEVEL`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.model import HeadError, Model
from dipolebench.reduction.problem import Problem
from dipolebench.reduction.temporal import Timing
from dipolebench.simulation.truth import Truth
from dipolebench.store import Stored

TRUTH_ARRAYS = ("vertices", "positions_mm", "courses")


def configuration_of(path: Path) -> str:
    return path.parent.parent.name


def data_arrays(data_sets: Iterable[tuple[Truth, Problem]]) -> Iterator[tuple[str, Any]]:
    """One data set at a time, so that memory does not grow with their number.

    The mean has noise far above the rounding of float32. Covariances may be nearly singular, so they keep
    every digit, but only one triangle.
    """
    counts, truths = [], []
    for i, (truth, problem) in enumerate(data_sets):
        lower = _triangle(len(problem.mean))[0]
        yield f"{i}/mean", problem.mean.astype(np.float32)
        parts = problem.noise_cov.take(lower), problem.covariance.take(lower), problem.temporal_modes.ravel()
        yield f"{i}/moments", np.concatenate(parts)
        counts.append((problem.n_trials, problem.n_samples))
        truths.append(truth)
    yield from ((name, np.array([getattr(truth, name) for truth in truths])) for name in TRUTH_ARRAYS)
    yield "noise_is_recorded", np.array(problem.noise_is_recorded)
    yield "counts", np.array(counts)
    yield "timing", np.array([problem.timing.sfreq, problem.timing.max_modes])


def data_sets(stored: Stored | Mapping[str, Array], model: Model) -> Iterator[tuple[Truth, Problem]]:
    if "head_error" in stored:
        error, exact = HeadError(*stored["head_error"].tolist()), model
        model = model.once(error, lambda: replace(exact, head_error=error, memo={}))
    sfreq, max_modes = stored["timing"].tolist()
    timing, (lower, square) = Timing(sfreq, max_modes=int(max_modes)), _triangle(len(model.lead_field))
    noise_is_recorded = bool(stored["noise_is_recorded"])
    truths = zip(*(stored[name] for name in TRUTH_ARRAYS), strict=True)
    for i, (truth, (n_trials, n_samples)) in enumerate(zip(truths, stored["counts"].tolist(), strict=True)):
        mean = stored[f"{i}/mean"].astype(float)
        noise, data, modes = np.split(stored[f"{i}/moments"], [len(lower), 2 * len(lower)])
        modes = modes.reshape(mean.shape[1], -1)
        problem = Problem(
            model,
            mean,
            n_trials,
            noise.take(square),
            modes,
            data.take(square),
            n_samples,
            timing,
            noise_is_recorded,
        )
        yield Truth(*truth), problem


@cache
def _triangle(size: int) -> tuple[Array, Array]:
    """The flat indices of a square's lower triangle, and for each entry of the square its place there."""
    rows, columns = np.tril_indices(size)
    square = np.empty((size, size), int)
    square[rows, columns] = square[columns, rows] = np.arange(len(rows))
    return rows * size + columns, square
