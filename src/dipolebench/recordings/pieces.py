"""Pass other data of the same sensors through a spatial filter, a piece at a time."""

from collections.abc import Iterator

import mne
import numpy as np

from dipolebench.arrays import Array, check_finite, taken
from dipolebench.errors import InputError
from dipolebench.head.channels import indices
from dipolebench.recordings.channels import usable_channels
from dipolebench.recordings.observation import Observation
from dipolebench.recordings.window import baseline_samples, less_baseline

PIECE_VALUES = 2**21


def pieces_of(
    recording: mne.Evoked | mne.BaseEpochs | mne.io.BaseRaw,
    observation: Observation,
    filters: Array,
    longest: int = PIECE_VALUES,
) -> Iterator[Array]:
    """`filters` (any, channels) times the data: (epochs, any, samples), or (any, samples) in time order.

    A piece of a continuous recording has at most `longest` samples.
    """
    if not isinstance(recording, mne.Evoked | mne.BaseEpochs | mne.io.BaseRaw):
        raise InputError(f"expected one mne.Evoked, mne.Epochs or mne.io.Raw, not {type(recording).__name__}")
    head, names = observation.head, observation.reduced.white.names
    if lacking := sorted(set(names) - set(usable_channels(recording.info, head.forward, head.noise_cov))):
        raise InputError(
            f"the estimate uses channels that these data lack or mark bad: {', '.join(lacking)}; "
            "mark them bad in the data that you invert too"
        )
    picks, is_raw = indices(recording.ch_names, names), isinstance(recording, mne.io.BaseRaw)
    offset = None if is_raw or observation.keep_baseline else baseline_samples(recording)
    for data in _raw(recording, picks, longest) if is_raw else _trials(recording, picks):
        piece = filters @ data
        if not np.isfinite(piece.sum()):
            check_finite("the data", data, names, axis=data.ndim - 2)
        yield less_baseline(piece, offset)


def _raw(raw: mne.io.BaseRaw, picks: list[int], longest: int) -> Iterator[Array]:
    step = max(1, min(longest, PIECE_VALUES // len(picks)))
    for start in range(0, raw.n_times, step):
        yield raw.get_data(picks, start, min(start + step, raw.n_times), verbose="error")


def _trials(recording: mne.Evoked | mne.BaseEpochs, picks: list[int]) -> Iterator[Array]:
    if isinstance(recording, mne.Evoked):
        yield recording.data[picks]
        return
    if not recording.preload:  # reading an epoch may reject it
        recording = recording.copy().drop_bad(verbose="error")
    if not len(recording):
        raise InputError("every epoch was dropped")
    step = max(1, PIECE_VALUES // (len(picks) * len(recording.times)))
    for start in range(0, len(recording), step):
        data = recording.get_data(item=slice(start, start + step), copy=False, verbose="error")
        yield taken(data, picks, axis=1)
