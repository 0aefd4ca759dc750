"""What a lab puts in the place of the study's sources and noise."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from dipolebench.arrays import Array
from dipolebench.simulation.data_set import Simulator
from dipolebench.simulation.recorded_noise import RecordedNoise
from dipolebench.simulation.scenarios import SENSOR_NOISE

# For each kind of sensor: its key under `sensor_noise`, and that key's unit in SI.
NOISE_UNITS = {
    "mag": ("squid_ft", 1e-15),
    "grad": ("squid_ft_cm", 1e-13),
    "opm": ("opm_ft", 1e-15),
    "eeg": ("eeg_uv", 1e-6),
}


@dataclass(frozen=True, eq=False)
class Lab:
    in_nam: bool = False  # whether a level is an amplitude in nA m, and not an SNR in dB
    same_sources: bool = False  # at every level
    sensor_noise: Mapping[str, float] = field(default_factory=dict)  # where it is not the default
    is_opm: Array | bool = False  # (channels,)
    noise: RecordedNoise | None = None
    # Draws the sources, so that several heads share them.
    sources: Simulator | None = None
    # Whether their head also makes the data. It then has the inversion's channels and MRI coordinates.
    true_head: bool = False

    def sensor_sd(self, channel_types: Array, sfreq: float) -> Array:
        """Of white noise up to half the sampling rate, for each channel."""
        densities, kinds = SENSOR_NOISE | dict(self.sensor_noise), np.where(self.is_opm, "opm", channel_types)
        return np.sqrt(sfreq / 2) * np.array(
            [densities[NOISE_UNITS[k][0]] * NOISE_UNITS[k][1] for k in kinds]
        )
