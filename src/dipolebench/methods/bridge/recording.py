"""A problem as the MNE objects that MNE's solvers take."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import mne
import numpy as np
from mne.io.constants import FIFF

from dipolebench.arrays import Array
from dipolebench.reduction.model import Model
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.linear import weighted_gain
from dipolebench.solvers.subspace import temporal_basis


@dataclass(frozen=True, eq=False)
class Recording:
    """Whitened data with one channel a spatial mode, one sample a column of `basis`, and unit noise."""

    evoked: mne.Evoked
    forward: mne.Forward  # location i lies at x = i, so that a dipole names it
    basis: Array  # (samples of the problem, samples of `evoked`)
    weights: Array  # (columns,), A m for a unit amplitude of each column of `forward`

    def covariance(self) -> mne.Covariance:
        names = self.evoked.ch_names
        return mne.Covariance(np.eye(len(names)), names, [], [], nfree=1)

    def estimate(self, amplitudes: Array, locations: Array) -> Estimate:
        """The currents, given the amplitudes (locations, [orientations,] samples) of some `locations`."""
        currents = np.zeros((len(self.weights), self.basis.shape[1]))
        by_location = currents.reshape(self.forward["nsource"], -1, currents.shape[1])
        np.add.at(by_location, locations, amplitudes.reshape(len(locations), *by_location.shape[1:]))
        return Estimate(self.weights[:, None] * currents, basis=self.basis)


@contextmanager
def recording_of(problem: Problem, *, depth: float, modes: str) -> Iterator[Recording]:
    """Weigh each location's variance by its whitened power to the -`depth`. MNE is quiet within the block."""
    basis, (rows, weights) = temporal_basis(problem, modes), weighted_gain(problem, depth)
    size = np.sqrt(len(problem.model.locations.positions_mm) / rows.shape[1])  # for unit power a location
    gain, weights = size * rows.T, size * weights
    with mne.use_log_level("error"):
        info, blank = problem.model.once("MNE objects", lambda: _blank(problem.model))
        forward = mne.Forward(blank, sol=blank["sol"] | {"data": gain}, _orig_sol=gain)
        evoked = mne.EvokedArray(problem.whitener @ (problem.mean @ basis), info, nave=1)
        yield Recording(evoked, forward, basis, weights)


def _blank(model: Model) -> tuple[mne.Info, mne.Forward]:
    (u, columns), n = model.lead_field.shape, len(model.locations.positions_mm)
    info, fixed = mne.create_info(u, 1000.0, "mag"), model.n_orient == 1
    positions, normals = np.outer(np.arange(n), [1.0, 0, 0]), np.tile([0, 0, 1.0], (n, 1))
    orientation = FIFF.FIFFV_MNE_FIXED_ORI if fixed else FIFF.FIFFV_MNE_FREE_ORI
    return info, mne.Forward(
        info=info,
        src=mne.setup_volume_source_space(pos={"rr": positions, "nn": normals}),
        sol={"nrow": u, "ncol": columns, "row_names": info.ch_names, "col_names": []},
        sol_grad=None,
        nchan=u,
        nsource=n,
        source_rr=positions,
        source_nn=normals if fixed else np.tile(np.eye(3), (n, 1)),
        source_ori=orientation,
        _orig_source_ori=orientation,
        surf_ori=fixed,
        coord_frame=FIFF.FIFFV_COORD_HEAD,
        mri_head_t=mne.Transform("mri", "head"),
    )
