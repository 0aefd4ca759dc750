"""The `head` section."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from dipolebench.errors import unknown
from dipolebench.head.settings import MEG_SYSTEMS, OPM_OFFSET_MM, SPACINGS, HeadSettings, montage_name
from dipolebench.pipeline.config.base import File, Number, Settings, Whole, one_of


def _montages() -> list[str]:
    import mne  # a head without EEG does not pay for this

    return mne.channels.get_builtin_montages()


def _electrodes(name: str) -> str:
    if Path(name).expanduser().is_file():
        return name
    if montage_name(name) in _montages():
        return montage_name(name)
    if Path(name).suffix[1:].isalpha():
        raise ValueError(f"the file {name!r} does not exist")
    raise ValueError(unknown("montage", name, _montages()))


class HeadSection(Settings):
    meg: Annotated[str, one_of("MEG system", MEG_SYSTEMS)] | None = Field(
        None, description="`ctf275`, `ctf151` or `neuromag306`."
    )
    opm: Annotated[Whole, Field(ge=8, le=1000)] | None = Field(
        None, description="So many OPMs, spread evenly over the scalp, each measuring along its normal."
    )
    opm_offset_mm: Number = Field(
        OPM_OFFSET_MM, ge=1, le=60, description="From the scalp to the centre of an OPM's cell."
    )
    eeg: Annotated[str, AfterValidator(_electrodes)] | None = Field(
        None, description="One of MNE's standard montages, or a file of electrode positions."
    )
    recording: File | None = Field(
        None, description="A FIF recording whose sensors and head position to use."
    )
    forward: File | None = Field(
        None, description="A `-fwd.fif` with its own sensors, anatomy and conductor."
    )
    bem: File | None = Field(None, description="A BEM file to use in place of the sphere. Needs `trans`.")
    trans: File | None = Field(None, description="The head-to-MRI transform of that BEM's subject.")
    spacing: Annotated[str, one_of("spacing", SPACINGS)] = Field(
        "oct6",
        description="The template's grid: " + ", ".join(f"`{k}` ({n})" for k, n in SPACINGS.items()) + ".",
    )

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, value: Any) -> Any:
        """`head: ctf275`, `head: biosemi64`, `head: my-fwd.fif`, or a list such as `[ctf275, biosemi64]`."""
        if not isinstance(value, str | list):
            return value
        names = [str(name).strip() for name in ([value] if isinstance(value, str) else value)]
        keys = [_key_for(name) for name in names]
        if len(set(keys)) < len(keys):
            raise ValueError(f"{names} names two of a kind; give one MEG system and one set of electrodes")
        return dict(zip(keys, names, strict=True))

    @model_validator(mode="after")
    def _one_source(self) -> "HeadSection":
        if sum(map(bool, (self.meg or self.opm or self.eeg, self.recording, self.forward))) > 1:
            raise ValueError("give only one of `forward`, `recording`, and `meg` or `opm` with `eeg`")
        if self.opm and (self.meg or self.bem):
            raise ValueError("`opm` sensors sit on the template's scalp; remove `meg` and `bem`")
        if not self.opm and self.opm_offset_mm != OPM_OFFSET_MM:
            raise ValueError("`opm_offset_mm` needs `opm`, the number of sensors")
        if self.forward and (self.bem or self.spacing != "oct6"):
            raise ValueError("`forward` already fixes the conductor and the grid; remove `bem` and `spacing`")
        if bool(self.bem) != bool(self.trans):
            raise ValueError("`bem` and `trans` go together")
        return self

    def settings(self) -> HeadSettings:
        named = self.opm or self.eeg or self.recording or self.forward
        return HeadSettings(**self.model_dump(exclude={"meg"}), meg=self.meg or (None if named else "ctf275"))


def _key_for(name: str) -> str:
    if name in MEG_SYSTEMS:
        return "meg"
    if name.lower().endswith((".fif", ".fif.gz")):
        return "forward" if "fwd" in Path(name).name.lower() else "recording"
    if Path(name).suffix or montage_name(name) in _montages():
        return "eeg"
    raise ValueError(unknown("head", name, [*MEG_SYSTEMS, *_montages()]))
