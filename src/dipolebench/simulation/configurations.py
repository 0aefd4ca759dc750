"""The paper's source configurations."""

from typing import NamedTuple


class Configuration(NamedTuple):
    n_sources: int
    symmetric: bool
    correlated: bool
    title: str


CONFIGURATIONS = {
    "single": Configuration(1, False, False, "One source"),
    "two_sym_low": Configuration(2, True, False, "Two symmetric, low correlation"),
    "two_sym_high": Configuration(2, True, True, "Two symmetric, high correlation"),
    "two_asym_low": Configuration(2, False, False, "Two asymmetric, low correlation"),
    "two_asym_high": Configuration(2, False, True, "Two asymmetric, high correlation"),
    "three_low": Configuration(3, False, False, "Three, low correlation"),
    "three_high": Configuration(3, False, True, "Three, high correlation"),
}
MAX_SOURCES = max(configuration.n_sources for configuration in CONFIGURATIONS.values())
