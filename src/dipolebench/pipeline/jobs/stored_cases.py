"""The sparse problems of one data set, one for each set of sensors, in an intermediate file."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from dipolebench.analysis.ambiguity.case import Case
from dipolebench.arrays import Array
from dipolebench.sparse.problem import Problem
from dipolebench.store import Stored

PROBLEM_FIELDS = ("gain", "data", "lam", "n_orient")
CASE_FIELDS = ("factors", "times", "positions_mm", "courses", "merge_mm", "rank")


def case_arrays(
    cases: Mapping[str, Case], inflated_mm: Array, triangles: Array, is_left: Array
) -> Iterator[tuple[str, Any]]:
    """The three arrays are the surface on which the results are drawn."""
    for sensors, case in cases.items():
        yield from ((f"{sensors}/{name}", getattr(case.problem, name)) for name in PROBLEM_FIELDS)
        values = {name: getattr(case, name) for name in CASE_FIELDS}
        yield from ((f"{sensors}/{name}", value) for name, value in values.items() if value is not None)
    yield from {"inflated_mm": inflated_mm, "triangles": triangles, "is_left": is_left}.items()


def load_case(path: Path, sensors: str) -> Case:
    stored = Stored(path)
    gain, data, lam, n_orient = (stored[f"{sensors}/{name}"] for name in PROBLEM_FIELDS)
    problem = Problem(gain, data, float(lam), int(n_orient))
    values: dict[str, Any] = {n: stored[f"{sensors}/{n}"] for n in CASE_FIELDS if f"{sensors}/{n}" in stored}
    return Case(problem, **values)
