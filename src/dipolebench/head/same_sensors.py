"""Whether a forward model was made for the sensors of a recording, and for where they were."""

from typing import Any

import mne
import numpy as np
from mne.io.constants import FIFF
from mne.transforms import apply_trans

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.head.channels import (
    GIVEN_POSITION,
    compensation_grade,
    is_measured,
    listed,
    locations,
    sensors_in_metres,
)
from dipolebench.head.surfaces import fit_sphere

# A head moves about this much within a run, so the sensors may be as far off on average.
MOVED_M = 0.005
# A single sensor that is further off, or turned by more (a cosine), is another one.
DISPLACED_M, TURNED = 0.02, 0.95
# Forward models put electrodes on their own scalp or sphere, which may lie so far above or below.
PROJECTED_M = 0.04
REMEDY = "make the forward model again from this recording's info"

Channels = list[dict[str, Any]]


def check_same_sensors(
    recorded: Channels,
    recorded_at: mne.Transform | None,
    modelled: Channels,
    modelled_at: mne.Transform | None,
) -> None:
    """Compare the same channels and the device-to-head transforms, as far as they are known."""
    ours, theirs = compensation_grade(recorded), compensation_grade(modelled)
    if ours != theirs:
        raise InputError(
            f"the data have CTF compensation grade {ours} and the forward model grade {theirs}; {REMEDY}, "
            f"with its reference channels, or call apply_gradient_compensation({theirs}) on the Raw"
        )
    names = np.array([channel["ch_name"] for channel in recorded])
    is_eeg = np.array([channel["kind"] == FIFF.FIFFV_EEG_CH for channel in recorded])
    here, there = locations(recorded), locations(modelled)
    known = (np.abs(here[:, :3]).sum(axis=1) > 0) & (np.abs(there[:, :3]).sum(axis=1) > 0)
    if (eeg := known & is_eeg).any():
        _check_electrodes(names[eeg], here[eeg, :3], there[eeg])
    if (meg := known & ~is_eeg).any():
        _check_coils(names[meg], here[meg], recorded_at, there[meg], modelled_at)


def _check_electrodes(names: Array, points: Array, modelled: Array) -> None:
    if np.abs(points - modelled[:, GIVEN_POSITION]).max() <= 1e-3 * np.abs(points).max():
        return
    places = modelled[:, :3]
    outwards = places - fit_sphere(places)[0]
    outwards /= np.linalg.norm(outwards, axis=1, keepdims=True) + 1e-12
    lifts = np.clip(np.vecdot(points - places, outwards), -PROJECTED_M, PROJECTED_M)
    distances = np.linalg.norm(points - places - lifts[:, None] * outwards, axis=1)
    if not (distances.mean() <= MOVED_M and distances.max() <= DISPLACED_M):
        raise InputError(
            f"the forward model was made for other electrode positions, up to {1000 * distances.max():.0f} "
            f"mm from the recording's ({listed(names[distances > MOVED_M], 5)}); {REMEDY}"
        )


def _check_coils(
    names: Array, here: Array, here_at: mne.Transform | None, there: Array, there_at: mne.Transform | None
) -> None:
    # A recording that does not know where the head was leaves that to the forward model.
    there_to_head = np.eye(4) if there_at is None else there_at["trans"]
    here_to_head = here_at["trans"] if here_at is not None and is_measured(here_at) else there_to_head
    points = here[:, :3] * sensors_in_metres(here[:, :3])
    distances = np.linalg.norm(
        apply_trans(here_to_head, points) - apply_trans(there_to_head, there[:, :3]), axis=1
    )
    if not distances.mean() <= MOVED_M:
        raise InputError(
            f"the forward model was made for another head position (dev_head_t) or other sensor positions, "
            f"{1000 * distances.mean():.0f} mm from the recording's on average; {REMEDY}"
        )
    facing = here[:, 9:] @ here_to_head[:3, :3].T, there[:, 9:] @ there_to_head[:3, :3].T
    turned = np.vecdot(*facing) < TURNED * np.prod(np.linalg.norm(facing, axis=2), axis=0)
    if (other := turned | (distances > DISPLACED_M)).any():
        raise InputError(
            f"the forward model has other positions or directions for {listed(names[other], 5)}; {REMEDY}"
        )
