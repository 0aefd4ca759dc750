"""The files that `invert` and `modes` read, and the folder that they write to."""

import re
from argparse import Namespace
from pathlib import Path
from typing import Any

from dipolebench.errors import InputError
from dipolebench.recordings.inputs import RecordingFiles


def recording_files(arguments: Namespace) -> RecordingFiles:
    names = ("recording", "condition", "forward", "bem", "trans", "channels")
    return RecordingFiles(
        noise_cov=arguments.cov, baseline=not arguments.keep_baseline, **given(arguments, *names)
    )


def output_folder(arguments: Namespace, label: str, names: tuple[str, ...]) -> Path:
    """The folder for files that start with `names`; by default named after the recording and `label`."""
    stem = re.sub(r"([-_](ave|epo))?\.fif(\.gz)?$", "", arguments.recording.name)
    parts = [stem, arguments.condition, arguments.channels, label]
    folder = arguments.output or Path(re.sub(r"[^\w-]+", "_", "-".join(filter(None, parts))).lstrip("-"))
    taken = [path for name in names for path in folder.glob(f"{name}*")]
    if taken and not arguments.overwrite:
        raise InputError(f"{taken[0]} exists already; pass --overwrite, or choose another --output")
    return folder


def given(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Those arguments that the user gave, so that defaults stand only in the library."""
    return {name: getattr(arguments, name) for name in names if getattr(arguments, name) is not None}
