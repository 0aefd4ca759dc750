"""Read users' files with clear errors, and write ours so that no partial file is ever seen."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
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


def coordinate_lines(path: Path) -> list[str]:
    """Those of a table, from the header that names x, y and z: a title or a "sep=" line may stand above."""
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    headers = (i for i, line in enumerate(lines) if set("xyz") <= set(re.findall("[a-z]+", line.lower())))
    return lines[next(headers, 0) :]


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


@contextmanager
def filled_aside(folder: Path, replaced: Iterable[str] = ()) -> Iterator[Path]:
    """Give an empty folder to write into. Once all is written, its files move into `folder`.

    Files there that match a pattern of `replaced` then go, so that none is left of an earlier result.
    """
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=nearest) as aside:
        yield Path(aside)
        folder.mkdir(parents=True, exist_ok=True)
        for earlier in {path for pattern in replaced for path in folder.glob(pattern)}:
            earlier.unlink()
        for file in Path(aside).iterdir():
            os.replace(file, folder / file.name)
