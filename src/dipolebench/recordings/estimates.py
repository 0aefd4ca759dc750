"""Values at the locations of a forward model as an MNE source estimate."""

from pathlib import Path
from typing import Any

import mne

from dipolebench.arrays import Array

KINDS = {"surface": mne.SourceEstimate, "mixed": mne.MixedSourceEstimate}


def source_estimate(forward: mne.Forward, values: Array, tmin: float = 0.0, tstep: float = 1.0) -> Any:
    """`values` are (locations, samples). The class follows the source space: surface, volume or mixed."""
    spaces = forward["src"]
    vertices = [space["vertno"].copy() for space in spaces]
    kind = KINDS.get(spaces.kind, mne.VolSourceEstimate)
    return kind(values, vertices, tmin=tmin, tstep=tstep, subject=spaces[0].get("subject_his_id"))


def save_estimate(stc: Any, stem: Path) -> None:
    """In MNE's format for its kind: STEM-lh.stc and STEM-rh.stc, STEM-vl.stc, or STEM-stc.h5 if mixed."""
    plain = isinstance(stc, mne.SourceEstimate) or len(stc.vertices) == 1
    stc.save(stem, ftype="stc" if plain else "h5")
