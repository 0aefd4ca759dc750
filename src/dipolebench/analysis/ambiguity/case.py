"""One M/EEG data set, posed as a sparse problem."""

from dataclasses import dataclass

import numpy as np

from dipolebench.arrays import Array
from dipolebench.sparse.problem import Problem, Solution


@dataclass(frozen=True, eq=False)
class Case:
    problem: Problem
    factors: Array  # (locations, orientations); they turn the problem's amplitudes into A m
    times: Array  # in seconds
    positions_mm: Array  # (locations, 3), in MRI coordinates
    courses: Array | None = None  # (columns of the problem's data, times), if those are not the times
    merge_mm: float = 0.0  # modes that differ by less are one configuration
    rank: int = 0  # of the whitened sensors, if the problem has fewer rows

    def currents(self, solution: Solution) -> Array:
        """(support, orientations, times) in A m.

        Where model error limits the weight of the data, the penalty shrinks even a strong source by a third.
        So with `courses`, each source is scaled by least squares, as MNE's `debias` does.
        """
        amplitudes = solution.amplitudes * self.factors[solution.support, :, None]
        if self.courses is None:
            return amplitudes
        fields = self.problem.blocks[solution.support].mT @ solution.amplitudes
        scales = np.linalg.lstsq(fields.reshape(-1, self.problem.data.size).T, self.problem.data.ravel())[0]
        return np.maximum(scales, 1)[:, None, None] * amplitudes @ self.courses
