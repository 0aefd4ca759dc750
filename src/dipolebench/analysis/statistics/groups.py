"""The sets of configurations and SNRs that the paper pools."""

from dipolebench.simulation.configurations import CONFIGURATIONS

ALL = tuple(CONFIGURATIONS)
ONE, TWO, THREE = (tuple(name for name in ALL if CONFIGURATIONS[name].n_sources == k) for k in (1, 2, 3))
SEVERAL = TWO + THREE
HIGH = tuple(name for name in SEVERAL if CONFIGURATIONS[name].correlated)
LOW = tuple(name for name in SEVERAL if name not in HIGH)
SYMMETRIC = tuple(name for name in SEVERAL if CONFIGURATIONS[name].symmetric)
ASYMMETRIC = tuple(name for name in SEVERAL if name not in SYMMETRIC)

SNRS = (-30, -20, -10, 0, 10)
LOW_SNRS, HIGH_SNRS = SNRS[:2], SNRS[3:]


def both(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in first if name in second)
