"""Sparse Bayesian learning over single vertices, which estimates the noise and the number of sources."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.reduction.problem import Problem
from dipolebench.solvers.estimate import Estimate
from dipolebench.solvers.neighbourhoods import neighbourhoods
from dipolebench.solvers.priors import VertexPrior, localise
from dipolebench.solvers.sequential import Search
from dipolebench.solvers.subspace import signal_modes
from dipolebench.solvers.to_grid import to_grid

# Noise this many times the median variance is a source that varies between trials. Whitening it away would
# leave little of that source but its model error.
LOUDEST_NOISE = 100.0


def sbl(
    problem: Problem,
    *,
    model_error: float = 0.002,
    neighbours: int = 20,
    evenness: float = 3.0,
    max_sources: int = 10,
) -> Estimate:
    """Fit the trial mean with a few sources, each on one location.

    Parameters
    ----------
    model_error
        The share of a source's energy that no fit is trusted to explain.
    neighbours
        How many nearby vertices may mix to make the field of a source between them.
    evenness
        The weight of the prior that such sources carry currents of a similar size; 0 switches it off.
    max_sources
        The search ends at this many.
    """
    if not (0 <= model_error < 1 and evenness >= 0 and neighbours >= 1 and max_sources >= 1):
        raise InputError(
            f"model_error ({model_error}) must be from 0 to under 1, evenness ({evenness}) at least 0, "
            f"and neighbours ({neighbours}) and max_sources ({max_sources}) at least 1"
        )
    model, basis = problem.model, signal_modes(problem, faint=True)
    currents = np.zeros((problem.lead_field.shape[1], max(1, basis.shape[1])))
    if basis.size:
        scale, rows = model.once("float32 rows", lambda: _single_precision(model.lead_field))
        whitener = _whitener(problem.noise_cov)
        data = whitener @ (problem.mean @ basis)
        size = np.linalg.norm(data)
        around = model.once(("around", neighbours), lambda: neighbourhoods(model.mesh, int(neighbours)))
        search = Search(data / size, rows @ whitener.T.astype(np.float32), around, model_error)
        if sources := search.run(max_sources):
            columns, amplitudes = to_grid(search, sources, evenness)
            np.add.at(currents, columns, amplitudes * (size / scale))
    # The final ReML of the other schemes, with these sources as its prior, gives a comparable free energy.
    variances = np.einsum("vt,vt->v", currents, currents)
    active = np.flatnonzero(variances)
    free_energy = localise(problem, VertexPrior(problem.lead_field[:, active], variances[active])).free_energy
    return Estimate(currents, free_energy, basis if basis.size else problem.temporal_modes[:, :1])


def _single_precision(lead_field: Array) -> tuple[float, Array]:
    scale = float(np.abs(lead_field).max())
    return scale, np.ascontiguousarray(lead_field.T / scale, np.float32)


def _whitener(noise_cov: Array) -> Array:
    """Only the shape of the noise matters, as the search finds its level."""
    variances, directions = np.linalg.eigh(noise_cov)
    return (directions / np.sqrt(np.minimum(variances / np.median(variances), LOUDEST_NOISE))).T
