"""The keys under `robustness` that describe a lab."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from dipolebench.pipeline.config.base import LISTED, Number, Settings, existing
from dipolebench.pipeline.config.head import HeadSection
from dipolebench.simulation.scenarios import SENSOR_NOISE

REGION_RADIUS_MM = 15.0


def _named(heads: Any) -> Any:
    """In a list, each head is its own name."""
    if isinstance(heads, str):
        heads = heads.split(",")
    if isinstance(heads, list):
        if not all(isinstance(head, str) for head in heads):
            raise ValueError("give each head a name, as in `{few: {opm: 32}, squid: ctf275}`")
        pairs = [(Path(head.strip()).name.partition(".")[0], head) for head in dict.fromkeys(heads)]
    elif isinstance(heads, dict):
        pairs = [(str(name), head) for name, head in heads.items()]
    else:
        return heads
    for name, _ in pairs:
        if not re.fullmatch(r"[\w-]{1,40}", name):
            raise ValueError(f"the name {name!r} goes into paths; use up to 40 letters, digits, _ and -")
    if len({name.casefold() for name, _ in pairs}) < len(pairs):
        raise ValueError("two heads have the same name, or names that differ only in case")
    # Numbers sort by their value, so that opm32 comes before opm128.
    return dict(sorted(pairs, key=lambda pair: re.sub(r"\d+", lambda n: n[0].zfill(40), pair[0])))


def _density(value: float) -> float:
    if 0 < value < 1e-5:
        raise ValueError(f"{value:g} seems to be in SI units; give it in the unit that the key names")
    return value


Density = Annotated[Number, Field(gt=0, le=1e6), AfterValidator(_density)]


class SensorNoise(Settings):
    squid_ft: Density = Field(
        SENSOR_NOISE["squid_ft"], description="SQUID magnetometers and axial gradiometers, in fT/√Hz."
    )
    squid_ft_cm: Density = Field(
        SENSOR_NOISE["squid_ft_cm"], description="Planar gradiometers, in fT/cm/√Hz."
    )
    opm_ft: Density = Field(SENSOR_NOISE["opm_ft"], description="OPMs, in fT/√Hz.")
    eeg_uv: Density = Field(SENSOR_NOISE["eeg_uv"], description="Electrodes, in µV/√Hz.")


def _amplitudes(values: list[float]) -> list[float]:
    if min(values) < 1e-3:
        raise ValueError(
            f"{min(values):g} is under 0.001; the unit is nA m, and a usual source has 10 to 100"
        )
    return sorted(set(values))


class Around(Settings):
    mni_mm: tuple[Number, Number, Number]
    radius_mm: Number = Field(REGION_RADIUS_MM, gt=0, le=200)


def _parts(value: Any) -> Any:
    """A name, a point, a mapping or a list of these."""
    is_point = isinstance(value, list) and value and all(re.fullmatch(r"[-+.\de]+", str(x)) for x in value)
    parts = value if isinstance(value, list) and not is_point else [value]
    return [
        part if isinstance(part, str) else {"mni_mm": part} if isinstance(part, list) else part
        for part in parts
    ]


Part = Annotated[
    Annotated[str, Tag("name")] | Annotated[Around, Tag("point")],
    Discriminator(lambda part: "name" if isinstance(part, str) else "point"),
]
Region = Annotated[
    list[Part],
    BeforeValidator(_parts),
    Field(min_length=1),
    AfterValidator(lambda parts: sorted(set(parts), key=str)),
]
Heads = Annotated[dict[str, HeadSection], BeforeValidator(_named), Field(min_length=1, max_length=20)]
Amplitudes = Annotated[
    list[Annotated[Number, Field(le=1e5)]],
    LISTED,
    Field(min_length=1, max_length=100),
    AfterValidator(_amplitudes),
]


class LabKeys(Settings):
    heads: Heads | None = Field(
        None, description="Names, each with a `head`, to compare on the same sources. Null is the study's."
    )
    true_head: HeadSection | None = Field(
        None,
        description="The head that makes the data, such as a subject's `-fwd.fif`. Null is the head itself.",
    )
    amplitude_nam: Amplitudes | None = Field(
        None, description="Peak amplitudes of the sources in nA m, in place of `snr_db`."
    )
    sensor_noise: SensorNoise | None = Field(
        None,
        description="With `amplitude_nam`, white noise in one √Hz. Null is none beside `noise`, and else "
        f"`{{{', '.join(f'{key}: {value:g}' for key, value in SENSOR_NOISE.items())}}}`.",
    )
    noise: (
        Annotated[str, Field(min_length=1), AfterValidator(lambda path: existing(path, or_folder=True))]
        | None
    ) = Field(
        None, description="A recording in any format that MNE reads, or a `-cov.fif`, as the background."
    )
    region: Region | None = Field(
        None,
        description="Where sources lie: names (`left precentral`), or `{mni_mm: [x, y, z], radius_mm: 15}`.",
    )
    subjects_dir: str | None = Field(
        None, description="FreeSurfer's folder, for a `region` of a subject's own cortex."
    )

    @model_validator(mode="after")
    def _one_axis(self) -> "LabKeys":
        if self.amplitude_nam and getattr(self, "snr_db", None):
            raise ValueError("`amplitude_nam` takes the place of `snr_db`; give only one of them")
        if self.sensor_noise and not self.amplitude_nam:
            raise ValueError("`sensor_noise` needs `amplitude_nam`, since an SNR sets the noise by itself")
        return self
