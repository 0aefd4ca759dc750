"""A made-up person: the template with another shape and other folds. See docs/robustness.md for the sizes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dipolebench.arrays import Array

# The standard deviation along each axis and the correlation length, in m. `benchmarks/other_head.py` measures
# them on a real head, at the template's size: the misfit of its inner skull, and that of its cortex.
SHAPE_M, FOLDS_M = (0.003, 0.05), (0.0026, 0.0045)
# The brain conducts 20 to 50 times as well as the skull.
SKULL_RATIOS = (20, 50)
# The standard deviations of the gain of a MEG channel and of an electrode.
GAIN_SD = (0.01, 0.03)
# Along each axis, of an electrode about its digitised place, in m.
ELECTRODE_SD_M = 0.002
WAVES = 128

Displacement = Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Person:
    shape: Displacement  # of the whole head
    folds: Displacement  # of the cortex within it
    skull_ratio: float
    gains: Array  # (channels,)
    electrode_errors: Array  # (electrodes, 3)

    @classmethod
    def draw(cls, is_eeg: Array, rng: np.random.Generator) -> "Person":
        shape, folds = smooth_field(*SHAPE_M, rng), smooth_field(*FOLDS_M, rng)
        ratio = float(np.exp(rng.uniform(*np.log(SKULL_RATIOS))))
        gains = rng.normal(1, np.take(GAIN_SD, is_eeg.astype(int)))
        return cls(shape, folds, ratio, gains, rng.normal(0, ELECTRODE_SD_M, (is_eeg.sum(), 3)))


def smooth_field(sd: float, length: float, rng: np.random.Generator) -> Displacement:
    """Random vectors at any points (n, 3), with covariance sd^2 exp(-r^2 / 2 length^2) along each axis."""
    waves, phases = rng.normal(0, 1 / length, (3, WAVES)), rng.uniform(0, 2 * np.pi, WAVES)
    weights = rng.normal(0, sd * np.sqrt(2 / WAVES), (WAVES, 3))
    return lambda points: np.cos((points @ waves + phases).astype(np.float32)) @ weights
