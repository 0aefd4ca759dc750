"""A result back at the sensors: what was measured, what was fitted, and which channels took no part."""

from typing import NamedTuple

import mne
import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.channels import has_position, indices, locations, sensor_type
from dipolebench.recordings.result import Inversion


class Fields(NamedTuple):
    """(channels, columns of the problem's mean), in SI units and after the projectors."""

    measured: Array
    fitted: Array


def fields_of(result: Inversion) -> Fields:
    observation, white = result.observation, result.observation.reduced.white
    problem, sizes = observation.problem, np.sqrt(white.variances)[:, None]
    colouring = sizes * np.linalg.pinv(white.rows * sizes.T)
    from_modes = colouring @ np.linalg.pinv(problem.model.projector @ colouring)
    if observation.measured is None:
        return Fields(from_modes @ problem.mean, from_modes @ result.fitted)
    # The measured field also has what the lead field's spatial modes leave out.
    measured = colouring @ (white.rows @ observation.measured)
    return Fields(measured, from_modes @ result.fitted)


def sensor_places(result: Inversion) -> Array:
    """(channels, 3) in head coordinates and mm, where the forward model has them."""
    info, white = result.observation.head.forward["info"], result.observation.reduced.white
    points = locations(info["chs"])[indices(info["ch_names"], white.names), :3]
    if info["dev_head_t"] is not None:
        is_meg = white.types != "eeg"
        points[is_meg] = mne.transforms.apply_trans(info["dev_head_t"], points[is_meg])
    return 1000 * points


def left_out(result: Inversion) -> dict[str, str]:
    """The MEG and EEG channels that were not used, each with the reason."""
    observation = result.observation
    info, modelled, noise_cov = observation.info, observation.head.forward["info"], observation.head.noise_cov
    used, kinds = set(observation.reduced.white.names), {channel["kind"] for channel in modelled["chs"]}

    def reason(channel: dict) -> str:
        name = channel["ch_name"]
        tests = {
            "marked bad": name in info["bads"],
            "marked bad in the noise covariance": noise_cov is not None and name in noise_cov["bads"],
            "marked bad in the forward model, or far from the scalp": name in modelled["bads"],
            "no position": name not in modelled["ch_names"] and not has_position([channel])[0],
            "of a kind that the forward model lacks": channel["kind"] not in kinds,
        }
        return next((text for text, holds in tests.items() if holds), "flat")

    return {ch["ch_name"]: reason(ch) for ch in info["chs"] if sensor_type(ch) and ch["ch_name"] not in used}
