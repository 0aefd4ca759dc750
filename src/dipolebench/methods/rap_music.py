"""MNE's RAP-MUSIC (Mosher and Leahy 1999). It must be told the number of sources."""

import numpy as np

from dipolebench.errors import InputError
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.music import scan
from dipolebench.solvers.subspace import temporal_basis


def rap_music(problem: Problem, *, n_sources: int, truncate: bool = False, modes: str = "band") -> Estimate:
    """Recursively applied and projected MUSIC (Mosher and Leahy 1999), as MNE's `rap_music` computes it.

    `truncate` chooses TRAP-MUSIC (Mäkelä et al. 2018), MNE's `trap_music`.
    """
    if n_sources not in range(1, len(problem.mean)):
        raise InputError(
            f"n_sources must be a whole number from 1 to {len(problem.mean) - 1}, not {n_sources}"
        )
    basis, n_orient = temporal_basis(problem, modes), problem.model.n_orient
    blocks = (problem.lead_field.T @ problem.whitener.T).reshape(-1, n_orient, len(problem.mean))
    data = problem.whitener @ (problem.mean @ basis)
    locations, moments = scan(blocks, data, int(n_sources), truncate=truncate)
    amplitudes = np.linalg.lstsq(np.vecdot(blocks[locations].mT, moments[:, None]).T, data)[0]
    currents = np.zeros((len(blocks), n_orient, basis.shape[1]))
    np.add.at(currents, locations, moments[:, :, None] * amplitudes[:, None])
    return Estimate(currents.reshape(-1, basis.shape[1]), basis=basis)
