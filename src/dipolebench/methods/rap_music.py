"""MNE's RAP-MUSIC (Mosher and Leahy 1999). It must be told the number of sources."""

import numpy as np
from mne import beamformer

from dipolebench.errors import InputError
from dipolebench.methods.bridge.recording import recording_of
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate


def rap_music(problem: Problem, *, n_sources: int, truncate: bool = False, modes: str = "band") -> Estimate:
    """`truncate` chooses TRAP-MUSIC (Mäkelä et al. 2018)."""
    if n_sources not in range(1, len(problem.mean)):
        raise InputError(
            f"n_sources must be a whole number from 1 to {len(problem.mean) - 1}, not {n_sources}"
        )
    scan = beamformer.trap_music if truncate else beamformer.rap_music
    with recording_of(problem, depth=1, modes=modes) as recording:
        dipoles = scan(recording.evoked, recording.forward, recording.covariance(), int(n_sources))
    locations = np.array([round(dipole.pos[0, 0]) for dipole in dipoles])
    moments = np.array([dipole.ori[0] if problem.model.n_orient > 1 else [1.0] for dipole in dipoles])
    blocks = recording.forward["sol"]["data"].reshape(len(problem.mean), -1, moments.shape[1])[:, locations]
    # MNE's dipoles hold these amplitudes too, but may flip their signs.
    amplitudes = np.linalg.lstsq(np.vecdot(blocks, moments), recording.evoked.data)[0]
    return recording.estimate(moments[:, :, None] * amplitudes[:, None], locations)
