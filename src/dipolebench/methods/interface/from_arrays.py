"""Invert plain arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dipolebench.arrays import Array, check_finite
from dipolebench.errors import InputError
from dipolebench.head.mesh import Mesh
from dipolebench.methods.interface.run import Method, call_method
from dipolebench.reduction.model import reduce_head
from dipolebench.reduction.reduce import reduce_trials
from dipolebench.reduction.temporal import Timing
from dipolebench.solvers.estimate import Estimate
from dipolebench.threads import one_thread


def invert_arrays(
    trials: ArrayLike,
    lead_field: ArrayLike,
    *,
    positions_mm: ArrayLike,
    triangles: ArrayLike,
    sfreq: float,
    method: str | Method,
    patch_centres: ArrayLike | None = None,
    spatial_modes: int | None = None,
    trial_handling: str = "pooled",
    **options: Any,
) -> Estimate:
    """Estimate the currents behind `trials`, with sensor noise taken as white.

    Parameters
    ----------
    trials
        (trials, channels, samples), or (channels, samples) for one trial.
    lead_field
        (channels, vertices), for sources of fixed orientation.
    positions_mm, triangles
        (vertices, 3) with the left hemisphere at negative x, and (triangles, 3) vertex numbers from 0.
    sfreq
        The sampling rate in Hz.
    method
        A built-in name, "file.py:function", or the function itself. `options` are passed on to it.
    patch_centres
        (pairs, 2) vertices, left and right, for ARD and GS. By default 256 pairs are spread evenly.
    spatial_modes
        How many to keep. By default the paper's threshold decides.
    trial_handling
        "pooled" or "averaged".

    Returns
    -------
    Estimate
        With `currents` (vertices, samples) and `free_energy`.
    """
    data, gain = np.array(trials, float, copy=None, ndmin=3), np.asarray(lead_field, float)
    positions = np.asarray(positions_mm, float)
    if data.ndim != 3 or gain.ndim != 2 or data.shape[1] != len(gain) or not data.size:
        raise InputError(
            f"trials {data.shape} and lead_field {gain.shape} must be "
            "(trials, channels, samples) and (channels, vertices)"
        )
    if positions.shape != (gain.shape[1], 3):
        raise InputError(f"positions_mm is {positions.shape}, but lead_field has {gain.shape[1]} vertices")
    if not 0 < sfreq < np.inf:
        raise InputError(f"sfreq must be positive, not {sfreq}")
    check_finite("trials", data, axis=1)
    check_finite("lead_field", gain)
    check_finite("positions_mm", positions, what="vertex")
    mesh = Mesh(positions, _vertex_table("triangles", triangles, 3, len(positions)))
    centres = (
        None if patch_centres is None else _vertex_table("patch_centres", patch_centres, 2, len(positions))
    )
    with one_thread():
        model = reduce_head(gain, mesh, spatial_modes=spatial_modes, patch_centres=centres)
        problem = reduce_trials(model, model.projector @ data, Timing(float(sfreq)))
        return call_method(method, problem, options, trial_handling).in_time()


def _vertex_table(name: str, values: ArrayLike, columns: int, n_vertices: int) -> Array:
    table = np.asarray(values) if np.size(values) else np.zeros((0, columns), int)
    if table.ndim != 2 or table.shape[1] != columns or not np.isin(table, np.arange(n_vertices)).all():
        raise InputError(f"{name} must have {columns} columns of vertex numbers from 0 to {n_vertices - 1}")
    return table.astype(int)
