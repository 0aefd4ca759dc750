"""The scan of MNE's `rap_music` and `trap_music`, for all locations at once."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.reduction.model import SILENT


def scan(blocks: Array, data: Array, n_sources: int, *, truncate: bool) -> tuple[Array, Array]:
    """Locations (sources,) and unit moments (sources, orientations) in whitened `data` (modes, samples).

    `blocks` (locations, orientations, modes) is the whitened gain. Each source is the dipole that correlates
    best with the signal subspace, once the fields of those before it are projected out of both.
    """
    signal, rows = np.linalg.eigh(data @ data.T)[1][:, -n_sources:], blocks.reshape(-1, len(data))
    grams = np.vecdot(blocks[:, :, None], blocks[:, None])
    # A direction under this floor has no field: it is radial, or already fitted.
    floor, span = SILENT * np.trace(grams, axis1=1, axis2=2)[:, None], np.zeros((len(data), 0))
    locations, moments = [], []
    for k in range(n_sources):
        left = (signal - span @ (span.T @ signal))[:, max(0, k - 1) * truncate :]
        products = (rows @ np.hstack([left, span[:, -1:]])).reshape(*blocks.shape[:2], -1)
        overlaps, fitted = np.split(products, [left.shape[1]], axis=2)
        grams -= fitted @ fitted.mT
        powers, axes = _eigh(grams)
        axes = axes / np.sqrt(np.where(powers > floor, powers, np.inf))[:, None]
        overlaps = axes.mT @ overlaps
        correlations, directions = _eigh(overlaps @ overlaps.mT)
        best = int(correlations[:, -1].argmax())
        moment = axes[best] @ directions[best, :, -1]
        if not moment.any():  # fewer locations than sources
            break
        locations.append(best)
        moments.append(moment / np.linalg.norm(moment))
        span = np.linalg.qr(np.column_stack([span, moments[-1] @ blocks[best]]))[0]
    return np.array(locations), np.array(moments)


def _eigh(matrices: Array) -> tuple[Array, Array]:
    return np.linalg.eigh(matrices) if matrices.shape[1] > 1 else (matrices[:, 0], np.ones(matrices.shape))
