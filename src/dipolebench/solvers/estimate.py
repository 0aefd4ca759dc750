"""What a method returns."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.model import Model


@dataclass(frozen=True, eq=False)
class Dipoles:
    """A few focal sources, largest whitened field first."""

    locations: Array  # (sources,), where the currents put each
    moments: Array  # (sources, orientations), unit vectors on that location's columns
    filters: Array  # (sources, spatial modes); times data, they give the sources' courses
    positions_mm: Array  # (sources, 3), which need not be on the grid
    radii_mm: Array  # (sources,), about those, that hold the true source 95% of the time; NaN if not known
    posteriors: Array  # (sources, locations), the chance that each location is the true one


@dataclass(frozen=True, eq=False)
class Estimate:
    """Currents (vertices, samples) in A m and, if the method has one, a free energy in nats.

    A method that works on a few orthonormal time courses may save time by giving them as `basis`
    (samples, k), with `currents` (vertices, k).
    """

    currents: Array
    free_energy: float = math.nan
    basis: Array | None = None
    # Computes the posterior variance (vertices,) of a column of `currents`; few callers need it.
    variance: Callable[[], Array] | None = None
    # If the currents are linear in the data: from any (spatial modes, samples) to (vertices, samples).
    filter: Callable[[Array], Array] | None = None
    # For a map without a unit, such as dSPM: the statistic is `currents` times this.
    to_statistic: float | None = None
    dipoles: Dipoles | None = None  # if the method fits dipoles: their places, filters and 95% radii
    p_value: float | None = None  # that the data are only noise, if the method has a test of its own
    # If not the problem's own: the model, with other orientations, whose columns `currents` belong to.
    model: Model | None = None

    @classmethod
    def of_rows(cls, n_vertices: int, rows: Array, courses: Array) -> "Estimate":
        """Currents that are `courses` (rows, samples) at the distinct `rows`, and zero elsewhere."""
        basis = np.linalg.qr(courses.T)[0] if len(rows) else np.eye(courses.shape[1], 1)
        currents = np.zeros((n_vertices, basis.shape[1]))
        currents[rows] = courses @ basis
        return cls(currents, basis=basis)

    def in_time(self) -> "Estimate":
        """The same estimate with a column of `currents` for each sample."""
        if self.basis is None:
            return self
        return replace(self, currents=self.currents @ self.basis.T, basis=None, variance=None)
