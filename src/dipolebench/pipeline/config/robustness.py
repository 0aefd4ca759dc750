"""The `robustness` section. A null follows the study's own setting."""

from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field, create_model

from dipolebench.pipeline.config.base import NAMES, Number, Snrs, Whole
from dipolebench.pipeline.config.configurations import Configurations
from dipolebench.pipeline.config.lab import LabKeys
from dipolebench.pipeline.config.methods import Methods
from dipolebench.simulation.scenarios import LOCATION_POOL, SCENARIOS, SIZES, effects_of

LOCATIONS = 8


def _ordered(names: list[str]) -> list[str]:
    for name in names:
        effects_of(name)
    return [name for name in SCENARIOS if name in names] + sorted(set(names) - SCENARIOS.keys())


Scenarios = Annotated[list[str], NAMES, Field(min_length=1, max_length=100), AfterValidator(_ordered)]


class RobustnessGrid(LabKeys):
    scenarios: Scenarios | None = Field(
        None,
        description=f"Any of {', '.join(f'`{name}`' for name in SCENARIOS)}, or several joined by `+`. "
        "Null is all of these that the head allows.",
    )
    methods: Methods | None = Field(
        None,
        description="As the study's `methods`. Null is those; if they include the paper's six, also `sbl` "
        "and its best rivals.",
    )
    configurations: Configurations | None = Field(None, description="Null is the study's.")
    snr_db: Snrs | None = Field(None, description="Null is the study's; of the paper's five, only -20 and 0.")
    locations: Annotated[Whole, Field(ge=1, le=LOCATION_POOL)] | None = Field(
        None, description=f"Data sets in each condition. Null is the study's, but at most {LOCATIONS}."
    )
    calibration_samples: Whole = Field(
        60,
        ge=0,
        le=10**5,
        description="Modes sampled for a third of the data sets of `ideal` and `mismatch`; 0 for none.",
    )


if TYPE_CHECKING:
    RobustnessSection = RobustnessGrid
else:
    RobustnessSection = create_model(
        "RobustnessSection",
        __base__=RobustnessGrid,
        **{s.key: (Number, Field(s.default, description=s.description, **s.limits)) for s in SIZES.values()},
    )
