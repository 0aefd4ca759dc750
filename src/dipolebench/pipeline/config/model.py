"""Every setting, with its default, its limits and the text that `config.yaml` and the docs show."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from dipolebench.methods.interface.registry import PAPER_METHODS
from dipolebench.pipeline.config.base import LISTED, Number, Settings, Snrs, Text, Whole
from dipolebench.pipeline.config.configurations import Configurations
from dipolebench.pipeline.config.head import HeadSection
from dipolebench.pipeline.config.methods import Methods, TrialHandling
from dipolebench.pipeline.config.recordings import RecordingSettings
from dipolebench.pipeline.config.robustness import RobustnessSection
from dipolebench.pipeline.config.uncertainty import UncertaintySection
from dipolebench.simulation.configurations import CONFIGURATIONS


def _folder(path: str) -> str:
    if set(path) & set("{}\n\0"):
        raise ValueError(f"{path!r} has a brace or a line break, which Snakemake cannot use in a path")
    if re.search(r"<\w+>", path):
        raise ValueError(f"{path!r} has a word in angle brackets, which Snakemake takes for a path variable")
    if file := next((p for p in Path(path, "x").expanduser().parents if p.exists() and not p.is_dir()), None):
        raise ValueError(f"{str(file)!r} is a file, not a folder")
    return path


class Config(Settings):
    output: Annotated[Text, AfterValidator(_folder)] = Field(
        "results", description="The folder for all results."
    )
    seed: Whole = Field(
        0, ge=0, lt=2**63, description="Decides the locations, the time courses and the noise."
    )
    configurations: Configurations = Field(
        list(CONFIGURATIONS), description="How many sources, whether they mirror, and how they correlate."
    )
    snr_db: Snrs = Field(
        [-30, -20, -10, 0, 10], description="Single-trial signal-to-noise ratios, -100 to 100."
    )
    locations: Whole = Field(50, ge=1, le=2000, description="Data sets in each condition.")
    trials: Whole = Field(100, ge=1, le=10_000, description="Trials in each data set.")
    methods: Methods = Field(
        list(PAPER_METHODS),  # type: ignore[arg-type]
        description="Built-in names, `file.py:function`, or mappings with `name`, `function` and `options`.",
    )
    trial_handling: TrialHandling = Field(
        "pooled", description="`pooled` fits the covariance of all trials, `averaged` that of their mean."
    )
    head: HeadSection = Field(
        "ctf275",  # type: ignore[assignment]
        description="A MEG system, an EEG montage or file, a list of both, a recording, or a `-fwd.fif`.",
    )
    samples: Whole = Field(161, ge=16, le=4000, description="Samples in a trial.")
    sfreq: Number = Field(200, ge=50, le=20_000, description="The sampling rate in Hz.")
    spatial_modes: Annotated[Whole, Field(ge=2)] | None = Field(
        None, description="How many spatial modes to keep; null lets the paper's threshold decide."
    )
    temporal_modes: Whole = Field(16, ge=1, description="The most temporal modes to keep.")
    recordings: Annotated[list[RecordingSettings], LISTED] = Field(
        [],
        description="The `recordings` target: your own recordings, each with at least `name` and `evoked`.",
    )
    uncertainty: UncertaintySection = Field(
        {},  # type: ignore[assignment]
        description="The `uncertainty` target: the modes of sparse solutions, simulated and recorded.",
    )
    robustness: RobustnessSection = Field(
        {},  # type: ignore[assignment]
        description="The `robustness` target: the methods under realistic conditions.",
    )

    @property
    def default_targets(self) -> list[str]:
        """Values decide, not which keys are given: a clone's config.yaml and that of `init` give them all."""
        if not self.recordings:
            return ["study", "uncertainty"]
        changed = {key for key, value in Config.model_validate({}) if getattr(self, key) != value}
        asked = {
            "recordings": True,
            "study": changed - {"output", "seed", "recordings", "uncertainty", "robustness"},
            "uncertainty": "uncertainty" in changed,
        }
        return [target for target, is_asked in asked.items() if is_asked]
