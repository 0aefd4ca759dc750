"""Check that a lab's heads, its true head and its noise fit together, before any job starts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import mne
import numpy as np

from dipolebench.errors import InputError
from dipolebench.head import build
from dipolebench.head.channels import LOWEST_RANK, good_channels, listed, partners
from dipolebench.head.noise_file import NoiseFile
from dipolebench.head.regions import vertices_in
from dipolebench.head.settings import HeadSettings


def on_shared_channels(head: HeadSettings, noise: str | None, true_head: HeadSettings | None) -> HeadSettings:
    """`head` without the channels that the noise or the true head lacks."""
    with mne.use_log_level("error"):
        info, file = build.sensors(head), NoiseFile.open(noise) if noise else None
        others = {"noise": file.names} if file else {}
        if true_head:
            others["true_head"] = good_channels(build.sensors(true_head))
    names = kept = good_channels(info)
    is_eeg = dict(zip(names, np.equal(info.get_channel_types(names), "eeg").tolist(), strict=True))
    for key, theirs in others.items():
        shared = list(partners(kept, theirs))
        has_each_kind = {is_eeg[name] for name in shared} == set(is_eeg.values())
        if not has_each_kind or len(shared) < max(LOWEST_RANK, min(len(kept), len(theirs)) / 2):
            raise InputError(
                f"invalid config: robustness.{key}: it has {listed(theirs, 3)}, and lacks the head's "
                f"{listed([name for name in kept if name not in shared], 3)}. Give as the head the "
                "same sensors: a FIF recording, their montage or a file of their positions"
            )
        kept = shared
    if file:
        file.check_length(len(kept))
    return replace(head, left_out=tuple(name for name in names if name not in kept), noise=noise)


def region_vertices(parts: list[Any], head: HeadSettings, subjects_dir: str | None) -> list[int]:
    try:
        with mne.use_log_level("error"):
            return list(map(int, vertices_in(parts, build.cortex(head), subjects_dir)))
    except InputError as error:
        raise InputError(f"invalid config: robustness.region: {error}") from None


def check_one_cortex(heads: Iterable[HeadSettings]) -> None:
    with mne.use_log_level("error"):
        cortices = {
            (spaces[0].get("subject_his_id"), *(tuple(space["vertno"]) for space in spaces))
            for spaces in (build.cortex(head)["src"] for head in heads)
        }
    if len(cortices) > 1:
        raise InputError(
            "invalid config: robustness.heads: to have the same sources they need one subject and one grid; "
            "give them the same `spacing` or source space, or give a `true_head` that holds the sources"
        )
