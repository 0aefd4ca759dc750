"""Build the head that the settings name."""

from typing import Any

import mne
import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.files import read_with
from dipolebench.head import template
from dipolebench.head.channels import good_channels, signal_projector
from dipolebench.head.forward import forward_in, place_template, read_bem
from dipolebench.head.head import Head
from dipolebench.head.placement import Placement
from dipolebench.head.settings import MEG_SYSTEMS, SPACINGS, HeadSettings
from dipolebench.head.sources import drawing_positions, sources_of


def build_head(settings: HeadSettings) -> Head:
    with mne.use_log_level("error"):
        forward, info = build_forward(settings)
        return head_of(forward, info)


def build_forward(settings: HeadSettings) -> tuple[mne.Forward, mne.Info]:
    """The forward model, and the sensors with their bad channels and projectors."""
    if settings.forward:
        forward = _read_forward(settings.forward)
        return forward, forward["info"]
    info, placement, surfaces = geometry(settings)
    return forward_in(info, placement, surfaces, settings.spacing), info


def geometry(settings: HeadSettings) -> tuple[mne.Info, Placement, list[dict[str, Any]] | None]:
    """The sensors, the template's place among them and any BEM surfaces, for a head without `forward`."""
    surfaces = read_bem(settings.bem, settings.trans) if settings.bem else None
    if settings.recording:
        info = read_with(mne.io.read_info, settings.recording, "sensors")
        placement = place_template(info, surfaces)
    else:
        placement = place_template(mne.create_info(1, 1), surfaces)
        own_scalp = surfaces is not None and len(surfaces) == 3
        scalp = surfaces[0]["rr"] if surfaces and own_scalp else placement(template.boundary("head")["rr"])
        info = _standard_sensors(settings, scalp, own_scalp=own_scalp)
    return info, placement, surfaces


def head_size(settings: HeadSettings) -> tuple[int, int]:
    """How many channels and vertices the head will have. Reads its files, so a bad one is found early."""
    with mne.use_log_level("error"):
        if settings.forward:
            forward = _read_forward(settings.forward)
            return len(good_channels(forward["info"])), forward["nsource"]
        if settings.bem:
            read_bem(settings.bem, settings.trans)
        if settings.recording:
            info = read_with(mne.io.read_info, settings.recording, "sensors")
        else:
            scalp = Placement(template.mri_to_head())(template.boundary("head")["rr"])
            info = _standard_sensors(settings, scalp, own_scalp=False)
        return len(good_channels(info)), SPACINGS[settings.spacing]


def head_of(forward: mne.Forward, info: mne.Info) -> Head:
    """Keep the good channels, apply the projectors and the average reference, and fix the orientations."""
    sources, spaces = sources_of(forward), forward["src"]
    names = [name for name in good_channels(info) if name in forward["sol"]["row_names"]]
    rows = [forward["sol"]["row_names"].index(name) for name in names]
    types = np.array([mne.channel_type(info, info["ch_names"].index(name)) for name in names])
    lead_field = signal_projector(info.get("projs", []), names, types) @ sources.gain[rows, :, 0]
    is_left = np.arange(lead_field.shape[1]) < len(spaces[0]["vertno"])
    return Head(lead_field, np.array(names), types, sources.mesh, drawing_positions(forward), is_left)


def _read_forward(path: str) -> mne.Forward:
    forward = read_with(mne.read_forward_solution, path, "a forward model")
    if forward["src"].kind != "surface":
        raise InputError(
            f"{path} has no surface source space, on which the study places patches and finds peaks; "
            "make it from mne.setup_source_space"
        )
    return forward


def _standard_sensors(settings: HeadSettings, scalp: Array, *, own_scalp: bool) -> mne.Info:
    parts = []
    if settings.meg:
        parts.append(mne.channels.read_meg_canonical_info(MEG_SYSTEMS[settings.meg][0]))
    if settings.eeg:
        from dipolebench.head.electrodes import electrodes_on  # brings pandas along

        electrodes = electrodes_on(settings.eeg, scalp, own_scalp=own_scalp)
        parts.append(mne.create_info(list(electrodes), 1000.0, "eeg"))
        for channel, position in zip(parts[-1]["chs"], electrodes.values(), strict=True):
            channel["loc"][:] = [*position, *np.zeros(9)]
    if len(parts) == 1:
        return parts[0]
    meg, eeg = (mne.EvokedArray(np.zeros((part["nchan"], 1)), part) for part in parts)
    return meg.add_channels([eeg], force_update_info=True).info
