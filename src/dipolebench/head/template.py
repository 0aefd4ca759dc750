"""The fsaverage anatomy that ships inside nilearn and MNE, so that nothing is downloaded."""

import importlib.util
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import mne
import nibabel
import numpy as np

from dipolebench.arrays import Array

SUBJECT = "fsaverage"
FOLDER = Path(mne.__file__).parent / "data" / SUBJECT
HEMISPHERES = {"lh": "left", "rh": "right"}
VERTICES = 10242  # in a hemisphere of fsaverage5


@cache
def surface(kind: str, hemisphere: str) -> tuple[Array, Array]:
    """Positions in mm and triangles of fsaverage5's "white", "sphere" or "infl" surface."""
    spec = importlib.util.find_spec("nilearn")  # importing it would take a second
    assert spec
    assert spec.origin
    folder = Path(spec.origin).parent / "datasets" / "data" / "fsaverage5"
    gifti = nibabel.GiftiImage.from_filename(folder / f"{kind}_{HEMISPHERES[hemisphere]}.gii.gz")
    return gifti.darrays[0].data.astype(float), gifti.darrays[1].data


@contextmanager
def subjects_dir() -> Iterator[Path]:
    """A temporary FreeSurfer folder with the template, for the MNE functions that read one."""
    with tempfile.TemporaryDirectory() as folder:
        subject = Path(folder) / SUBJECT
        (subject / "surf").mkdir(parents=True)
        (subject / "bem").mkdir()
        for file in FOLDER.glob("*.fif"):
            shutil.copyfile(file, subject / "bem" / file.name)
        for hemisphere in HEMISPHERES:
            for kind in ("white", "sphere"):
                mne.write_surface(subject / "surf" / f"{hemisphere}.{kind}", *surface(kind, hemisphere))
        yield Path(folder)


def source_space(spacing: str) -> mne.SourceSpaces:
    """The white surface. Its vertex numbers are valid on the full fsaverage too."""
    with subjects_dir() as folder:
        return mne.setup_source_space(SUBJECT, spacing, subjects_dir=folder, add_dist=False)


def mri_to_head() -> Array:
    return np.linalg.inv(mne.read_trans(FOLDER / "fsaverage-trans.fif")["trans"])


@cache
def boundary(name: str) -> dict[str, Any]:
    """The scalp ("head") or "inner_skull-bem", in MRI coordinates."""
    return mne.read_bem_surfaces(FOLDER / f"fsaverage-{name}.fif")[0]
