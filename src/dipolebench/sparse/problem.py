"""The sparse regression problem M = G X + noise, and its solutions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError


def block_norms(blocks: Array) -> Array:
    """The Frobenius norm of each block of an array of shape (locations, orientations, any)."""
    return np.sqrt(np.einsum("ijk,ijk->i", blocks, blocks))


def check_arrays(gain: Array, data: Array, n_orient: int) -> None:
    """Refuse a gain and data that do not make a problem."""
    for name, array in (("gain", gain), ("data", data)):
        if array.ndim != 2 or array.size == 0:
            raise InputError(f"{name} must be a matrix with one row a channel, not of shape {array.shape}")
        if not (finite := np.isfinite(array).all(axis=1)).all():
            raise InputError(f"{name} has NaN or infinity in row {finite.argmin()}")
    if len(gain) != len(data):
        raise InputError(f"gain has {len(gain)} rows but data has {len(data)}")
    if n_orient not in (1, 3) or gain.shape[1] % n_orient:
        raise InputError(
            f"n_orient must be 1 or 3 and divide the gain's {gain.shape[1]} columns, not {n_orient}"
        )


@dataclass(frozen=True, eq=False)
class Problem:
    """Whitened data, a gain and a penalty.

    `gain` is (channels, locations x n_orient), with a location's columns side by side. `data` is
    (channels, times), with noise of unit variance. `lam` multiplies the penalty.
    """

    gain: Array
    data: Array
    lam: float
    n_orient: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "gain", np.asfortranarray(self.gain, dtype=float))
        object.__setattr__(self, "data", np.array(self.data, dtype=float, order="C"))
        object.__setattr__(self, "lam", float(self.lam))
        check_arrays(self.gain, self.data, self.n_orient)
        if not 0 < self.lam < np.inf:
            raise InputError(f"lam must be positive and finite, not {self.lam}")

    @property
    def n_locations(self) -> int:
        return int(self.gain.shape[1] // self.n_orient)

    @property
    def block_size(self) -> int:
        """The number of unknowns at one location, q = orientations x times."""
        return int(self.n_orient * self.data.shape[1])

    @property
    def blocks(self) -> Array:
        """The gain as a contiguous (locations, orientations, channels) view."""
        return self.gain.T.reshape(self.n_locations, self.n_orient, -1)

    @cached_property
    def spectral_norms(self) -> Array:
        """The largest singular value of each location's columns."""
        return np.sqrt(block_eigenvalues(self.blocks)[:, -1])

    @property
    def lam_max(self) -> float:
        """The least `lam` at which MxNE is zero."""
        return float(self.correlations(self.data).max())

    def rows(self, locations: Array | slice) -> Array:
        """The transposed gain of some locations: (locations x orientations, channels)."""
        return self.blocks[locations].reshape(-1, len(self.data))

    def correlations(self, residual: Array, locations: Array | slice = slice(None)) -> Array:
        """||G_i' R||_F for each of the locations."""
        return block_norms((self.rows(locations) @ residual).reshape(-1, self.n_orient, residual.shape[1]))

    def correlation_bounds(self, residual: Array) -> Array:
        """Tight upper bounds on `correlations`, in half the time: single precision plus its worst error."""
        size = np.linalg.norm(residual) or 1.0
        products = self._single_rows @ (residual / size).astype(np.float32)
        norms = block_norms(products.reshape(self.n_locations, self.n_orient, -1)).astype(float)
        error = (len(residual) + self.block_size) * self.n_orient * float(np.finfo(np.float32).eps)
        return (norms + error) * size * self.spectral_norms

    @cached_property
    def _single_rows(self) -> Array:
        """Each location's columns over their spectral norm, so that no unit can overflow."""
        rows = np.empty(self.blocks.shape, np.float32)
        np.multiply(
            self.blocks, 1 / self.spectral_norms.clip(min=np.finfo(float).tiny)[:, None, None], out=rows
        )
        return rows.reshape(-1, len(self.data))

    def residual(self, support: Array, amplitudes: Array) -> Array:
        """M - G X, where X is zero outside `support`."""
        return self.data - self.rows(support).T @ amplitudes.reshape(-1, self.data.shape[1])


def block_eigenvalues(blocks: Array) -> Array:
    """The eigenvalues of each G_i' G_i, ascending: (locations, orientations)."""
    return np.linalg.eigvalsh(np.einsum("iam,ibm->iab", blocks, blocks)).clip(min=0)


@dataclass(frozen=True, eq=False)
class Solution:
    """A sparse X: the ascending locations in its `support`, and `amplitudes` (support, orientations, times).

    `gap` is the duality gap of the last convex problem that was solved to get it.
    """

    support: Array
    amplitudes: Array
    objective: float
    gap: float
