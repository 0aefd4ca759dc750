"""The `robustness` section. A null follows the study's own setting."""

from typing import Annotated

from pydantic import AfterValidator, Field

from dipolebench.pipeline.config.base import NAMES, Number, Section, Snrs, Whole
from dipolebench.pipeline.config.configurations import Configurations
from dipolebench.pipeline.config.methods import Methods
from dipolebench.simulation.scenarios import LOCATION_POOL, SCENARIOS, Scenario, effects_of

LOCATIONS = 2


def _ordered(names: list[str]) -> list[str]:
    for name in names:
        effects_of(name)
    return [name for name in SCENARIOS if name in names] + sorted(set(names) - SCENARIOS.keys())


Scenarios = Annotated[list[str], NAMES, Field(min_length=1, max_length=100), AfterValidator(_ordered)]


class RobustnessSection(Section):
    scenarios: Scenarios | None = Field(
        None,
        description=f"Any of {', '.join(f'`{name}`' for name in SCENARIOS)}, or several joined by `+`. "
        "Null is all of these that the head allows.",
    )
    methods: Methods | None = Field(
        None,
        description="As the study's `methods`. Null is those; if they include the paper's six, also `sbl`, "
        "tuned schemes, the paper's future work and MNE's methods.",
    )
    configurations: Configurations | None = Field(None, description="Null is the study's.")
    snr_db: Snrs | None = Field(None, description="Null is the study's.")
    locations: Annotated[Whole, Field(ge=1, le=LOCATION_POOL)] | None = Field(
        None, description=f"Data sets in each condition. Null is the study's, but at most {LOCATIONS}."
    )
    calibration_samples: Whole = Field(
        60,
        ge=0,
        le=10**5,
        description="Modes sampled for each data set of `ideal` and `mismatch`; 0 for none.",
    )
    patch_sd_mm: Number = Field(
        Scenario.patch_sd_mm, gt=0, le=50, description="The standard deviation of an `extended` source."
    )
    coregistration_mm: Number = Field(
        Scenario.coregistration_mm, ge=0, le=15, description="How far `coregistration` moves the sensors."
    )
    brain_noise_share: Number = Field(
        Scenario.brain_noise_share, ge=0, le=0.99, description="The share of the noise that is `brain_noise`."
    )
    amplitude_ratio: Number = Field(
        Scenario.amplitude_ratio, ge=1, le=100, description="The strongest `unequal` source over the weakest."
    )
    jitter_ms: Number = Field(
        Scenario.jitter_ms, ge=0, le=200, description="The standard deviation of the delays in `jitter`."
    )
    burst_sd_ms: Number = Field(
        Scenario.burst_sd_ms, ge=1, le=1000, description="The standard deviation of the envelope of `bursts`."
    )
