"""Intermediate files: `NAME.KEY.npz` archives that hold their own key, used an array at a time."""

import glob
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.files import written_aside


def save(path: Path, arrays: Iterable[tuple[str, Any]]) -> None:
    """Write named arrays, and remove the files that this one supersedes."""
    stem, key, _ = path.name.rsplit(".", 2)
    with written_aside(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.comment = key.encode()
        for name, array in arrays:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)
    for other in path.parent.glob(f"{glob.escape(stem)}.{'[0-9a-f]' * len(key)}.npz"):
        if other != path:
            other.unlink(missing_ok=True)


class Stored:
    """An archive that is whole and is the one that its name says."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile:
            raise self._refusal("is truncated or damaged") from None
        if self.archive.comment != path.name.rsplit(".", 2)[1].encode():
            raise self._refusal("belongs to another condition or run")

    def __getitem__(self, name: str) -> Array:
        try:
            with self.archive.open(f"{name}.npy") as member:
                return np.lib.format.read_array(member)
        except (zipfile.BadZipFile, KeyError, ValueError, EOFError):
            raise self._refusal("is damaged") from None

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self.archive.NameToInfo

    def _refusal(self, fault: str) -> InputError:
        return InputError(f"{self.path} {fault}; delete it and run again")
