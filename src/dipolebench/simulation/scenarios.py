"""The ways in which a simulation can depart from the paper's ideal conditions.

An effect that is added here reaches the config, the default grid and the report. `realistic.py` applies it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from dipolebench.errors import InputError, unknown


class Size(NamedTuple):
    """The setting under `robustness` that says how large an effect is."""

    key: str
    default: float
    limits: dict[str, float]
    description: str


class Effect(NamedTuple):
    title: str
    meaning: str  # for a reader of the report
    size: Size | None = None
    anatomical: bool = False  # it needs fields that the head's own lead field does not hold


EFFECTS = {
    "off_grid": Effect("Off-grid sources", "sources between the model's grid points", anatomical=True),
    "extended": Effect(
        "Extended patches",
        "sources that cover a patch of cortex",
        Size("patch_sd_mm", 6.0, {"gt": 0, "le": 50}, "The standard deviation of an `extended` source."),
        anatomical=True,
    ),
    "coregistration": Effect(
        "Coregistration error",
        "sensors not quite where the model has them",
        Size("coregistration_mm", 3.0, {"ge": 0, "le": 15}, "How far `coregistration` moves the sensors."),
        anatomical=True,
    ),
    "conductor": Effect("Wrong conductor", "a skull that conducts otherwise than modelled", anatomical=True),
    "brain_noise": Effect(
        "1/f brain noise",
        "ongoing brain activity in the noise",
        Size(
            "brain_noise_share", 0.5, {"ge": 0, "le": 0.99}, "The share of the noise that is `brain_noise`."
        ),
    ),
    "unequal": Effect(
        "Unequal amplitudes",
        "sources of unequal strength",
        Size(
            "amplitude_ratio", 3.0, {"ge": 1, "le": 100}, "The strongest `unequal` source over the weakest."
        ),
    ),
    "jitter": Effect(
        "Trial jitter",
        "latencies that vary between trials",
        Size("jitter_ms", 15.0, {"ge": 0, "le": 200}, "The standard deviation of the delays in `jitter`."),
    ),
    "bursts": Effect(
        "Transient bursts",
        "brief responses",
        Size(
            "burst_sd_ms", 25.0, {"ge": 1, "le": 1000}, "The standard deviation of the envelope of `bursts`."
        ),
    ),
    "other_head": Effect(
        "Another person's head",
        "a cortex with other folds than the model's",
        Size(
            "brain_noise_nam",
            10.0,
            {"ge": 0, "le": 1000},
            "The RMS background of each of 512 patches, in `other_head` and with `amplitude_nam`.",
        ),
        anatomical=True,
    ),
}
# Each with its title and its effects.
SCENARIOS = {
    "ideal": ("Ideal", frozenset[str]()),
    **{name: (effect.title, frozenset({name})) for name, effect in EFFECTS.items() if name != "other_head"},
    "mismatch": ("Mismatch", frozenset({"off_grid", "coregistration"})),
    "combined": ("All effects", frozenset(EFFECTS) - {"other_head"}),
    "other_head": (
        EFFECTS["other_head"].title,
        frozenset({"other_head", "off_grid", "extended", "coregistration"}),
    ),
}
SIZES = {name: effect.size for name, effect in EFFECTS.items() if effect.size}
ANATOMICAL = frozenset(name for name, effect in EFFECTS.items() if effect.anatomical)
# Each condition draws its locations from this many of the study's.
LOCATION_POOL = 400
# In one root hertz. docs/robustness.md has their sources.
SENSOR_NOISE = {"squid_ft": 5.0, "squid_ft_cm": 4.0, "opm_ft": 15.0, "eeg_uv": 0.1}


def effects_of(scenario: str) -> frozenset[str]:
    """The effects of a scenario's name, or of several joined by "+"."""
    parts = scenario.split("+")
    for part in parts:
        if part not in SCENARIOS:
            raise InputError(unknown("scenario", part, SCENARIOS))
    return frozenset().union(*(SCENARIOS[part][1] for part in parts))


def title_of(scenario: str) -> str:
    return " + ".join(SCENARIOS[part][0] for part in scenario.split("+"))


@dataclass(frozen=True)
class Scenario:
    name: str
    sizes: Mapping[str, float] = field(default_factory=dict)  # by their keys in the config

    def has(self, *effects: str) -> bool:
        """Whether any of `effects` is part of it."""
        return not effects_of(self.name).isdisjoint(effects)

    def size(self, effect: str) -> float:
        return self.sizes.get(SIZES[effect].key, SIZES[effect].default)
