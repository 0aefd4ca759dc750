"""Match the channels of a recording, its forward model and its noise covariance by name."""

import warnings

import mne
import numpy as np

from dipolebench.arrays import Array, check_finite
from dipolebench.errors import InputError
from dipolebench.head.channels import compensation_grade, good_channels

# A channel whose range is under this share of its type's median is flat.
FLAT = 1e-6
USUAL_REFERENCES = ("cz", "fcz", "ref", "vref", "vertex reference")


def usable_channels(info: mne.Info, forward: mne.Forward, noise_cov: mne.Covariance | None) -> list[str]:
    """The recording's MEG and EEG channels that no file marks bad, in the forward model's order.

    A forward model with no EEG, or no MEG, at all leaves that part of the recording out.
    """
    bads = {*forward["info"]["bads"], *(noise_cov["bads"] if noise_cov is not None else ())}
    names = [name for name in good_channels(info) if name not in bads]
    rows = forward["sol"]["row_names"]
    modelled = {kind == "eeg" for kind in types_of(forward["info"], rows)}
    names = [
        name for name, kind in zip(names, types_of(info, names), strict=True) if (kind == "eeg") in modelled
    ]
    if not names:
        raise InputError("the recording has no good MEG or EEG channel of a kind that the forward model has")
    for what, known in (
        ("forward model", rows),
        ("noise covariance", names if noise_cov is None else noise_cov.ch_names),
    ):
        if missing := sorted(set(names) - set(known)):
            raise InputError(
                f"the {what} lacks these channels of the recording: {', '.join(missing)}; "
                "make it for them, or mark them bad"
            )
    ours, theirs = (
        compensation_grade(each, indices(each["ch_names"], names)) for each in (info, forward["info"])
    )
    if ours != theirs:
        raise InputError(
            f"the data have CTF compensation grade {ours} and the forward model grade {theirs}; "
            f"call apply_gradient_compensation({theirs}) on the data, or make the forward model again"
        )
    chosen = set(names)
    return [name for name in rows if name in chosen]


def live_data(recording: mne.Evoked | mne.BaseEpochs, names: list[str]) -> tuple[Array, list[str]]:
    """The data (trials, channels, samples) and their channels, less flat ones, which a warning names."""
    data = recording.data[None] if isinstance(recording, mne.Evoked) else recording.get_data(copy=False)
    if not len(data):
        raise InputError("every epoch was dropped")
    picks = indices(recording.ch_names, names)
    data = np.asarray(data if picks == list(range(data.shape[1])) else data.take(picks, axis=1), float)
    mean = data.mean(axis=0)  # shows a NaN or a flat channel too, at one pass over the trials
    check_finite("the data", mean, names)
    types = types_of(recording.info, names)
    ranges = np.ptp(mean, axis=1) + np.ptp(data[0], axis=1)
    if not ranges.any():  # a single sample, or a constant field
        ranges = np.abs(mean[:, 0])
    flat = np.zeros(len(names), bool)
    for kind in np.unique(types):
        flat[types == kind] = ranges[types == kind] <= FLAT * np.median(ranges[types == kind])
    flat_eeg = np.flatnonzero(flat & (types == "eeg"))
    if len(flat_eeg) == 1 and _is_reference(recording.info, names[flat_eeg[0]], mean[types == "eeg"]):
        flat[flat_eeg] = False
    if flat.all():
        raise InputError("every channel is flat")
    if flat.any():
        warnings.warn(
            f"flat channels are left out: {', '.join(np.array(names)[flat])}", RuntimeWarning, stacklevel=2
        )
        return data[:, ~flat], np.array(names)[~flat].tolist()
    return data, names


def indices(among: list[str], names: list[str]) -> list[int]:
    position = {name: i for i, name in enumerate(among)}
    return [position[name] for name in names]


def types_of(info: mne.Info, names: list[str]) -> Array:
    return np.array([mne.channel_type(info, i) for i in indices(info["ch_names"], names)])


def _is_reference(info: mne.Info, name: str, eeg: Array) -> bool:
    """An electrode is flat against itself. In doubt it counts as dead, as leaving it out does little harm."""
    averaged = np.abs(eeg.mean(axis=0)).max() < 1e-5 * np.abs(eeg).max()
    return not averaged and (bool(info["custom_ref_applied"]) or name.lower() in USUAL_REFERENCES)
