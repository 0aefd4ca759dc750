"""The commented `config.yaml` and the table of settings in the docs, both written from the model."""

import json
import textwrap
from collections.abc import Iterator
from typing import Any, get_args

import yaml
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from dipolebench.pipeline.config.model import Config

HEADER = "# Every value here is the default. Remove what you do not change, if you like.\n"
HEAD_EXAMPLES = """\
#   head: neuromag306
#   head: [ctf275, biosemi64]
#   head: subject-fwd.fif
#   head: {eeg: electrodes.tsv, bem: subject-bem.fif, trans: subject-trans.fif}
"""
RECORDINGS_EXAMPLE = """\
# recordings:
#   - name: sub-{subject}
#     evoked: derivatives/sub-{subject}/meg/sub-{subject}_task-audio_ave.fif
#     noise_cov: derivatives/sub-{subject}/meg/sub-{subject}_proc-clean_cov.fif
#     tmin: 0.07
#     tmax: 0.13
"""


def commented_yaml() -> str:
    """Plain settings stand as keys. The sections of other targets are commented out."""
    parts = [HEADER]
    for name, field in Config.model_fields.items():
        parts.append("\n" + _comment(field.description or "", "# ") + HEAD_EXAMPLES * (name == "head"))
        section = _section(field)
        if section is None or name in ("head", "methods"):
            parts.append(f"{name}: {_default(field)}\n")
            continue
        if name == "recordings":
            parts.append(RECORDINGS_EXAMPLE)
            continue
        parts.append(f"# {name}:\n")
        for key, inner in section.model_fields.items():
            parts.append(_comment(inner.description or "", "#   # ") + f"#   {key}: {_default(inner)}\n")
    return "".join(parts)


def markdown_tables() -> str:
    return "\n".join(_tables("Top level", Config, ""))


def _tables(title: str, model: type[BaseModel], prefix: str) -> Iterator[str]:
    rows = [f"### {title}", "", "| Key | Default | Limits | Meaning |", "|---|---|---|---|"]
    for name, field in model.model_fields.items():
        default = "required" if field.is_required() else f"`{_default(field)}`"
        rows.append(f"| `{name}` | {default} | {_limits(field)} | {field.description} |")
    yield "\n".join(rows) + "\n"
    for name, field in model.model_fields.items():
        if prefix and name == "recordings":
            yield f"### `{prefix}{name}`\n\nAs [`recordings`](#recordings).\n"
        elif (section := _section(field)) and prefix + name != "recordings.methods":
            yield from _tables(f"`{prefix}{name}`", section, f"{prefix}{name}.")


def _section(field: FieldInfo) -> type[BaseModel] | None:
    pending: list[Any] = [field.annotation]
    while pending:
        kind = pending.pop()
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            return kind
        pending.extend(get_args(kind))
    return None


def _default(field: FieldInfo) -> str:
    value = field.get_default(call_default_factory=True)
    value = {} if isinstance(value, BaseModel) else json.loads(json.dumps(to_jsonable_python(value)))
    return yaml.safe_dump([value], default_flow_style=True, width=1000, sort_keys=False).strip()[1:-1]


def _limits(field: FieldInfo) -> str:
    signs = {"ge": "≥", "gt": ">", "le": "≤"}
    found = [(sign, getattr(item, bound, None)) for item in field.metadata for bound, sign in signs.items()]
    return ", ".join(f"{sign} {value:,}" for sign, value in found if value is not None)


def _comment(text: str, indent: str) -> str:
    return textwrap.fill(text, 110, initial_indent=indent, subsequent_indent=indent) + "\n"
