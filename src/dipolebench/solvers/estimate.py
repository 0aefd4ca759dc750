"""What a method returns."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from dipolebench.arrays import Array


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

    def in_time(self) -> "Estimate":
        """The same estimate with a column of `currents` for each sample."""
        if self.basis is None:
            return self
        return replace(self, currents=self.currents @ self.basis.T, basis=None, variance=None)
