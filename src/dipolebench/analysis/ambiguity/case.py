"""One M/EEG data set, posed as a sparse problem."""

from dataclasses import dataclass

from dipolebench.arrays import Array
from dipolebench.sparse.problem import Problem


@dataclass(frozen=True, eq=False)
class Case:
    problem: Problem
    factors: Array  # (locations, orientations); they turn the problem's amplitudes into A m
    times: Array  # in seconds
    positions_mm: Array  # (locations, 3), in MRI coordinates
