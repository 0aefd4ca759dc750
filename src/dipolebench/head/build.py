"""Build the head that the settings name."""

from dataclasses import replace

import mne
import numpy as np

from dipolebench.errors import InputError
from dipolebench.files import read_with
from dipolebench.head import template
from dipolebench.head.channels import good_channels, in_channels, refuse_derived, signal_projector
from dipolebench.head.forward import forward_in
from dipolebench.head.geometry import Geometry, settle
from dipolebench.head.head import Head
from dipolebench.head.noise_file import NoiseFile
from dipolebench.head.opm import opm_array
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
        return forward, _as_used(_whole_info(forward["info"]), settings)
    found = geometry(settings)
    return forward_in(found, template.source_space(settings.spacing), sphere=settings.sphere), found.info


def geometry(settings: HeadSettings) -> Geometry:
    """The sensors, the template's place among them and any BEM, for a head without `forward`."""
    shells = read_bem(settings.bem, settings.trans)
    if settings.recording:
        found = settle(read_with(mne.io.read_info, settings.recording, "sensors"), shells)
    else:
        found = settle(_standard_sensors(settings), shells, standard=True)
    return replace(found, info=_as_used(found.info, settings))


def sensors(settings: HeadSettings) -> mne.Info:
    return build_forward(settings)[1] if settings.forward else geometry(settings).info


def cortex(settings: HeadSettings) -> mne.Forward:
    """The sources of the forward model, without solving it. The template's are not placed in a head."""
    if settings.forward:
        return _read_forward(settings.forward)
    spaces = template.source_space(settings.spacing)
    points = np.vstack([side["rr"][side["vertno"]] for side in spaces])
    frame = {"coord_frame": spaces[0]["coord_frame"], "mri_head_t": mne.Transform("mri", "head")}
    return mne.Forward(src=spaces, source_rr=points, **frame)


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
        return in_channels(*build_forward(settings), head.channel_names.tolist())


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


def _as_used(info: mne.Info, settings: HeadSettings) -> mne.Info:
    info["bads"] = [*info["bads"], *settings.left_out]
    if not settings.noise:
        return info
    names = good_channels(info)
    blind = NoiseFile.open(settings.noise).projectors(names, np.array(info.get_channel_types(names)))
    return mne.EvokedArray(np.zeros((info["nchan"], 1)), info).add_proj(blind).info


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
    if settings.opm:
        parts.insert(0, opm_array(settings.opm, settings.opm_offset_mm))
    info = parts[0]
    if len(parts) > 1:
        meg, eeg = (mne.EvokedArray(np.zeros((part["nchan"], 1)), part.copy()) for part in parts)
        both = eeg.add_channels([meg], force_update_info=True)  # the first keeps its digitised points
        info = both.reorder_channels(parts[0].ch_names + parts[1].ch_names).info
    if settings.opm:
        info["dev_head_t"] = mne.Transform("meg", "head")  # they are in head coordinates
    return info
