"""Which channels count, and the projection that their data have been through."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import mne
import numpy as np
from mne.io.constants import FIFF

from dipolebench.arrays import Array, check_finite
from dipolebench.errors import InputError

MEG_TYPES = {FIFF.FIFF_UNIT_T: "mag", FIFF.FIFF_UNIT_T_M: "grad"}
# The 10-05 system's names, with the ears and mastoids.
ELECTRODE = r"(?:fp|af|f|fc|ft|c|t|cp|tp|p|po|o|i|a|m)(?:z|\d\d?)"
PAIR = re.compile(rf"(?:eeg[ _]*)?{ELECTRODE} ?- ?({ELECTRODE})\W*", re.IGNORECASE)
# The part of an electrode's `loc` in which a forward model keeps the position as the recording gave it.
# MNE does not use it, and saves it.
GIVEN_POSITION = slice(9, 12)
# As in MNE: projection vectors that are this nearly dependent count as one.
DEPENDENT = 1e-2
# Of the sensors. A dipole has six unknowns, and its noise needs one more.
LOWEST_RANK = 7


def sensor_type(channel: dict[str, Any]) -> str | None:
    """ "mag", "grad", "eeg" or "csd" as in mne.channel_type, which is far slower; None for other channels."""
    if channel["kind"] == FIFF.FIFFV_MEG_CH:
        return MEG_TYPES.get(channel["unit"])
    if channel["kind"] == FIFF.FIFFV_EEG_CH:
        return "csd" if channel["coil_type"] == FIFF.FIFFV_COIL_EEG_CSD else "eeg"
    return None


def good_channels(info: mne.Info) -> list[str]:
    """MEG and EEG channels that are not marked bad. Reference sensors are left out."""
    bads = set(info["bads"])
    return [
        ch["ch_name"]
        for ch in info["chs"]
        if sensor_type(ch) in ("mag", "grad", "eeg") and ch["ch_name"] not in bads
    ]


def plain_name(name: str) -> str:
    """Without what amplifiers add: `Fc5.`, `EEG FC5-Ref` and `FC5-A1` are `fc5`, and `MLC11-2908` `mlc11`."""
    name = re.sub(r"^eeg[ _-]*(?=[a-z])|-ref\W*$|[ .]", "", name.strip().lower())
    return re.sub(r"^([a-z]+(?:z|\d+h?))-\w+$", r"\1", name)


def partners(names: list[str], others: list[str]) -> dict[str, str]:
    """For each of `names` that has just one, the same channel among `others`, however the file spells it."""
    alike = defaultdict(list)
    for other in others:
        alike[plain_name(other)].append(other)
    found = {name: [name] if name in others else alike[plain_name(name)] for name in names}
    return {name: same[0] for name, same in found.items() if len(same) == 1}


def indices(among: list[str], names: list[str]) -> list[int]:
    position = {name: i for i, name in enumerate(among)}
    return [position[name] for name in names]


def covariance_of(noise_cov: mne.Covariance, names: list[str], what: str = "the noise covariance") -> Array:
    picks = indices(noise_cov.ch_names, names)
    matrix = np.diag(noise_cov.data[picks]) if noise_cov["diag"] else noise_cov.data[np.ix_(picks, picks)]
    for part in (matrix.diagonal(), matrix):  # the diagonal names the very channels, if it can
        check_finite(what, part, names)
    return np.asarray(matrix, float)


def in_channels(forward: mne.Forward, info: mne.Info, names: list[str]) -> tuple[mne.Forward, mne.Info]:
    """Both with just these channels, in this order. Neither is changed."""
    if forward["sol"]["row_names"] != names:
        forward = mne.pick_channels_forward(forward, names, ordered=True)
    return forward, mne.pick_info(info, indices(info.ch_names, names))


def locations(channels: list[dict[str, Any]]) -> Array:
    """(channels, 12): the position and then, for MEG, the coil's three axes."""
    return np.array([channel["loc"] for channel in channels], float).reshape(-1, 12)


def has_position(channels: list[dict[str, Any]]) -> Array:
    """Readers leave zeros or NaN where they know none. A MEG sensor also needs its direction."""
    found = locations(channels)
    known = np.abs(found).reshape(-1, 4, 3).sum(axis=2) > 0
    is_eeg = np.array([channel["kind"] == FIFF.FIFFV_EEG_CH for channel in channels], bool)
    return known[:, 0] & (is_eeg | (known[:, 3] & np.isfinite(found).all(axis=1)))


def warn_unplaced(names: list[str]) -> None:
    warnings.warn(
        f"channels without a position are left out: {', '.join(names)}", RuntimeWarning, stacklevel=3
    )


def is_measured(dev_head_t: mne.Transform | None) -> bool:
    """Readers leave the identity where a file has no head position."""
    return dev_head_t is not None and not np.abs(dev_head_t["trans"] - np.eye(4)).max() < 1e-6


def sensors_in_metres(points: Array) -> float:
    """The factor for MEG sensors whose positions are in cm or mm."""
    spread = np.median(np.linalg.norm(points - points.mean(axis=0), axis=1))
    return 1.0 if spread < 0.3 else float(10 ** -np.round(np.log10(spread / 0.1)))


def refuse_derived(info: mne.Info) -> None:
    """A lead field gives potentials against one common reference, and no other EEG."""
    bads = set(info["bads"])
    eeg = [ch for ch in info["chs"] if ch["kind"] == FIFF.FIFFV_EEG_CH and ch["ch_name"] not in bads]
    if any(sensor_type(channel) == "csd" for channel in eeg):
        raise InputError(
            "the EEG is a current source density (CSD, a surface Laplacian) and no potential; "
            "use the data from before compute_current_source_density"
        )
    bipolar = [channel["ch_name"] for channel in eeg if channel["coil_type"] == FIFF.FIFFV_COIL_EEG_BIPOLAR]
    # Clinical files tell it only by names such as Fp1-F7.
    pairs = {ch["ch_name"]: found[1].lower() for ch in eeg if (found := PAIR.fullmatch(ch["ch_name"]))}
    if bipolar or len(set(pairs.values())) > 1:
        raise InputError(
            f"these EEG channels are bipolar: {listed(bipolar or pairs)}; use the data against one common "
            "reference, or mark these channels bad"
        )


def listed(names: Iterable[str], most: int = 12) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def compensation_grade(channels: list[dict[str, Any]]) -> int:
    """FIF keeps a CTF system's grade in the upper half of each MEG channel's coil type."""
    return max(int(channel["coil_type"]) >> 16 for channel in channels)


def signal_projector(projections: Iterable[mne.Projection], names: list[str], types: Array) -> Array:
    """The matrix that removes the SSP vectors and the EEG channels' mean, whatever their reference."""
    vectors = [types == "eeg"]
    for projection in projections:
        column = {name: i for i, name in enumerate(projection["data"]["col_names"])}
        rows = np.atleast_2d(projection["data"]["data"])
        padded = np.column_stack([rows, np.zeros(len(rows))])
        vectors.extend(padded[:, [column.get(name, -1) for name in names]])
    matrix = np.array(vectors, float)
    norms = np.linalg.norm(matrix, axis=1)
    _, values, directions = np.linalg.svd(matrix[norms > 0] / norms[norms > 0, None], full_matrices=False)
    directions = directions[values > DEPENDENT * values.max(initial=0)]
    return np.eye(len(names)) - directions.T @ directions
