"""Turn what the user typed into a config, or into one message."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from dipolebench.errors import InputError
from dipolebench.files import read_with
from dipolebench.head.settings import MEG_SYSTEMS, SPACINGS
from dipolebench.pipeline.config.model import Config

MAX_CHANNELS = 2000
MAX_VERTICES = 100_000
MAX_GAIN_VALUES = 50_000_000  # channels x vertices
MAX_TRIAL_VALUES = 2_000_000_000  # channels x samples x trials


def has_settings(path: Path) -> bool:
    """Whether the YAML file is there and holds more than comments. Names the line of a syntax error."""
    return (
        path.is_file() and read_with(lambda file: yaml.safe_load(file.read_bytes()), path, "YAML") is not None
    )


def load_config(values: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(dict(values))
    except ValidationError as error:
        raise InputError(_message([_describe(problem) for problem in error.errors()])) from None


def head_size(config: Config) -> tuple[int, int]:
    """Channels and vertices. Refuses a head past the limits, and more modes than there can be."""
    settings = config.head.settings()
    if settings.meg and not settings.eeg and not settings.bem:
        channels, vertices = MEG_SYSTEMS[settings.meg][1], SPACINGS[settings.spacing]
    else:
        from dipolebench.head import build  # imports MNE

        channels, vertices = build.head_size(settings)
    limits = [
        ("head", channels, "channels", MAX_CHANNELS, "the limit"),
        ("head", vertices, "vertices", MAX_VERTICES, "the limit"),
        ("head", channels * vertices, "channels x vertices", MAX_GAIN_VALUES, "the limit"),
        (
            "trials",
            channels * config.samples * config.trials,
            "channels x samples x trials",
            MAX_TRIAL_VALUES,
            "the limit",
        ),
        ("spatial_modes", config.spatial_modes or 0, "modes", channels, "the number of channels"),
        ("temporal_modes", config.temporal_modes, "modes", config.samples, "the number of samples"),
    ]
    problems = [
        f"{key}: {value:,} {what} is more than {bound}, {limit:,}"
        for key, value, what, limit, bound in limits
        if value > limit
    ]
    if problems:
        raise InputError(_message(problems))
    return channels, vertices


def _describe(problem: Mapping[str, Any]) -> str:
    key = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "value_error":
        text = str(problem["ctx"]["error"])
    elif problem["type"] == "model_type":
        text = f"should have keys and values under it, not {problem['input']!r}".replace(
            "not None", "but is empty"
        )
    else:
        text = problem["msg"].removeprefix("Input ").replace(" after validation", "")
        if not isinstance(problem["input"], dict | list):
            text += " (it is empty)" if problem["input"] is None else f" (it is {problem['input']!r})"
    return f"{key}: {text}" if key else text


def _message(problems: list[str]) -> str:
    return "invalid config: " + (problems[0] if len(problems) == 1 else "".join(f"\n  {p}" for p in problems))
