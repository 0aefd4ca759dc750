"""The ways in which a simulation can depart from the paper's ideal conditions."""

from dataclasses import dataclass

from dipolebench.errors import InputError, unknown

EFFECTS = {
    "off_grid": "Off-grid sources",
    "extended": "Extended patches",
    "coregistration": "Coregistration error",
    "conductor": "Wrong conductor",
    "brain_noise": "1/f brain noise",
    "unequal": "Unequal amplitudes",
    "jitter": "Trial jitter",
    "bursts": "Transient bursts",
}
# The field of `Scenario`, and key of the config, that sets an effect's size.
SIZES = {
    "extended": "patch_sd_mm",
    "coregistration": "coregistration_mm",
    "brain_noise": "brain_noise_share",
    "unequal": "amplitude_ratio",
    "jitter": "jitter_ms",
    "bursts": "burst_sd_ms",
}
# These need fields that the head's own lead field does not hold.
ANATOMICAL = frozenset({"off_grid", "extended", "coregistration", "conductor"})
SCENARIOS = {
    "ideal": frozenset[str](),
    **{effect: frozenset({effect}) for effect in EFFECTS},
    "mismatch": frozenset({"off_grid", "coregistration"}),
    "combined": frozenset(EFFECTS),
}
TITLES = EFFECTS | {"ideal": "Ideal", "mismatch": "Mismatch", "combined": "All effects"}
# Each condition draws its locations from this many of the study's.
LOCATION_POOL = 400


def effects_of(scenario: str) -> frozenset[str]:
    """The effects of a scenario's name, or of several joined by "+"."""
    parts = scenario.split("+")
    for part in parts:
        if part not in SCENARIOS:
            raise InputError(unknown("scenario", part, SCENARIOS))
    return frozenset().union(*(SCENARIOS[part] for part in parts))


def title_of(scenario: str) -> str:
    return " + ".join(TITLES[part] for part in scenario.split("+"))


@dataclass(frozen=True)
class Scenario:
    """Effects and their sizes, which `config.robustness` describes."""

    name: str
    patch_sd_mm: float = 6.0
    coregistration_mm: float = 3.0
    brain_noise_share: float = 0.5
    amplitude_ratio: float = 3.0
    jitter_ms: float = 15.0
    burst_sd_ms: float = 25.0

    def has(self, *effects: str) -> bool:
        """Whether any of `effects` is part of it."""
        return not effects_of(self.name).isdisjoint(effects)
