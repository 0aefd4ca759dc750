"""A user's labels and maps as relative source variances."""

from typing import Any

import mne
import numpy as np

from dipolebench.arrays import Array, check_finite
from dipolebench.errors import InputError
from dipolebench.head.template import SUBJECT

# Vertices in a hemisphere of FreeSurfer's fsaverage. Its coarser versions have the first ones.
FULL_TEMPLATE = 163_842


def prior_maps(priors: Any, forward: mne.Forward) -> list[Array]:
    """One value a location for each label, source estimate or array in `priors`."""
    several = isinstance(priors, list | tuple) and not (priors and np.isscalar(priors[0]))
    return [
        _checked(_map(prior, forward), i, forward) for i, prior in enumerate(priors if several else [priors])
    ]


def _map(prior: Any, forward: mne.Forward) -> Array:
    in_use = [space["vertno"] for space in forward["src"]]
    theirs, ours = getattr(prior, "subject", None), forward["src"][0].get("subject_his_id")
    if theirs and ours and theirs != ours and not (theirs.startswith(SUBJECT) and ours == SUBJECT):
        raise InputError(
            f"a prior belongs to the subject {theirs!r}, and the forward model to {ours!r}; morph it first, "
            "with label.morph or mne.compute_source_morph"
        )
    if isinstance(prior, mne.BiHemiLabel):
        return _map(prior.lh, forward) + _map(prior.rh, forward)
    if isinstance(prior, mne.Label):
        if forward["src"].kind not in ("surface", "mixed"):
            raise InputError("a label needs a surface source space; give an array with one value a location")
        side = ("lh", "rh").index(prior.hemi)
        _check_vertices(prior.vertices, forward["src"][side])
        return np.concatenate(
            [np.isin(used, prior.vertices) * float(i == side) for i, used in enumerate(in_use)]
        )
    if hasattr(prior, "vertices"):  # a source estimate: its root mean square over time
        if len(prior.vertices) != len(in_use):
            raise InputError(
                "a prior is an estimate on another kind of source space than the forward model's"
            )
        for vertices, space in zip(prior.vertices, forward["src"], strict=True):
            _check_vertices(vertices, space)
        power = np.sum(np.abs(prior.data.reshape(len(prior.data), -1)) ** 2, axis=1) / len(prior.times)
        sizes = np.split(np.sqrt(power), np.cumsum([len(v) for v in prior.vertices])[:-1])
        parts = zip(prior.vertices, sizes, in_use, strict=True)
        return np.concatenate(
            [np.bincount(v, size, used.max(initial=0) + 1)[used] for v, size, used in parts]
        )
    return np.asarray(prior, float)


def _check_vertices(vertices: Array, space: dict[str, Any]) -> None:
    """A prior that does not name its subject can still show, by its vertex numbers, that it is another's."""
    count = (
        FULL_TEMPLATE if space.get("subject_his_id") == SUBJECT and space["type"] == "surf" else space["np"]
    )
    if vertices.max(initial=0) >= count:
        raise InputError(
            f"a prior has vertex {vertices.max()}, and the forward model's subject has only {count}; "
            "it belongs to another subject, so morph it first"
        )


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
