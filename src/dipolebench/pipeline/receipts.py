"""Proof of what a file was made from, which outlives Snakemake's own records and the file's time stamp."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from dipolebench.digests import file_digest
from dipolebench.files import written_aside

# The end of a zip file: the length of its comment, and the comment.
ARCHIVE_END = re.compile(rb"\x10\x00([0-9a-f]{16})")


@dataclass(frozen=True)
class Receipts:
    """An intermediate `.npz` holds its own key. A result has a receipt with its key and its checksum."""

    output: Path

    @property
    def folder(self) -> Path:
        return self.output / ".receipts"

    def key_of(self, path: Path) -> str | None:
        """None for a file that is missing, or is not as a job left it."""
        if not path.is_file():
            return None
        if path.suffix == ".npz":
            with path.open("rb") as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - 18))
                end = ARCHIVE_END.fullmatch(file.read())
            return end[1].decode() if end else None
        try:
            receipt = json.loads(self._path(path).read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return receipt["key"] if receipt["sha256"] == file_digest(path) else None

    def write(self, path: Path, key: str) -> None:
        with written_aside(self._path(path)) as partial:
            partial.write_text(json.dumps({"key": key, "sha256": file_digest(path)}))

    def revoke(self, path: Path) -> None:
        (path if path.suffix == ".npz" else self._path(path)).unlink(missing_ok=True)

    def results(self) -> list[Path]:
        """The files that have a receipt."""
        return [
            self.output / path.relative_to(self.folder).with_suffix("")
            for path in self.folder.rglob("[!.]*.receipt")
        ]

    def _path(self, path: Path) -> Path:
        return self.folder / f"{path.relative_to(self.output)}.receipt"
