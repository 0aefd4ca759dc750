"""One simulated data set, from its coordinates."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from dipolebench.arrays import Array
from dipolebench.head.head import Head
from dipolebench.head.patches import spread_centres
from dipolebench.reduction.model import Model, model_of
from dipolebench.reduction.problem import Problem
from dipolebench.reduction.reduce import pool, reduce_trials
from dipolebench.reduction.temporal import Timing
from dipolebench.simulation.configurations import CONFIGURATIONS
from dipolebench.simulation.courses import draw_courses
from dipolebench.simulation.locations import choose_locations, source_vertices
from dipolebench.simulation.streams import stream
from dipolebench.simulation.truth import Truth
from dipolebench.simulation.white_noise import WhiteResiduals

AMPLITUDE = 10e-9  # A m


@dataclass(frozen=True, eq=False)
class Simulator:
    head: Head
    model: Model
    centres: Array  # (pairs, 2), of the paper's patch library
    locations: Array  # (locations, 2), each vertex with its mirror
    seed: int
    n_trials: int
    n_samples: int
    timing: Timing
    region: Array | None = None  # the vertices where sources lie, as far as there is room

    @classmethod
    def from_settings(
        cls, head: Head, model: Model, centres: Array, locations: Array, settings: Mapping[str, Any]
    ) -> "Simulator":
        """`settings` has the keys of the config."""
        timing = Timing(settings["sfreq"], max_modes=settings["temporal_modes"])
        return cls(
            head, model, centres, locations, settings["seed"], settings["trials"], settings["samples"], timing
        )

    @classmethod
    def on(cls, head: Head, settings: Mapping[str, Any]) -> "Simulator":
        """Do in one process what the workflow's rules do before they simulate."""
        centres = spread_centres(head.mesh)
        locations = choose_locations(head, centres, settings["locations"], settings["seed"])
        return cls.from_settings(
            head, model_of(head, settings["spatial_modes"]), centres, locations, settings
        )

    def truth(self, configuration: str, location: int) -> Truth:
        """The sources of a configuration at a location. Every SNR shares them."""
        rng = stream(self.seed, "sources", configuration, location)
        kind, positions = CONFIGURATIONS[configuration], self.head.mesh.positions_mm
        vertices = source_vertices(kind, self.locations[location], self.centres, positions, rng, self.region)
        courses, _ = draw_courses(kind, self.n_samples, self.timing.sfreq, rng)
        return Truth(vertices, positions[vertices], AMPLITUDE * courses)

    def data_set(self, configuration: str, snr_db: float, location: int) -> tuple[Truth, Problem]:
        truth = self.truth(configuration, location)
        signal = self.head.lead_field[:, truth.vertices] @ truth.courses
        return truth, self.observe(
            signal, snr_db, stream(self.seed, "noise", configuration, snr_db, location)
        )

    def observe(self, signal: Array, snr_db: float, rng: np.random.Generator) -> Problem:
        """Reduce `n_trials` copies of `signal` (channels, samples), each with its own white noise."""
        return self.in_white_noise(signal, noise_sd(signal, self.head.channel_types, snr_db), rng)

    def in_white_noise(self, signal: Array, sd: Array, rng: np.random.Generator) -> Problem:
        """The same, with each channel's noise given."""
        projector, n = self.model.projector, self.n_trials
        clean = projector @ signal
        if len(self.model.noise_components) > 1 or np.ptp(sd):
            # Sensor types differ in their noise, which is then not white in the spatial modes.
            root = np.linalg.cholesky((projector * sd**2) @ projector.T)
            return reduce_trials(
                self.model, clean + root @ rng.standard_normal((n, *clean.shape)), self.timing
            )
        mean = clean + sd[0] / np.sqrt(n) * rng.standard_normal(clean.shape)
        return pool(self.model, mean, WhiteResiduals((n - 1, *clean.shape), sd[0], rng), n, self.timing)


def noise_sd(signal: Array, channel_types: Array, snr_db: float) -> Array:
    """For each channel, the mean RMS of the signal over the sensors of its type, less `snr_db`."""
    rms = np.sqrt(np.vecdot(signal, signal) / signal.shape[1])
    _, kind = np.unique(channel_types, return_inverse=True)
    return (np.bincount(kind, rms) / np.bincount(kind))[kind] / 10 ** (snr_db / 20)
