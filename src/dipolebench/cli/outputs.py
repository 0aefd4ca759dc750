"""What `invert` and `modes` both write."""

import os
import tempfile
from pathlib import Path
from typing import Any

import mne

from dipolebench.report.figures.estimate import draw_estimate
from dipolebench.report.figures.style import save_figure


def save_estimate(stc: Any, stem: Path) -> None:
    """In MNE's format for its kind: STEM-lh.stc and STEM-rh.stc, STEM-vl.stc, or STEM-stc.h5 if mixed."""
    plain = isinstance(stc, mne.SourceEstimate) or len(stc.vertices) == 1
    stem.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=stem.parent) as folder:
        stc.save(Path(folder) / stem.name, ftype="stc" if plain else "h5")
        for file in Path(folder).iterdir():
            os.replace(file, stem.parent / file.name)


def save_picture(stc: Any, forward: mne.Forward, path: Path, **style: Any) -> None:
    save_figure(draw_estimate(stc, forward, **style), [path])
