"""The memory and time to ask a scheduler for. `results/benchmarks/` has what jobs really took."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from dipolebench.methods.interface.registry import PAPER_METHODS
from dipolebench.pipeline.config.model import Config
from dipolebench.pipeline.grids import Grid
from dipolebench.simulation.scenarios import ANATOMICAL, effects_of

MB = 2**20 / 8  # float64 values
# No head measured keeps more spatial modes under the paper's threshold.
MOST_MODES = 200
PROBES = 16
PAPER_GAIN = 99 * 8196
# Seconds a data set, on the paper's head.
FAST_METHOD, OTHER_METHOD = 0.05, 5.0
# Head room over the estimates: cluster nodes are slower than the machine they were measured on.
TIME_MARGIN = 3
# Seconds on the paper's head: to compile kernels, to score a data set, and for one step of a chain of modes.
COMPILE_SECONDS, SCORE_SECONDS, MODE_SECONDS = 30, 0.02, 0.02
BURN_IN_SAMPLES = 100
# For each value of the gain that a sampler works on, in CPU seconds a sample and in copies held.
SECONDS_A_VALUE, COPIES = 6e-9, 8
# Of the uncertainty target's simulation. A recording is not opened, but taken to have as many channels.
SAMPLED_CHANNELS = 367


class Cost(NamedTuple):
    memory_mb: float = 400
    seconds: float = 2 * COMPILE_SECONDS


def request(cost: Cost | Callable[[Any], Cost]) -> dict[str, Callable[..., int]]:
    """A rule's `resources`, given its cost or a function of its wildcards. Each retry asks for more."""
    of = cost if callable(cost) else lambda wildcards: cost
    return {
        "mem_mb": lambda wildcards, attempt: math.ceil(of(wildcards).memory_mb * 2 ** (attempt - 1)),
        "runtime": lambda wildcards, attempt: (
            math.ceil(TIME_MARGIN * of(wildcards).seconds / 60) * 3 ** (attempt - 1)
        ),
    }


def head(channels: int, vertices: int, *, bem: bool) -> Cost:
    # A BEM of 5120 triangles a layer inverts a matrix of 7686 x 7686.
    return Cost(
        memory_mb=500 + 16 * channels * vertices / MB + 2500 * bem,
        seconds=20 + 3e-6 * channels * vertices + 300 * bem,
    )


def simulation(grid: Grid, scenario: str) -> Cost:
    """Of all configurations at one SNR."""
    config, (channels, vertices), effects = grid.config, grid.head_size, effects_of(scenario)
    # Under white noise of one type, a trial is known only at its temporal modes and a few probes.
    is_white = config.head.settings().one_type and not (
        grid.lab.noise or effects & {"jitter", "brain_noise", "other_head"}
    )
    columns = 2 * config.temporal_modes + PROBES if is_white else config.samples
    values = config.trials * _modes(config, channels) * columns
    true_head = Cost(0, 0)
    if effects & ANATOMICAL:  # MNE, and a BEM: the user's, or one of the inner skull
        true_head = head(channels, vertices, bem=True) if config.head.bem else Cost(900, 60)
    return Cost(
        true_head.memory_mb
        + 2000 * bool(grid.lab.noise or grid.lab.true_head)
        + 300
        + (3 * channels * vertices + 4 * values + 4 * config.samples**2) / MB,
        true_head.seconds
        + COMPILE_SECONDS
        + _data_sets(config) * (3e-8 * values + 2e-10 * config.samples**3),
    )


def inversion(grid: Grid, method: str) -> Cost:
    """Of all configurations at one SNR."""
    config, (channels, vertices) = grid.config, grid.head_size
    gain = _modes(config, channels) * vertices
    fast = grid.methods[method]["function"] in (*PAPER_METHODS, "ebb_z")
    each = (SCORE_SECONDS + (FAST_METHOD if fast else OTHER_METHOD)) * max(1, gain / PAPER_GAIN)
    return Cost(
        (350 if fast else 750) + (4 * gain + (0 if fast else 4 * vertices * config.samples)) / MB,
        COMPILE_SECONDS + _data_sets(config) * each,
    )


def calibration(grid: Grid) -> Cost:
    samples, (channels, vertices) = grid.config.robustness.calibration_samples, grid.head_size
    return Cost(
        500 + (8 * channels + 2 * samples) * vertices / MB,
        2 * COMPILE_SECONDS + _data_sets(grid.config) * (samples + 2 * BURN_IN_SAMPLES) * MODE_SECONDS,
    )


def collection(grid: Grid) -> Cost:
    rows = (
        len(grid.scenarios) * len(grid.methods) * len(grid.levels) * len(grid.parts) * _data_sets(grid.config)
    )
    return Cost(400 + 100 * rows / MB, 20 + rows / 1000)


def sampling(columns: int, n_samples: float) -> Cost:
    """`columns` of the gain: vertices times orientations. A node that sees no compiled kernels makes them."""
    values = SAMPLED_CHANNELS * columns
    return Cost(
        400 + COPIES * values / MB, COMPILE_SECONDS + SECONDS_A_VALUE * values * (BURN_IN_SAMPLES + n_samples)
    )


def recording(files: list[Path], *, bem: bool) -> Cost:
    """Its samples may be stored in 16 bits, and are held in 64, twice."""
    size_mb = sum(file.stat().st_size for file in files) / 2**20
    return Cost(1500 + 8 * size_mb + 2500 * bem, 4 * COMPILE_SECONDS + size_mb / 10 + 300 * bem)


def _data_sets(config: Config) -> int:
    return len(config.configurations) * config.locations


def _modes(config: Config, channels: int) -> int:
    return config.spatial_modes or min(channels, MOST_MODES)
