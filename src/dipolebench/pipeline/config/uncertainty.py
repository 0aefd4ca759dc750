"""The `uncertainty` section."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, model_validator

from dipolebench.analysis.ambiguity.sensors import RECORDED
from dipolebench.head.settings import SPACINGS
from dipolebench.pipeline.config.base import LISTED, NAMES, File, Number, Settings, Whole, in_order, one_of
from dipolebench.pipeline.config.methods import check_name

Sensors = Annotated[
    list[Annotated[str, one_of("set of sensors", RECORDED)]], NAMES, Field(min_length=1), in_order(RECORDED)
]


class RecordingSettings(Settings):
    name: Annotated[str, AfterValidator(check_name)] = Field(description="What the results call it.")
    evoked: File = Field(description="An `-ave.fif` file.")
    condition: str | None = Field(None, description="Which of the file's conditions, if it has several.")
    noise_cov: File = Field(description="A `-cov.fif` file with the noise of a single trial.")
    forward: File | None = Field(None, description="A `-fwd.fif` file. Without one, the template is used.")
    bem: File | None = Field(None, description="The subject's BEM, in place of the template's.")
    trans: File | None = Field(None, description="The head-to-MRI transform of that BEM's subject.")
    sensors: Sensors = Field(["all"], description="Any of `meg`, `eeg` and `all`. Each is analysed in turn.")
    baseline: bool = Field(True, description="Whether to remove the mean of the samples before time zero.")
    tmin: Number | None = Field(
        None, description="The start of the window in seconds; null for the first sample."
    )
    tmax: Number | None = Field(None, description="Its end; null for the last sample.")
    loose: Annotated[Number, Field(ge=0, le=1)] | None = Field(
        None, description="0 for fixed orientations, 1 for free ones. Null is 0 on a surface and otherwise 1."
    )
    depth: Number = Field(1, ge=0, le=1, description="The exponent of the depth weighting.")
    strength: Number = Field(1, gt=0, description="The penalty, as a multiple of what noise can reach.")

    @property
    def files(self) -> list[Path]:
        names = self.evoked, self.noise_cov, self.forward, self.bem, self.trans
        return [Path(name).expanduser() for name in names if name]

    @model_validator(mode="after")
    def _consistent(self) -> "RecordingSettings":
        if self.forward and self.bem:
            raise ValueError(f"{self.name!r}: `forward` already fixes the conductor; remove `bem`")
        if bool(self.bem) != bool(self.trans):
            raise ValueError(f"{self.name!r}: `bem` and `trans` go together")
        if self.tmin is not None and self.tmax is not None and self.tmin > self.tmax:
            raise ValueError(f"{self.name!r}: `tmin` is after `tmax`")
        return self


def _distinct(recordings: list[RecordingSettings]) -> list[RecordingSettings]:
    # Some file systems take 'Mine' and 'mine' for one name.
    for name, count in Counter(recording.name.lower() for recording in recordings).items():
        if name == "simulated":
            raise ValueError("the name 'simulated' is taken by the simulation")
        if count > 1:
            raise ValueError(f"{count} recordings are called {name!r}; give each its own `name`")
    return sorted(recordings, key=lambda recording: recording.name)


class UncertaintySection(Settings):
    samples: Whole = Field(
        2000, ge=2, le=10**6, description="The least number of modes to sample in an analysis."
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
        list[RecordingSettings], LISTED, Field(max_length=100), AfterValidator(_distinct)
    ] = Field(
        [], description="Recordings to analyse: mappings with at least `name`, `evoked` and `noise_cov`."
    )

    @model_validator(mode="after")
    def _room_to_sample(self) -> "UncertaintySection":
        if self.max_samples < self.samples:
            raise ValueError(f"`samples` is more than `max_samples`, {self.max_samples:,}; raise that too")
        return self
