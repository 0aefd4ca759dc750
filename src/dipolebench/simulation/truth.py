"""What was simulated."""

from dataclasses import dataclass

from dipolebench.arrays import Array


@dataclass(frozen=True, eq=False)
class Truth:
    """Only scoring sees this."""

    vertices: Array  # (sources,)
    positions_mm: Array  # (sources, 3)
    courses: Array  # (sources, samples) in A m
