"""The conditions of a recording and the files that belong to it, found without loading its data."""

import contextlib
import glob
import re
import warnings
from pathlib import Path

import mne
from mne._fiff.open import _get_next_fname, fiff_open
from mne._fiff.tag import find_tag
from mne._fiff.tree import dir_tree_find
from mne.io.constants import FIFF

from dipolebench.recordings.events import events_of
from dipolebench.recordings.read import read_file

FIF = (".fif", ".fif.gz")
ANATOMY = ("mri/transforms/talairach.xfm", "mri/aparc+aseg.mgz")


def conditions_of(path: Path, events: str | None) -> list[str]:
    """As `read_recording` knows them. A file that cannot be read has none, and reading it says why."""
    with contextlib.suppress(Exception), mne.use_log_level("error"), warnings.catch_warnings(action="ignore"):
        is_epochs = path.name.endswith(tuple(f"epo{suffix}" for suffix in FIF))
        found = mne.read_epochs(path, preload=False) if is_epochs else read_file(path)
        if isinstance(found, list):
            return list(dict.fromkeys(average.comment for average in found))
        if isinstance(found, mne.BaseEpochs):
            return [name for name, code in found.event_id.items() if code in found.events[:, 2]]
        return list(events_of(found, events))
    return []


def parts_of(path: Path) -> list[Path]:
    """The files that MNE reads for `path`: a folder's, the later parts of a FIF file, or a header's data."""
    if path.is_dir():
        return sorted(path.rglob("[!.]*"))
    parts = [path]
    with contextlib.suppress(Exception):  # a damaged file has the parts that were found so far
        if path.name.lower().endswith(FIF):
            while (following := _next_part(parts[-1])) not in (None, *parts):
                parts.append(following)
            return parts
        stem = glob.escape(path.stem)
        parts += path.parent.glob(f"{stem}.*")
        if path.suffix == ".bin":  # FIL's OPM system
            parts += path.parent.glob(f"{stem.removesuffix('_meg')}_*.[jt]s[ov]*")
        elif path.suffix == ".tsv":  # BIDS's electrodes
            parts += path.parent.glob(f"{stem.removesuffix('_electrodes')}_coordsystem.json")
        elif path.suffix == ".vhdr":
            named = re.findall(r"(?m)^(?:Data|Marker)File=(.+)", path.read_text("utf-8", "replace"))
            parts += [path.parent / name.strip() for name in named]
        elif path.suffix == ".set" and not path.with_suffix(".fdt").exists():  # one of the two was renamed
            parts += [file for file in path.parent.glob("*.fdt") if not file.with_suffix(".set").exists()]
    return sorted(set(parts))


def anatomy_of(forward: Path, subjects_dir: Path) -> list[Path]:
    """FreeSurfer's files that give the subject of a forward model its MNI coordinates and regions."""
    with contextlib.suppress(Exception):
        file, tree, _ = fiff_open(forward, verbose="error")
        with file:
            space = dir_tree_find(tree, FIFF.FIFFB_MNE_SOURCE_SPACE)[0]
            return [subjects_dir / find_tag(file, space, FIFF.FIFF_SUBJ_HIS_ID).data / n for n in ANATOMY]
    return []


def _next_part(path: Path) -> Path:
    file, tree, _ = fiff_open(path, verbose="error")
    with file:
        return _get_next_fname(file, path, tree)
