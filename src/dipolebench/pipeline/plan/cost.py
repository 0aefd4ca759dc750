"""The memory and time to ask a scheduler for. `benchmarks/jobs.py` measures what jobs really take."""

from typing import TypedDict

from dipolebench.methods.interface.registry import PAPER_METHODS
from dipolebench.pipeline.config.methods import MethodSettings
from dipolebench.pipeline.config.model import Config

MB = 2**20 / 8  # float64 values
# No head measured keeps more spatial modes under the paper's threshold.
MOST_MODES = 200
PROBES = 16
PAPER_GAIN = 99 * 8196
# Seconds a data set, on the paper's head.
FAST_METHOD, OTHER_METHOD = 0.05, 5.0


class Cost(TypedDict):
    memory_mb: float
    seconds: float


def head(channels: int, vertices: int, *, bem: bool) -> Cost:
    # A BEM of 5120 triangles a layer inverts a matrix of 7686 x 7686.
    return Cost(
        memory_mb=500 + 16 * channels * vertices / MB + 2500 * bem,
        seconds=20 + 3e-6 * channels * vertices + 300 * bem,
    )


def simulation(config: Config, channels: int, vertices: int, *, every_sample: bool = True) -> Cost:
    """Unless `every_sample` is drawn, a trial is known only at its temporal modes and a few probes."""
    columns = config.samples if every_sample else 2 * config.temporal_modes + PROBES
    values = config.trials * _modes(config, channels) * columns
    return Cost(
        memory_mb=150 + (3 * channels * vertices + 4 * values + 4 * config.samples**2) / MB,
        seconds=2 + config.locations * (3e-8 * values + 2e-10 * config.samples**3),
    )


def inversion(config: Config, method: MethodSettings, channels: int, vertices: int) -> Cost:
    gain = _modes(config, channels) * vertices
    fast = method.function in (*PAPER_METHODS, "ebb_z")
    return Cost(
        memory_mb=(200 if fast else 600) + (4 * gain + (0 if fast else 4 * vertices * config.samples)) / MB,
        seconds=2 + config.locations * (FAST_METHOD if fast else OTHER_METHOD) * max(1, gain / PAPER_GAIN),
    )


def collection(config: Config) -> Cost:
    rows = len(config.methods) * len(config.configurations) * len(config.snr_db) * config.locations
    return Cost(memory_mb=300 + 100 * rows / MB, seconds=10 + rows / 10_000)


def _modes(config: Config, channels: int) -> int:
    return config.spatial_modes or min(channels, MOST_MODES)
