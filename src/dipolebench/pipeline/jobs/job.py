"""What a job is told."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Job:
    key: str  # stands for the settings, inputs and code
    settings: dict[str, Any]
    inputs: dict[str, list[Path]]  # by role: the outputs of the steps that it needs, in order
    outputs: list[Path]

    def input(self, role: str) -> Path:
        """The first, usually the only, file of a role."""
        return self.inputs[role][0]

    @property
    def output(self) -> Path:
        return self.outputs[0]
