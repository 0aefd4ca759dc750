"""A problem as the MNE objects that MNE's solvers take."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import mne
import numpy as np
from mne.io.constants import FIFF

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.reduction.model import Model
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.subspace import temporal_basis

# A column with less than this share of the largest power is rounding error, and is not weighted up.
SILENT = 1e-12


@dataclass(frozen=True, eq=False)
class Recording:
    """Whitened data with one channel a spatial mode, one sample a column of `basis`, and unit noise."""

    evoked: mne.Evoked
    forward: mne.Forward  # of fixed orientation; source i lies at x = i, so that a dipole names its column
    basis: Array  # (samples of the problem, samples of `evoked`)
    weights: Array  # (vertices,), A m for a unit amplitude of each source of `forward`

    def covariance(self, matrix: Array | None = None) -> mne.Covariance:
        """`matrix` on these channels; by default that of the noise."""
        names = self.evoked.ch_names
        return mne.Covariance(np.eye(len(names)) if matrix is None else matrix, names, [], [], nfree=1)

    def estimate(self, amplitudes: Array, vertices: Array | slice = slice(None)) -> Estimate:
        """The currents, given the amplitudes of some sources of `forward`."""
        currents = np.zeros((len(self.weights), self.basis.shape[1]))
        currents[vertices] = self.weights[vertices, None] * amplitudes
        return Estimate(currents, basis=self.basis)

    def scaled_to_data(self, statistic: Array) -> Estimate:
        """A map without a unit, times the one factor that makes its field as strong as the data."""
        predicted = self.forward["sol"]["data"] @ (statistic / self.weights[:, None])
        return Estimate(
            statistic * (np.linalg.norm(self.evoked.data) / np.linalg.norm(predicted)), basis=self.basis
        )


@contextmanager
def recording_of(problem: Problem, *, depth: float, modes: str) -> Iterator[Recording]:
    """Weigh each source's variance by its whitened power to the -`depth`. MNE is quiet within the block.

    The weights are applied here because MNE's minimum norm refuses them for fixed orientations.
    """
    if not 0 <= depth <= 1:
        raise InputError(f"depth must be from 0 to 1, not {depth}")
    basis = temporal_basis(problem, modes)
    gain = problem.whitener @ problem.lead_field
    power = np.einsum("uv,uv->v", gain, gain)
    weights = np.maximum(power, SILENT * power.max()) ** (-depth / 2)
    weights /= np.sqrt(np.mean(power * weights**2))
    gain *= weights
    with mne.use_log_level("error"):
        info, blank = problem.model.once("MNE objects", lambda: _blank(problem.model))
        forward = mne.Forward(blank, sol=blank["sol"] | {"data": gain}, _orig_sol=gain)
        evoked = mne.EvokedArray(problem.whitener @ (problem.mean @ basis), info, nave=1)
        yield Recording(evoked, forward, basis, weights)


def _blank(model: Model) -> tuple[mne.Info, mne.Forward]:
    u, n = model.lead_field.shape
    info = mne.create_info(u, 1000.0, "mag")
    positions, normals = np.outer(np.arange(n), [1.0, 0, 0]), np.tile([0, 0, 1.0], (n, 1))
    return info, mne.Forward(
        info=info,
        src=mne.setup_volume_source_space(pos={"rr": positions, "nn": normals}),
        sol={"nrow": u, "ncol": n, "row_names": info.ch_names, "col_names": []},
        sol_grad=None,
        nchan=u,
        nsource=n,
        source_rr=positions,
        source_nn=normals,
        source_ori=FIFF.FIFFV_MNE_FIXED_ORI,
        _orig_source_ori=FIFF.FIFFV_MNE_FIXED_ORI,
        surf_ori=True,
        coord_frame=FIFF.FIFFV_COORD_HEAD,
        mri_head_t=mne.Transform("mri", "head"),
    )
