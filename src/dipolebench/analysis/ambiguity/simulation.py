"""A superficial and a deep source, seen by a third of a Neuromag helmet, by all of it, and with EEG too."""

from dataclasses import dataclass

import numpy as np

from dipolebench.analysis.ambiguity.case import Case
from dipolebench.analysis.ambiguity.sensors import SIMULATED
from dipolebench.arrays import Array
from dipolebench.head.head import Head
from dipolebench.simulation.data_set import AMPLITUDE, noise_sd
from dipolebench.simulation.streams import stream
from dipolebench.sparse.scaling import compress, scale_problem

# The left hand area and the underside of the right occipital lobe, in MNI coordinates.
TARGETS_MM = np.array([[-38.0, -22.0, 56.0], [32.0, -72.0, -10.0]])
# The nearest vertex may point radially, where MEG is blind, so the best seen of this many is taken.
CANDIDATES = 10
TIMES = np.arange(40) / 200
PEAKS = np.array([0.075, 0.12])
WIDTH = 0.025
SENSORS_A_SITE = 3


@dataclass(frozen=True, eq=False)
class Simulation:
    cases: dict[str, Case]  # by set of sensors
    true_locations: Array


def simulate(head: Head, snr_db: float, seed: int, draw: int) -> Simulation:
    """One draw of white noise. The smaller sets of sensors are rows of the largest, noise included."""
    is_meg = head.channel_types != "eeg"
    near = np.argsort(head.mesh.distances_mm(TARGETS_MM), axis=1)[:, :CANDIDATES]
    visibility = np.linalg.norm(head.lead_field[:, near][head.channel_types == "grad"], axis=0)
    sources = near[np.arange(len(near)), visibility.argmax(axis=1)]
    courses = AMPLITUDE * np.exp(-(((TIMES - PEAKS[:, None]) / WIDTH) ** 2) / 2)
    signal = head.lead_field[:, sources] @ courses
    sd = noise_sd(signal, head.channel_types, snr_db)[:, None]
    data = signal / sd + stream(seed, "uncertainty noise", draw).standard_normal(signal.shape)
    site = np.arange(len(data)) // SENSORS_A_SITE
    selections = is_meg & (site % 3 == 0), is_meg, np.ones(len(data), bool)
    cases = {}
    for name, rows in zip(SIMULATED, selections, strict=True):
        problem, factors = scale_problem(head.lead_field[rows] / sd[rows], data[rows])
        cases[name] = Case(compress(problem), factors, TIMES, head.mesh.positions_mm)
    return Simulation(cases, sources)
