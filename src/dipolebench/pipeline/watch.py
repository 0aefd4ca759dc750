"""Files whose content is part of a key, and a job's check that they are still what the key says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dipolebench import digests
from dipolebench.errors import InputError

# Some file systems keep times to two seconds.
CLOCK_SLACK_NS = 2 * 10**9


@dataclass(frozen=True)
class Watched:
    """A rule's param that names code or a user's files. What they import counts too, and comments do not.

    `each` has the files that matter to one output only, by that output's name up to any '-' or '.'.
    """

    shared: Sequence[Path] = ()
    each: Mapping[str, Path] = field(default_factory=dict)

    def files(self, output: str | None = None) -> list[Path]:
        return [*self.shared, *(file for name, file in self.each.items() if output in (None, name))]


def source_of_job(function: str) -> Path:
    """The file that holds a job, named as `module.function`."""
    return digests.PACKAGE / "pipeline" / "jobs" / f"{function.partition('.')[0]}.py"


class Guard:
    """Refuses to go on with `files` whose digest is not the one read at `read_at_ns`, or that change later.

    Parsing them in every job would be slow, so that waits until a file's time gives cause. Those times are
    of the package and of `outside`, the files that are no part of it.
    """

    def __init__(self, files: Sequence[str], digest: str, outside: Sequence[str], read_at_ns: int) -> None:
        self.files = list(map(Path, files))
        self.times = {p: _changed_ns(p) for p in (*digests.PACKAGE.rglob("*.py"), *map(Path, outside))}
        recent = [path for path, time in self.times.items() if time > read_at_ns - CLOCK_SLACK_NS]
        if recent and digests.content_digest(self.files) != digest:
            self._refuse(recent)

    def check(self) -> None:
        self._refuse([path for path, time in self.times.items() if _changed_ns(path) != time], certain=False)

    def _refuse(self, changed: Sequence[Path], *, certain: bool = True) -> None:
        used = [path for path in changed if any(path in digests.with_imports(file) for file in self.files)]
        if used or certain:
            names = ", ".join(map(str, used or changed))
            raise InputError(f"{names} changed while the workflow was running; run it again")


def _changed_ns(path: Path) -> int:
    return path.stat().st_ctime_ns if path.exists() else 2**63
