"""Read users' files with clear errors, and write ours so that no partial file is ever seen."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from dipolebench.errors import InputError

T = TypeVar("T")


def read_with(reader: Callable[[Path], T], path: str | Path, what: str) -> T:
    """Call a library's reader, and name the file in whatever it raises."""
    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f"{path} does not exist")
    try:
        return reader(path)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"cannot read {what} from {path}: {error}") from error


@contextmanager
def written_aside(path: Path) -> Iterator[Path]:
    """Give a name with the same suffix to write to. The file takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{path.name}")
    try:
        yield partial
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
