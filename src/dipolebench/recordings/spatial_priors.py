"""A user's labels and maps as relative source variances."""

from typing import Any

import mne
import numpy as np

from dipolebench.arrays import Array, check_finite
from dipolebench.errors import InputError


def prior_maps(priors: Any, forward: mne.Forward) -> list[Array]:
    """One value a location for each label, source estimate or array in `priors`."""
    several = isinstance(priors, list | tuple) and not (priors and np.isscalar(priors[0]))
    return [
        _checked(_map(prior, forward), i, forward) for i, prior in enumerate(priors if several else [priors])
    ]


def _map(prior: Any, forward: mne.Forward) -> Array:
    in_use = [space["vertno"] for space in forward["src"]]
    if isinstance(prior, mne.BiHemiLabel):
        return _map(prior.lh, forward) + _map(prior.rh, forward)
    if isinstance(prior, mne.Label):
        if forward["src"].kind not in ("surface", "mixed"):
            raise InputError("a label needs a surface source space; give an array with one value a location")
        side = ("lh", "rh").index(prior.hemi)
        return (
            np.concatenate([np.isin(used, prior.vertices) & (i == side) for i, used in enumerate(in_use)])
            * 1.0
        )
    if hasattr(prior, "vertices"):  # a source estimate: its root mean square over time
        sizes = np.split(
            np.sqrt(np.mean(prior.data**2, axis=1)), np.cumsum([len(v) for v in prior.vertices])[:-1]
        )
        parts = zip(prior.vertices, sizes, in_use, strict=True)
        return np.concatenate(
            [np.bincount(v, size, used.max(initial=0) + 1)[used] for v, size, used in parts]
        )
    return np.asarray(prior, float)


def _checked(values: Array, number: int, forward: mne.Forward) -> Array:
    if values.shape != (forward["nsource"],):
        raise InputError(
            f"prior {number} has the shape {values.shape}, but there are {forward['nsource']} locations"
        )
    check_finite(f"prior {number}", values, what="location")
    if values.min() < 0 or not values.any():
        raise InputError(
            f"prior {number} must be positive at some location of the source space and negative at none"
        )
    return values
