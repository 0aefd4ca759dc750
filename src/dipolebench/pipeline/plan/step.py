"""A job of the workflow, named by everything that its numbers depend on."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from dipolebench.digests import PACKAGE, code_digest, file_digest


@dataclass(frozen=True)
class Rule:
    """A kind of job. `jobs/NAME.py` does its work.

    Outputs are patterns below the output folder. Intermediate files have `{key}` in their names, so one
    made from other settings, inputs or code is never found. Files for users have fixed names, and a
    receipt records their key.
    """

    name: str
    outputs: tuple[str, ...]
    group: str | None = None  # on a cluster, connected jobs of a group are one submission
    local: bool = False  # never sent to a cluster

    @property
    def publishes(self) -> bool:
        return "{key}" not in self.outputs[0]


@dataclass(frozen=True, eq=False)
class Step:
    rule: Rule
    wildcards: Mapping[str, str] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)  # only those that the job reads
    needs: Mapping[str, Sequence["Step"]] = field(default_factory=dict)
    code: Sequence[Path] = ()  # source files that the job loads by name
    files: Sequence[Path] = ()  # the user's input files
    memory_mb: float = 400
    seconds: float = 30

    @cached_property
    def key(self) -> str:
        made_from = [
            self.rule.name,
            self.wildcards,
            self.settings,
            {role: [step.key for step in steps] for role, steps in self.needs.items()},
            [
                code_digest(path)
                for path in (PACKAGE / "pipeline" / "jobs" / f"{self.rule.name}.py", *self.code)
            ],
            [file_digest(path) for path in self.files],
        ]
        return hashlib.sha256(json.dumps(made_from, sort_keys=True).encode()).hexdigest()[:16]

    @cached_property
    def outputs(self) -> list[str]:
        return [pattern.format(key=self.key, **self.wildcards) for pattern in self.rule.outputs]

    @property
    def name(self) -> str:
        return ".".join([self.rule.name, *self.wildcards.values()])


def ancestry(steps: Sequence[Step], seen: set[Step] | None = None) -> Iterator[Step]:
    """`steps` and all that they need, each once."""
    seen = set() if seen is None else seen
    for step in steps:
        if step not in seen:
            seen.add(step)
            yield step
            for needed in step.needs.values():
                yield from ancestry(needed, seen)
