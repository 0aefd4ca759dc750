"""The `uncertainty` section."""

from typing import Annotated

from pydantic import AfterValidator, Field, model_validator

from dipolebench.head.settings import SPACINGS
from dipolebench.pipeline.config.base import LISTED, Number, Settings, Whole, existing, one_of
from dipolebench.pipeline.config.methods import check_name
from dipolebench.pipeline.config.recordings import RecordingSettings, find_recordings


def _sampled(entries: list[RecordingSettings]) -> list[RecordingSettings]:
    """One entry a recording. Chains are long, so what would stop them is refused before they start."""
    recordings = [recording.settings for recording in find_recordings(entries)]
    for each in recordings:
        if check_name(each.name).lower() == "simulated":
            raise ValueError("the name 'simulated' is taken by the simulation")
        if not each.noise_cov:
            raise ValueError(f"{each.name!r} needs a `noise_cov`")
        if len(each.condition or ()) > 1:
            raise ValueError(f"{each.name!r}: give each `condition` its own entry")
        if each.band or each.contrast:
            raise ValueError(f"{each.name!r}: `band` and `contrast` are for the `recordings` target only")
        for path in filter(None, (each.evoked, each.noise_cov, each.forward, each.bem, each.trans)):
            existing(path, or_folder=True)
    return recordings


class UncertaintySection(Settings):
    samples: Whole = Field(
        1000, ge=2, le=10**6, description="The least number of modes to sample in an analysis."
    )
    chains: Whole = Field(4, ge=2, le=64, description="Chains that share those samples. Each is a job.")
    tolerance: Number = Field(
        0.1, gt=0, le=1, description="Chains go on until no support frequency differs by more between them."
    )
    max_samples: Whole = Field(
        40_000, ge=2, le=10**6, description="Chains that still differ after this many samples are an error."
    )
    problems: Whole = Field(
        50, ge=1, le=10_000, description="Random 1-D problems on which claims are judged."
    )
    draws: Whole = Field(
        10, ge=1, le=1000, description="Draws of the M/EEG simulation on which claims are judged."
    )
    snr_db: Number = Field(
        0, ge=-40, le=40, description="The signal-to-noise ratio of the simulated average."
    )
    spacing: Annotated[str, one_of("spacing", SPACINGS)] = Field(
        "oct6", description="The template's grid, for the simulation and for recordings without `forward`."
    )
    recordings: Annotated[
        list[RecordingSettings], LISTED, Field(max_length=100), AfterValidator(_sampled)
    ] = Field(
        [], description="Recordings to analyse: mappings with at least `name`, `evoked` and `noise_cov`."
    )

    @model_validator(mode="after")
    def _room_to_sample(self) -> "UncertaintySection":
        if self.max_samples < self.samples:
            raise ValueError(f"`samples` is more than `max_samples`, {self.max_samples:,}; raise that too")
        return self
