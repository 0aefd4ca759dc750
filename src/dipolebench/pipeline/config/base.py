"""Field types and the base class that all sections of the config share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from dipolebench.errors import unknown


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, validate_default=True, allow_inf_nan=False, str_strip_whitespace=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        if isinstance(values, dict) and (wrong := [key for key in values if key not in cls.model_fields]):
            raise ValueError("; ".join(unknown("key", key, cls.model_fields) for key in wrong))
        return values


def _as_list(value: Any) -> Any:
    """One value stands for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


def _as_names(value: Any) -> Any:
    """`--config methods=mnm,ebb` arrives as one string."""
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else _as_list(value)


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number, not yes or no")
    return value


def _as_text(value: Any) -> Any:
    """YAML reads a name such as `1` as a number."""
    return str(value) if type(value) is int else value


def existing(path: str, *, or_folder: bool = False) -> str:
    if not (Path.exists if or_folder else Path.is_file)(Path(path).expanduser()):
        raise ValueError(f"the file {path!r} does not exist")
    return path


def one_of(kind: str, valid: Iterable[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in valid:
            raise ValueError(unknown(kind, name, valid))
        return name

    return AfterValidator(check)


def in_order(order: Iterable[str]) -> AfterValidator:
    """Drop repeats and sort, so that the order of a list never matters."""
    return AfterValidator(lambda names: [name for name in order if name in names])


LISTED = BeforeValidator(_as_list)
NAMES = BeforeValidator(_as_names)
Whole = Annotated[int, BeforeValidator(_not_boolean)]
Number = Annotated[float, BeforeValidator(_not_boolean), AfterValidator(lambda x: x + 0.0)]  # no -0.0
File = Annotated[str, AfterValidator(existing)]
Text = Annotated[str, Field(min_length=1), BeforeValidator(_as_text)]
Snrs = Annotated[
    list[Annotated[Number, Field(ge=-100, le=100)]],
    LISTED,
    Field(min_length=1, max_length=100),
    AfterValidator(lambda values: sorted(set(values))),
]
