"""From an estimate's currents to one value a location and sample, and to their field."""

from functools import cached_property

import numpy as np

from dipolebench.arrays import Array
from dipolebench.recordings.observation import Observation
from dipolebench.solvers.estimate import Estimate

# Currents are computed this many at a time, so that three orientations do not take three times the memory.
BLOCK_VALUES = 2**20
# A product of more terms is taken in single precision, that of MNE's forward models and estimate files.
MOST_DOUBLE = 2**30


class LinearMap:
    """Currents that are `kernel` (columns of the lead field, any) times data (any, samples)."""

    def __init__(self, kernel: Array, estimate: Estimate, observation: Observation) -> None:
        self.estimate, self.model = estimate, observation.problem.model
        self.is_signed = self.model.n_orient == 1 or (
            estimate.dipoles is not None and observation.head.is_surface
        )
        self.blocks = kernel.reshape(-1, self.model.n_orient, kernel.shape[1])
        self.used: Array | slice = np.flatnonzero(estimate.currents.reshape(len(self.blocks), -1).any(axis=1))
        if 2 * len(self.used) > len(self.blocks):
            self.used = slice(None)

    def field(self, data: Array | None) -> Array:
        """(spatial modes, samples). Without `data`, the kernel's columns are the samples."""
        u = len(self.model.lead_field)
        gain = self.model.lead_field.T.reshape(len(self.blocks), -1, u)[self.used].reshape(-1, u)
        field = gain.T @ self.blocks[self.used].reshape(len(gain), self.blocks.shape[2])
        return field if data is None else field @ data

    def values(self, data: Array | None) -> Array:
        """(locations, samples): signed where each location has one direction, and otherwise the magnitude."""
        rows, (n, n_orient, k) = self._rows, self._rows.shape
        sizes = np.empty((n, k if data is None else data.shape[1]))
        if data is not None and rows.size * data.shape[1] > MOST_DOUBLE:
            rows, data = rows.astype(np.float32), data.astype(np.float32)
        step = BLOCK_VALUES // (n_orient * sizes.shape[1]) + 1
        for start in range(0, n, step):
            currents: Array = rows[start : start + step].reshape(-1, k)
            out = sizes[start : start + step]
            if not self.is_signed:
                currents = (currents if data is None else currents @ data).reshape(len(out), n_orient, -1)
                np.sqrt(np.einsum("vat,vat->vt", currents, currents, dtype=float), out=out)
            elif data is None:
                out[:] = currents
            else:
                np.matmul(currents, data, out=out)
        if isinstance(self.used, slice):
            return sizes
        values = np.zeros((len(self.blocks), sizes.shape[1]))
        values[self.used] = sizes
        return values

    @cached_property
    def _rows(self) -> Array:
        """The kernel of the locations in use, in the unit of the values: (locations, 1 or 3, any)."""
        weights, dipoles, factor = (
            self.model.column_weights,
            self.estimate.dipoles,
            self.estimate.to_statistic,
        )
        if not self.is_signed:
            return self.blocks[self.used] * ((factor or 1) * weights[:, None])
        rows = self.blocks[self.used, -1:]
        if dipoles is not None:  # along each one's own orientation
            rows, sizes = rows.copy(), np.linalg.norm(dipoles.moments * weights, axis=1, keepdims=True)
            places = np.arange(len(self.blocks))[self.used].searchsorted(dipoles.locations)
            rows[places] = (sizes * dipoles.moments)[:, None] @ self.blocks[dipoles.locations]
        return rows * factor if factor else rows


def map_of_mean(estimate: Estimate, observation: Observation) -> tuple[Array, Array]:
    """The values and the field. A filter gets the whole mean, with what the method's courses left out."""
    mean, data = observation.problem.mean, None
    if not estimate.filter:
        kernel, data = estimate.currents, None if estimate.basis is None else estimate.basis.T
    elif mean.shape[1] > 2 * len(mean):
        kernel, data = estimate.filter(np.eye(len(mean))), mean
    else:
        kernel = estimate.filter(mean)
    linear = LinearMap(kernel, estimate, observation)
    return linear.values(data), linear.field(data)
