"""Files that a job writes beside its output without a rule naming them. They come and go with that output."""

import contextlib
import json
import os
from pathlib import Path

from dipolebench.files import written_aside


def replace_bundle(output: Path, source: Path) -> None:
    """Move the files of the folder `source` beside `output`, in place of those that were put there before."""
    remove_bundle(output)
    names = [str(path.relative_to(source)) for path in source.rglob("*") if path.is_file()]
    with written_aside(_list_of(output)) as partial:
        partial.write_text(json.dumps(sorted(names)))
    for name in names:
        (output.parent / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(source / name, output.parent / name)


def remove_bundle(output: Path) -> None:
    """With the folders that this empties. Files that the user has added stay."""
    if (listed := _list_of(output)).is_file():
        for path in [*(output.parent / name for name in json.loads(listed.read_bytes())), listed]:
            path.unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                os.removedirs(path.parent)


def _list_of(output: Path) -> Path:
    return output.with_name(f".{output.name}.files")
