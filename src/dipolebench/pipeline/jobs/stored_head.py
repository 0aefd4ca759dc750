"""A head and its model in an intermediate file."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.head import Head
from dipolebench.head.mesh import Mesh
from dipolebench.reduction.model import Model
from dipolebench.store import Stored

if TYPE_CHECKING:
    import mne
    from scipy.sparse import csc_array

HEAD_FIELDS = ("lead_field", "channel_names", "channel_types", "inflated_mm", "is_left")
FORWARD, INFO = "head-fwd.fif", "head-info.fif"


def head_arrays(head: Head, model: Model, centres: Array, patterns: "csc_array") -> Iterator[tuple[str, Any]]:
    yield from ((name, getattr(head, name)) for name in HEAD_FIELDS)
    yield from {
        "positions_mm": head.mesh.positions_mm,
        "triangles": head.mesh.triangles,
        "projector": model.projector,
        "reduced_lead_field": model.lead_field,
        "noise_components": model.noise_components,
        "centres": centres,
        "patterns/data": patterns.data,
        "patterns/indices": patterns.indices,
        "patterns/indptr": patterns.indptr,
    }.items()


def forward_arrays(forward: "mne.Forward", info: "mne.Info") -> Iterator[tuple[str, Any]]:
    """The bytes of their FIF files, which MNE writes and reads only by name."""
    with TemporaryDirectory() as folder:
        forward.save(Path(folder, FORWARD), verbose="error")
        info.save(Path(folder, INFO), verbose="error")
        yield from ((name, np.fromfile(Path(folder, name), np.uint8)) for name in (FORWARD, INFO))


def load_head(path: Path) -> Head:
    stored = Stored(path)
    return Head(mesh=_mesh(stored), **{name: stored[name] for name in HEAD_FIELDS})


def load_centres(path: Path) -> Array:
    """The centres (pairs, 2) of the paper's patch library."""
    return Stored(path)["centres"]


def load_model(path: Path) -> Model:
    stored = Stored(path)
    return Model(
        stored["projector"],
        stored["reduced_lead_field"],
        stored["noise_components"],
        _mesh(stored),
        read_patterns=lambda: tuple(stored[f"patterns/{part}"] for part in ("data", "indices", "indptr")),
        read_forward=cache(lambda: _forward(stored)) if FORWARD in stored else None,
    )


def _forward(stored: Stored) -> tuple["mne.Forward", "mne.Info"]:
    import mne

    from dipolebench.head.channels import in_channels

    with TemporaryDirectory() as folder, mne.use_log_level("error"):
        for name in (FORWARD, INFO):
            stored[name].tofile(Path(folder, name))
        forward, info = mne.read_forward_solution(Path(folder, FORWARD)), mne.io.read_info(Path(folder, INFO))
        return in_channels(forward, info, stored["channel_names"].tolist())


def _mesh(stored: Stored) -> Mesh:
    return Mesh(stored["positions_mm"], stored["triangles"])
