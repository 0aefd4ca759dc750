"""An entry of `recordings` or of `uncertainty.recordings`, and the recordings that it stands for."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dipolebench.analysis.ambiguity.sensors import RECORDED
from dipolebench.analysis.group.truth import checked_positions
from dipolebench.pipeline.config import patterns
from dipolebench.pipeline.config.base import LISTED, NAMES, Number, Settings, Text, in_order, one_of
from dipolebench.pipeline.config.methods import Methods

INPUTS = ("evoked", "noise_cov", "forward", "bem", "trans", "events", "montage")
PATHS = (*INPUTS, "subjects_dir", "true_head_mm", "true_mni_mm")
# The first part of a split FIF file `x.fif` is followed by `x-1.fif`, `x-2.fif` and so on.
LATER_PART = re.compile(r"-\d+(?=\.fif(\.gz)?$)")


def _positions(value: Any) -> Any:
    """One position stands for a list of one."""
    is_one = isinstance(value, list) and value and not isinstance(value[0], list)
    return value if isinstance(value, str) else checked_positions([value] if is_one else value)


Sensors = Annotated[
    list[Annotated[str, one_of("set of sensors", RECORDED)]], NAMES, Field(min_length=1), in_order(RECORDED)
]
Conditions = Annotated[list[Text], LISTED, Field(min_length=1), AfterValidator(lambda v: sorted(set(v)))]
Positions = Annotated[Text | list[list[float]], BeforeValidator(_positions)]


class RecordingSettings(Settings):
    name: Text = Field(description="What the results call it. The values of a pattern's wildcards are added.")
    evoked: Text = Field(
        description="An `-ave.fif` file, or another that MNE reads. Any path may hold wildcards: `{subject}`."
    )
    condition: Conditions | None = Field(
        None, description="One or several of the file's conditions. Null is all of them."
    )
    noise_cov: Text | None = Field(
        None, description="A `-cov.fif` file with the noise of a single trial. `uncertainty` needs one."
    )
    forward: Text | None = Field(None, description="A `-fwd.fif` file. Without one, the template is used.")
    bem: Text | None = Field(None, description="The subject's BEM, in place of the template's.")
    trans: Text | None = Field(None, description="The head-to-MRI transform of that BEM's subject.")
    subjects_dir: Text | None = Field(
        None, description="FreeSurfer's folder of subjects, for MNI coordinates and regions with `forward`."
    )
    events: Text | None = Field(
        None, description="For raw data: a trigger channel or a file. Null is the recording's own events."
    )
    epoch: tuple[Number, Number] | None = Field(
        None, description="For raw data: a trial's start and end in seconds. Null is `[-0.2, 0.5]`."
    )
    montage: Text | None = Field(None, description="One of MNE's montages, or a file of electrode positions.")
    bads: Annotated[list[Text], NAMES, AfterValidator(lambda v: sorted(set(v)))] = Field(
        [], description="Channels to leave out, besides those that the files mark."
    )
    sensors: Sensors = Field(["all"], description="Any of `meg`, `eeg` and `all`. Each is analysed in turn.")
    baseline: bool = Field(True, description="Whether to remove the mean of the samples before time zero.")
    tmin: Number | None = Field(
        None, description="The start of the window in seconds; null for the first sample."
    )
    tmax: Number | None = Field(None, description="Its end; null for the last sample.")
    loose: Annotated[Number, Field(ge=0, le=1)] | None = Field(
        None, description="0 for fixed orientations, 1 for free ones. Null is the method's own default."
    )
    band: tuple[Number, Number] | None = Field(
        None, description="`recordings` only: the lowest and highest frequency in Hz."
    )
    activity: Annotated[str, one_of("activity", ("evoked", "induced"))] = Field(
        "evoked", description="`recordings` only: `induced` localises the power in `band` of single trials."
    )
    baseline_window: tuple[Number | None, Number | None] | None = Field(
        None, description="For `induced`: the window to compare with, in seconds. Null is up to time zero."
    )
    contrast: Text | None = Field(
        None, description="`recordings` only: a condition to subtract from each of the others."
    )
    methods: Methods = Field(
        ["sbl"],  # type: ignore[list-item]
        description="`recordings` only: as the study's `methods`.",
    )
    true_head_mm: Positions | None = Field(
        None, description="`recordings` only: true sources in head coordinates, `[x, y, z]` each, or a table."
    )
    true_mni_mm: Positions | None = Field(None, description="The same in MNI coordinates.")
    depth: Number = Field(1, ge=0, le=1, description="`uncertainty` only: the exponent of depth weighting.")
    strength: Number = Field(
        1, gt=0, description="`uncertainty` only: the penalty, as a multiple of what noise can reach."
    )

    @model_validator(mode="after")
    def _consistent(self) -> "RecordingSettings":
        faults = {
            "`forward` already fixes the conductor; remove `bem`": self.forward and self.bem,
            "`bem` and `trans` go together": bool(self.bem) != bool(self.trans),
            "`tmin` is after `tmax`": self.tmin is not None
            and self.tmax is not None
            and self.tmin > self.tmax,
            "`band` should be [low, high], from 0 up": self.band and not 0 <= self.band[0] < self.band[1],
            "`induced` needs a `band`": self.activity == "induced" and not self.band,
            "`baseline_window` is for `induced` without a `contrast`": self.baseline_window
            and (self.activity == "evoked" or self.contrast),
            "`contrast` is among `condition`": self.contrast in (self.condition or ()),
            "give one of `true_head_mm` and `true_mni_mm`": self.true_head_mm and self.true_mni_mm,
        }
        if found := [text for text, is_so in faults.items() if is_so]:
            raise ValueError(f"{self.name!r}: {'; '.join(found)}")
        return self


class Recording(NamedTuple):
    settings: RecordingSettings  # with the wildcards filled in
    wildcards: dict[str, str]
    entry: str  # the name as the config has it


def find_recordings(entries: Iterable[RecordingSettings]) -> list[Recording]:
    """Each file that the entries name or match, in the order of the names."""
    found = [recording for entry in entries for recording in _matched(entry)]
    # Some file systems take 'Mine' and 'mine' for one name.
    for name, count in Counter(recording.settings.name.lower() for recording in found).items():
        if count > 1:
            raise ValueError(f"{count} recordings are called {name!r}; give each its own `name`")
    return sorted(found, key=lambda recording: recording.settings.name)


def _matched(entry: RecordingSettings) -> Iterator[Recording]:
    paths = {key: path for key in PATHS if isinstance(path := getattr(entry, key), str)}
    found: list[dict[str, str]] = [{}]
    for key, path in paths.items():
        if set(patterns.wildcards(path)) - {name for values in found for name in values}:
            matches = [patterns.matches(path, values) for values in found]
            if not any(matches):
                raise ValueError(f"{entry.name!r}: no file matches `{key}`, {path!r}, in {Path.cwd()}")
            # A recording that lacks one of its files stays, so that the lack is reported.
            found = [each for values, own in zip(found, matches, strict=True) for each in own or [values]]
    files = {patterns.filled(entry.evoked, values) for values in found}
    for values in found:
        own = {key: patterns.filled(path, values) for key, path in paths.items()}
        if not _is_later_part(own["evoked"], files):
            yield Recording(
                entry.model_copy(update=own | {"name": _name(entry.name, values)}), values, entry.name
            )


def _is_later_part(path: str, files: set[str]) -> bool:
    first = LATER_PART.sub("", path)
    if first == path or first not in files:
        return False
    from dipolebench.recordings.contents import parts_of  # imports MNE

    return Path(path).expanduser() in parts_of(Path(first).expanduser())


def _name(name: str, values: dict[str, str]) -> str:
    """`audio` becomes `audio_subject-01`, and `sub-{subject}` becomes `sub-01`."""
    shown = {wildcard[1] for wildcard in patterns.WILDCARD.finditer(name)}
    name = patterns.WILDCARD.sub(lambda wildcard: values.get(wildcard[1], wildcard[0]), name)
    return "_".join([name, *(f"{key}-{value}" for key, value in values.items() if key not in shown)])
