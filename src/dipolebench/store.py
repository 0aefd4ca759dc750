"""Intermediate files: `.npz` archives that hold their own key, used an array at a time."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.files import written_aside


def save(path: Path, arrays: Iterable[tuple[str, Any]], key: str = "") -> None:
    with written_aside(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.comment = key.encode()
        for name, array in arrays:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


class Stored:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile:
            raise self._damaged() from None

    def __getitem__(self, name: str) -> Array:
        try:
            with self.archive.open(f"{name}.npy") as member:
                return np.lib.format.read_array(member)
        except (zipfile.BadZipFile, KeyError, ValueError, EOFError):
            raise self._damaged() from None

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self.archive.NameToInfo

    def _damaged(self) -> InputError:
        return InputError(f"{self.path} is damaged; delete it and run again")
