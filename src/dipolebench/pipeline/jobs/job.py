"""What a job is told by its rule."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dipolebench.store import save


@dataclass(frozen=True)
class Job:
    inputs: dict[str, list[Path]]  # by their names in the rule
    outputs: dict[Path, str]  # each with its key
    params: dict[str, Any] = field(default_factory=dict)
    wildcards: dict[str, str] = field(default_factory=dict)
    current: frozenset[Path] = frozenset()  # the outputs that need not be made again
    check_code: Callable[[], None] = lambda: None

    def input(self, name: str) -> Path:
        """The first, usually the only, file of that name."""
        return self.inputs[name][0]

    @property
    def output(self) -> Path:
        return next(iter(self.outputs))

    @property
    def key(self) -> str:
        return self.outputs[self.output]

    @property
    def pending(self) -> list[Path]:
        return [path for path in self.outputs if path not in self.current]

    def save(self, arrays: Iterable[tuple[str, Any]], path: Path | None = None) -> None:
        """Write an intermediate file, by default the only output."""

        def checked() -> Iterator[tuple[str, Any]]:
            yield from arrays
            self.check_code()

        save(path or self.output, checked(), self.outputs[path or self.output])
