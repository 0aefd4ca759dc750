"""Build the head that the settings name."""

import mne
import numpy as np

from dipolebench.errors import InputError
from dipolebench.files import read_with
from dipolebench.head import template
from dipolebench.head.channels import good_channels, refuse_derived, signal_projector
from dipolebench.head.forward import forward_in
from dipolebench.head.geometry import Geometry, settle
from dipolebench.head.head import Head
from dipolebench.head.settings import MEG_SYSTEMS, SPACINGS, HeadSettings
from dipolebench.head.sources import drawing_positions, sources_of
from dipolebench.head.subject import read_bem


def build_head(settings: HeadSettings) -> Head:
    with mne.use_log_level("error"):
        forward, info = build_forward(settings)
        return head_of(forward, info)


def build_forward(settings: HeadSettings) -> tuple[mne.Forward, mne.Info]:
    """The forward model, and the sensors with their bad channels and projectors."""
    if settings.forward:
        forward = _read_forward(settings.forward)
        return forward, _whole_info(forward["info"])
    found = geometry(settings)
    return forward_in(found, template.source_space(settings.spacing), sphere=True), found.info


def geometry(settings: HeadSettings) -> Geometry:
    """The sensors, the template's place among them and any BEM, for a head without `forward`."""
    shells = read_bem(settings.bem, settings.trans)
    if settings.recording:
        return settle(read_with(mne.io.read_info, settings.recording, "sensors"), shells)
    return settle(_standard_sensors(settings), shells, standard=True)


def head_size(settings: HeadSettings) -> tuple[int, int]:
    """How many channels and vertices the head will have. Reads its files, so a bad one is found early."""
    with mne.use_log_level("error"):
        if settings.forward:
            forward = _read_forward(settings.forward)
            return len(good_channels(forward["info"])), forward["nsource"]
        return len(good_channels(geometry(settings).info)), SPACINGS[settings.spacing]


def forward_of(settings: HeadSettings, head: Head) -> tuple[mne.Forward, mne.Info]:
    """The forward model and the sensors, with the channels of `head`."""
    with mne.use_log_level("error"):
        (forward, info), names = build_forward(settings), head.channel_names.tolist()
        picks = mne.pick_channels(info.ch_names, names, ordered=True)
        return mne.pick_channels_forward(forward, names, ordered=True, copy=False), mne.pick_info(info, picks)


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
    refuse_derived(forward["info"])
    return forward


def _whole_info(sensors: mne.Info) -> mne.Info:
    """A forward file holds too little of an Info to save it, or to make an Evoked."""
    info = mne.create_info(sensors["ch_names"], 1000.0)
    for channel, known in zip(info["chs"], sensors["chs"], strict=True):
        channel.update(known)
    info["bads"], info["dev_head_t"] = list(sensors["bads"]), sensors["dev_head_t"]
    return info


def _standard_sensors(settings: HeadSettings) -> mne.Info:
    parts = []
    if settings.eeg:
        from dipolebench.head.electrodes import read_electrodes  # brings pandas along

        parts.append(read_electrodes(settings.eeg))
    if settings.meg:
        parts.insert(0, mne.channels.read_meg_canonical_info(MEG_SYSTEMS[settings.meg][0]))
        parts[0]["dev_head_t"] = None
    if len(parts) == 1:
        return parts[0]
    meg, eeg = (mne.EvokedArray(np.zeros((part["nchan"], 1)), part.copy()) for part in parts)
    both = eeg.add_channels([meg], force_update_info=True)  # the first keeps its digitised points
    return both.reorder_channels(parts[0].ch_names + parts[1].ch_names).info
