"""The fixed-point iteration of MNE's `gamma_map` (Wipf and Nagarajan 2009), on arrays.

With C = alpha I + G diag(gamma) G', a step needs only a = g' inv(C) Y and q = g' inv(C) g of each column g.
"""

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs
from scipy.linalg.lapack import dposv

from dipolebench.arrays import Array
from dipolebench.jit import kernel

# MNE's limits. They apply to data and a gain that are scaled as it scales them.
MAX_STEPS, SMALLEST = 10_000, np.finfo(float).eps
# The first steps only thin out the locations. Single precision serves them while there are this many columns
# a spatial mode, unless the data's power is more than this many times alpha.
ROUGH_STEPS, ROUGH_COLUMNS, ROUGH_POWER = 200, 2, 1e5
# A column that adds less than this share of alpha to C is left out of it. Its gamma is still followed down
# to MNE's limit, since some come back. Once C has settled, its q is renewed only every few rough steps.
NEGLIGIBLE, SETTLING_STEPS, RENEWAL = 1e-6, 6, 6
# Copying the gain costs as much as a step, so dead columns stay in it until they are this share.
DEAD = 0.15


def fit_gammas(
    gain: Array, data: Array, alpha: float, *, n_orient: int, update_mode: int, tol: float
) -> tuple[Array, Array]:
    """The columns of `gain` (columns, modes) that stay active, and their amplitudes (active, samples)."""
    data_size, gain_size = np.sqrt(np.linalg.norm(data.T @ data)), np.abs(gain).sum(axis=0).max()
    data, alpha, u = data / data_size, alpha / data_size**2, len(data)
    active: Array = np.arange(len(gain))
    gammas: Array = np.ones(len(gain))
    q: Array = np.empty(len(gain))
    rough = np.sum(data**2) < ROUGH_POWER * alpha * data.shape[1]
    rows = np.divide(gain, gain_size, out=np.empty(gain.shape, np.float32 if rough else float))
    limits = NEGLIGIBLE * alpha / np.maximum(np.vecdot(rows, rows).astype(float), SMALLEST**2)
    for step in range(MAX_STEPS):
        if rough and (len(active) < ROUGH_COLUMNS * u or step == ROUGH_STEPS):
            rough, rows = False, gain[active] / gain_size
        if len(active) < u and not rough:
            a, q = _by_columns(rows, gammas, data, alpha)
        else:
            renew = not rough or step < SETTLING_STEPS or step % RENEWAL == 0
            a = _by_modes(rows, gammas, data, alpha, np.flatnonzero(gammas > limits), q, renew=renew)
        change, alive = _update(gammas, a, q, n_orient, update_mode)
        if change < tol or step == MAX_STEPS - 1 or not alive:
            break
        if alive < len(active) * (1 if alive < u else 1 - DEAD):
            kept = np.flatnonzero(gammas)
            active, gammas, q, rows, limits = (x.take(kept, 0) for x in (active, gammas, q, rows, limits))
    return active[gammas > 0], data_size / gain_size * (gammas[:, None] * a)[gammas > 0]


def _by_modes(
    rows: Array, gammas: Array, data: Array, alpha: float, counted: Array, q: Array, *, renew: bool
) -> Array:
    """Return a. Set `q` at the `counted` columns or, to `renew` it, at all."""
    syrk, trmm = get_blas_funcs(("syrk", "trmm"), [rows])
    potrf, trtri = get_lapack_funcs(("potrf", "trtri"), [rows])
    weighted, variances = rows.take(counted, axis=0), gammas[counted]
    weighted *= np.sqrt(variances / alpha).astype(rows.dtype)[:, None]
    covariance = np.eye(len(data), dtype=rows.dtype, order="F")
    if len(counted):
        covariance = syrk(1.0, weighted.T, 1.0, covariance, lower=True, overwrite_c=True)
    root = trtri(potrf(covariance, lower=True, overwrite_a=True)[0], lower=True, overwrite_c=True)[0]
    if renew and len(counted) < len(rows):
        white = trmm(1.0, root, rows.T, lower=True).T
        q[:] = np.vecdot(white, white) / alpha
    else:
        white = trmm(1.0, root, weighted.T, lower=True, overwrite_b=True).T
        q[counted] = np.vecdot(white, white) / variances
    return (rows @ (root.T @ (root @ data) / alpha).astype(rows.dtype)).astype(float, copy=False)


def _by_columns(rows: Array, gammas: Array, data: Array, alpha: float) -> tuple[Array, Array]:
    """G' inv(C) = inv(D) inv(alpha I + D G'G D) D G', with D^2 = diag(gamma)."""
    roots = np.sqrt(gammas)[:, None]
    weighted = roots * rows
    gram = weighted @ weighted.T
    gram.flat[:: len(gram) + 1] += alpha
    filters = dposv(gram.T, weighted, overwrite_a=True)[1] / roots
    return filters @ data, np.vecdot(filters, rows)


@kernel
def _update(gammas: Array, a: Array, q: Array, n_orient: int, update_mode: int) -> tuple[float, int]:
    """MacKay's step (1) or the modified one (2), in place. Gives the relative change and the columns left."""
    change, total, alive = 0.0, 0.0, 0
    for first in range(0, len(gammas), n_orient):
        old, above, below = gammas[first], 0.0, 0.0
        for column in range(first, first + n_orient):
            fit = 0.0
            for sample in range(a.shape[1]):
                fit += a[column, sample] ** 2 / a.shape[1]
            above += old * old * fit if update_mode == 1 else old * np.sqrt(fit)
            below += old * q[column] if update_mode == 1 else q[column]
        below = below if update_mode == 1 else np.sqrt(below)
        new = above / n_orient / max(below, SMALLEST if n_orient == 1 else SMALLEST**4)
        change, total, alive = change + abs(new - old), total + old, alive + n_orient * int(new > SMALLEST)
        for column in range(first, first + n_orient):
            gammas[column] = new * (new > SMALLEST)
    return change / total, alive
