"""Match the channels of a recording, its forward model and its noise covariance by name."""

import warnings
from dataclasses import dataclass

import mne
import numpy as np
from mne.io.constants import FIFF

from dipolebench.arrays import Array, check_finite, taken
from dipolebench.errors import InputError
from dipolebench.head.channels import has_position, indices, refuse_derived, sensor_type, warn_unplaced
from dipolebench.head.same_sensors import check_same_sensors

# A channel whose range is under this share of its type's median is flat.
FLAT = 1e-6
USUAL_REFERENCES = ("cz", "fcz", "ref", "vref", "vertex reference")
MOST_RUNS = 48


@dataclass(frozen=True, eq=False)
class Trials:
    """A recording's data in some of its channels. Most uses need only `runs`, so the rest is not copied."""

    whole: Array  # (trials, all channels, samples)
    picks: Array
    runs: Array  # (runs, channels, samples), sums over successive trials, which add up to the mean

    def __len__(self) -> int:
        return len(self.whole)

    def read(self, trials: slice = slice(None)) -> Array:
        """(trials, channels, samples)."""
        return np.asarray(taken(self.whole[trials], self.picks, axis=1), float)


def usable_channels(info: mne.Info, forward: mne.Forward, noise_cov: mne.Covariance | None) -> list[str]:
    """The recording's MEG and EEG channels that no file marks bad, in the forward model's order.

    A forward model with no EEG, or no MEG, at all leaves that part of the recording out. One that was
    made for other sensors, or for another head position, is refused.
    """
    bads = {*info["bads"], *forward["info"]["bads"], *(noise_cov["bads"] if noise_cov is not None else ())}
    modelled = {channel["ch_name"]: channel for channel in forward["info"]["chs"]}
    kinds = {channel["kind"] for channel in modelled.values()}
    good = [ch for ch in info["chs"] if ch["kind"] in kinds and sensor_type(ch) and ch["ch_name"] not in bads]
    if FIFF.FIFFV_EEG_CH in kinds or not good:
        refuse_derived(info)
    extra = [channel for channel in good if channel["ch_name"] not in modelled]
    # These cannot be in any forward model. (A recording with no position at all has just no montage.)
    if extra and has_position(good).any():
        unplaced = [
            ch["ch_name"] for ch, placed in zip(extra, has_position(extra), strict=True) if not placed
        ]
        if unplaced:
            warn_unplaced(unplaced)
            good = [channel for channel in good if channel["ch_name"] not in unplaced]
    if not good:
        raise InputError("the recording has no good MEG or EEG channel of a kind that the forward model has")
    names = {channel["ch_name"] for channel in good}
    for what, known in (
        ("forward model", modelled),
        ("noise covariance", names if noise_cov is None else noise_cov.ch_names),
    ):
        if missing := sorted(names.difference(known)):
            raise InputError(
                f"the {what} lacks these channels of the recording: {', '.join(missing)}; "
                "make it for them, or mark them bad"
            )
    check_same_sensors(
        good, info["dev_head_t"], [modelled[ch["ch_name"]] for ch in good], forward["info"]["dev_head_t"]
    )
    return [name for name in forward["sol"]["row_names"] if name in names]


def live_data(data: Array, info: mne.Info, names: list[str]) -> tuple[Trials, list[str]]:
    """The `trials_of` a recording in the channels `names`, less flat ones, which a warning names."""
    picks = np.array(indices(info["ch_names"], names))
    runs = taken(run_shares(data, min(len(data), MOST_RUNS)), picks, axis=1)
    mean = runs.sum(axis=0)  # shows a NaN or a flat channel too, at one pass over the trials
    check_finite("the data", mean, names)
    types = types_of(info, names)
    ranges = np.ptp(mean, axis=1) + np.ptp(data[0, picks], axis=1)
    if not ranges.any():  # a single sample, or a constant field
        ranges = np.abs(mean[:, 0])
    flat = np.zeros(len(names), bool)
    for kind in np.unique(types):
        flat[types == kind] = ranges[types == kind] <= FLAT * np.median(ranges[types == kind])
    flat_eeg = np.flatnonzero(flat & (types == "eeg"))
    if len(flat_eeg) == 1 and _is_reference(info, names[flat_eeg[0]], mean[types == "eeg"]):
        flat[flat_eeg] = False
    if flat.all():
        raise InputError("every channel is flat")
    if flat.any():
        warnings.warn(
            f"flat channels are left out: {', '.join(np.array(names)[flat])}", RuntimeWarning, stacklevel=2
        )
        picks, runs = picks[~flat], runs[:, ~flat]
    return Trials(data, picks, runs), np.array(names)[~flat].tolist()


def trials_of(recording: mne.Evoked | mne.BaseEpochs) -> Array:
    """(trials, all channels, samples), without a copy. An average is one trial."""
    if not isinstance(recording, mne.Evoked | mne.BaseEpochs):
        raise InputError(
            f"expected one mne.Evoked or mne.Epochs, not {type(recording).__name__}; pick one condition"
        )
    if isinstance(recording, mne.Evoked) and recording.kind != "average":
        raise InputError(
            f"this Evoked is a {recording.kind.replace('_', ' ')} and no average; "
            "use epochs.average(), or mne.read_evokeds(..., kind='average')"
        )
    data = recording.data[None] if isinstance(recording, mne.Evoked) else recording.get_data(copy=False)
    if not len(data):
        raise InputError("every epoch was dropped")
    return np.real(data)


def run_shares(trials: Array, count: int) -> Array:
    """What each of `count` runs of successive trials adds to their mean: (count, channels, samples)."""
    shares = np.empty((count, *trials.shape[1:]))
    with np.errstate(invalid="ignore"):  # a bad channel may hold anything
        for share, run in zip(shares, np.array_split(trials, count), strict=True):
            np.matmul(np.full(len(run), 1 / len(trials)), run.reshape(len(run), -1), out=share.reshape(-1))
    return shares


def types_of(info: mne.Info, names: list[str]) -> Array:
    channels = info["chs"]
    return np.array(
        [sensor_type(channels[i]) or mne.channel_type(info, i) for i in indices(info["ch_names"], names)]
    )


def _is_reference(info: mne.Info, name: str, eeg: Array) -> bool:
    """An electrode is flat against itself. In doubt it counts as dead, as leaving it out does little harm."""
    averaged = np.abs(eeg.mean(axis=0)).max() < 1e-5 * np.abs(eeg).max()
    return not averaged and (bool(info["custom_ref_applied"]) or name.lower() in USUAL_REFERENCES)
