"""The fields of dipoles at a recording's sensors."""

import mne
import numpy as np
from mne.io.constants import FIFF

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head.bem import Coils, Shells, lead_field
from dipolebench.head.channels import locations
from dipolebench.head.conductors import Conductor
from dipolebench.head.sphere import sphere_field


def fields(
    info: mne.Info, points: Array, conductor: Conductor, eeg_conductor: Conductor | None = None
) -> Array:
    """(MEG and then EEG channels, points, 3) for 1 A m. EEG may have a conductor of its own."""
    electrodes = locations([ch for ch in info["chs"] if ch["kind"] == FIFF.FIFFV_EEG_CH])[:, :3]
    has_meg = any(channel["kind"] == FIFF.FIFFV_MEG_CH for channel in info["chs"])
    coils, compensator = _coils(info) if has_meg else (None, None)
    if eeg_conductor is None:
        parts = _solve(conductor, points, coils, electrodes)
    else:
        parts = _solve(conductor, points, coils, electrodes[:0]) + _solve(
            eeg_conductor, points, None, electrodes
        )
    gain = parts[0] if len(parts) == 1 else np.vstack(parts)
    if compensator is None:
        return gain
    n_coils = compensator.shape[1]
    return np.vstack([np.tensordot(compensator, gain[:n_coils], 1), gain[n_coils:]])


def _solve(conductor: Conductor, points: Array, coils: Coils | None, electrodes: Array) -> list[Array]:
    if isinstance(conductor, Shells):
        return [lead_field(conductor, points, coils, electrodes)] if coils or len(electrodes) else []
    magnetic = [sphere_field(coils, points, conductor["r0"])] if coils else []
    return magnetic + ([_on_layered_sphere(electrodes, points, conductor)] if len(electrodes) else [])


def _coils(info: mne.Info) -> tuple[Coils, Array | None]:
    """MNE's integration points, and the matrix from all coils to the channels of compensated data."""
    try:
        found = mne.forward._prep_meg_channels(info)
    except (RuntimeError, ValueError) as error:
        types = sorted(
            {int(ch["coil_type"]) & 0xFFFF for ch in info["chs"] if ch["kind"] != FIFF.FIFFV_EEG_CH}
        )
        raise InputError(
            f"MNE cannot model the MEG sensors, of coil types {types}: {error}. Drop those channels, set "
            "their info['chs'][i]['coil_type'] to one that MNE knows, or describe it with mne.use_coil_def"
        ) from error
    most = max(len(coil["w"]) for coil in found["defs"])
    points, normals = np.zeros((2, len(found["defs"]), most, 3))
    for i, coil in enumerate(found["defs"]):
        points[i] = np.resize(coil["rmag"], (most, 3))
        normals[i, : len(coil["w"])] = coil["w"][:, None] * coil["cosmag"]
    compensator = found["compensator"]
    return Coils(points, normals), None if compensator is None else compensator[found["post_picks"]]


def _on_layered_sphere(electrodes: Array, points: Array, sphere: mne.bem.ConductorModel) -> Array:
    info = mne.create_info(len(electrodes), 1000.0, "eeg")
    offsets = electrodes - sphere["r0"]
    for channel, offset in zip(info["chs"], offsets, strict=True):  # the series holds only on the surface
        channel["loc"][:] = [*sphere["r0"] + offset * sphere.radius / np.linalg.norm(offset), *np.zeros(9)]
    sources = mne.setup_volume_source_space(pos={"rr": points, "nn": np.ones_like(points)})
    gain = mne.make_forward_solution(info, None, sources, sphere)["sol"]["data"]
    return gain.reshape(len(electrodes), len(points), 3)
