"""The files that `invert` and `modes` read, and the folder that they write to."""

import re
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import mne

from dipolebench.errors import InputError
from dipolebench.files import filled_aside
from dipolebench.recordings.inputs import SAVED_FORWARD, Inputs, RecordingFiles, load_inputs


def recording_files(arguments: Namespace) -> RecordingFiles:
    named = given(arguments, *(field.name for field in fields(RecordingFiles) if field.name != "baseline"))
    bads = [name.strip() for word in arguments.bads or () for name in word.split(",") if name.strip()]
    named.update(baseline=not arguments.keep_baseline, bads=bads)
    return RecordingFiles(**named)


def output_folder(arguments: Namespace, labels: Iterable[str | None]) -> Path:
    """By default it is named after the recording and `labels`."""
    stem = re.sub(r"([-_](ave|epo|raw))?\.\w+(\.gz)?$", "", arguments.recording.name)
    parts = [stem, arguments.condition, arguments.channels, *labels]
    return arguments.output or Path(re.sub(r"[^\w-]+", "_", "-".join(filter(None, parts))).lstrip("-"))


@contextmanager
def working(arguments: Namespace, folder: Path, written: Iterable[str]) -> Iterator[tuple[Inputs, Path]]:
    """The inputs, and a folder whose files replace those of the patterns `written` if all goes well.

    The template's forward model is one of them. It is taken from `folder`, or one beside it, if one fits.
    """
    taken = [path for pattern in written for path in folder.glob(pattern)]
    if taken and not arguments.overwrite:
        raise InputError(f"{taken[0]} exists already; pass --overwrite, or choose another --output")
    if folder.is_file():
        raise InputError(f"{folder} is a file; give a folder as --output")
    pattern, files = SAVED_FORWARD.format(key="?" * 12), recording_files(arguments)
    others = [folder, *{path.parent for path in folder.absolute().parent.glob(f"*/{pattern}")}]
    replaced = [*written, *([] if files.forward else [pattern])]
    with filled_aside(folder, replaced) as aside, mne.use_log_level("error"):
        yield load_inputs(files, aside, others=others), aside


def given(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Those arguments that the user gave, so that defaults stand only in the library."""
    return {name: getattr(arguments, name) for name in names if getattr(arguments, name) is not None}
