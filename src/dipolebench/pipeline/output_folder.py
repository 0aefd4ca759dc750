"""Keep an output folder to one run at a time, lose no cube in it, and leave nothing outdated there."""

import contextlib
import fcntl
import os
import re
import shutil
import sys
import time
from collections.abc import Collection
from functools import cache
from pathlib import Path

from dipolebench.digests import file_digest
from dipolebench.errors import InputError
from dipolebench.files import written_aside
from dipolebench.pipeline.bundles import remove_bundle
from dipolebench.pipeline.keys import Keys

REPLACED = "replaced"


class OutputFolder:
    def __init__(self, keys: Keys, work: Path) -> None:
        self.keys, self.receipts, self.path, self.work = keys, keys.receipts, keys.receipts.output, work

    def outdated(self) -> set[Path]:
        """The files that a job made, but from other settings, inputs or code than today's."""
        files = {*self.work.rglob("[!.]*.npz"), *self.receipts.results()}
        for pattern in (Path(pattern) for rule in self.keys.rules for pattern in rule.output):
            if pattern.is_relative_to(self.path) and not self._stage(pattern):
                found = self.path.glob(re.sub(r"\{[^/]*\}", "*", str(pattern.relative_to(self.path))))
                files.update(filter(self.keys.is_tracked, found))
        return {path for path in files if path.is_file() and not self.keys.is_current(path)}

    def lock(self) -> None:
        """Hold the folder until this process ends. Snakemake's own lock covers one working folder only."""
        try:
            self.receipts.folder.mkdir(parents=True, exist_ok=True)
            self._lock = (self.receipts.folder / "lock").open("w")
        except OSError as error:
            raise InputError(f"output: cannot write to {self.path}: {error.strerror}") from None
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another run is writing to {self.path.resolve()}; wait for it, or choose another `output`"
            ) from None
        except OSError:  # some cluster file systems have no locks
            pass

    def prepare(self, planned: Collection[Path], forced: Collection[Path]) -> None:
        """Before a run that will write `planned`, of which the user has `forced` some."""
        self._before = {path: self.receipts.key_of(path) for path in planned}
        self._outdated = self.outdated()
        for path in planned:
            if path.suffix == ".nc" and path.is_file() and not self.keys.is_current(path):
                self._keep(path)

        @cache
        def is_redone(path: Path) -> bool:
            recipe = self.keys.recipe(path)
            return path in forced or (recipe is not None and any(map(is_redone, recipe.inputs)))

        # Jobs leave a current file as it is.
        for path in filter(is_redone, planned):
            self.receipts.revoke(path)

    def tidy(self) -> None:
        """After the run, however it ended."""
        made = {path for path, key in self._before.items() if self.receipts.key_of(path) not in (key, None)}
        left = {path for path in self._outdated if path.is_file() and not self.keys.is_current(path)}
        # Until a result is replaced, the earlier ones still belong together.
        if any(path.suffix != ".npz" for path in made):
            removed = sorted(path for path in left if path.suffix != ".npz")
            for path in removed:
                if path.suffix == ".nc" or not self.receipts.key_of(path):
                    self._keep(path)
                path.unlink()
                self.receipts.revoke(path)
                remove_bundle(path)
            if removed:
                print(
                    f"Removed {len(removed)} outdated results; ask for their target again.", file=sys.stderr
                )
        # A method that is left out for a while keeps its scores, until something else in its target changes.
        renewed = {self._stage(path) for path in made & self._outdated}
        for path in left:
            stage, key = self._stage(path), self.receipts.key_of(path)
            if (
                stage and key and (stage in renewed or key in path.name)
            ):  # no rule reads a file named by its key
                path.unlink()
                with contextlib.suppress(OSError):
                    os.removedirs(path.parent)

    def _stage(self, path: Path) -> str | None:
        return path.relative_to(self.work).parts[0] if path.is_relative_to(self.work) else None

    def _keep(self, path: Path) -> None:
        """Copy a file to `replaced/`, named by its time and checksum."""
        checksum = file_digest(path)[:8]
        if not any((self.path / REPLACED).glob(f"*-{checksum}{path.suffix}")):
            made = time.strftime("%Y%m%d-%H%M%S", time.localtime(path.stat().st_mtime))
            kept = self.path / REPLACED / f"{path.stem}-{made}-{checksum}{path.suffix}"
            with written_aside(kept) as partial:
                shutil.copy2(path, partial)
            print(f"The earlier {path.name} is kept as {kept}", file=sys.stderr)
