"""Which channels count, and the projection that their data have been through."""

from collections.abc import Iterable

import mne
import numpy as np

from dipolebench.arrays import Array

SENSOR_TYPES = ("mag", "grad", "eeg")
# As in MNE: projection vectors that are this nearly dependent count as one.
DEPENDENT = 1e-2


def good_channels(info: mne.Info) -> list[str]:
    """MEG and EEG channels that are not marked bad. Reference sensors are left out."""
    return [
        name
        for i, name in enumerate(info["ch_names"])
        if mne.channel_type(info, i) in SENSOR_TYPES and name not in info["bads"]
    ]


def compensation_grade(info: mne.Info, picks: Iterable[int]) -> int:
    """FIF keeps a CTF system's grade in the upper half of each MEG channel's coil type."""
    return max(int(info["chs"][i]["coil_type"]) >> 16 for i in picks)


def signal_projector(projections: Iterable[mne.Projection], names: list[str], types: Array) -> Array:
    """The matrix that removes the SSP vectors and the EEG channels' mean, whatever their reference."""
    vectors = [types == "eeg"]
    for projection in projections:
        column = {name: i for i, name in enumerate(projection["data"]["col_names"])}
        padded = np.pad(np.atleast_2d(projection["data"]["data"]), ((0, 0), (0, 1)))
        vectors.extend(padded[:, [column.get(name, -1) for name in names]])
    matrix = np.array(vectors, float)
    norms = np.linalg.norm(matrix, axis=1)
    _, values, directions = np.linalg.svd(matrix[norms > 0] / norms[norms > 0, None], full_matrices=False)
    directions = directions[values > DEPENDENT * values.max(initial=0)]
    return np.eye(len(names)) - directions.T @ directions
