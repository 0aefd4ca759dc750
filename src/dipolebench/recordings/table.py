"""The table of a result's sources."""

from pathlib import Path

import numpy as np
import pandas as pd
from mne.transforms import apply_trans

from dipolebench.arrays import Array
from dipolebench.head.mni import to_mni_mm
from dipolebench.recordings.observation import Observation
from dipolebench.solvers.estimate import Dipoles


def source_table(
    focal: Dipoles, courses: Array, observation: Observation, subjects_dir: str | Path | None, *, in_am: bool
) -> pd.DataFrame:
    forward = observation.head.forward
    points = apply_trans(forward["mri_head_t"], focal.positions_mm / 1000)
    peaks = np.abs(courses).argmax(axis=1)
    columns = {
        **{f"head_{axis}_mm": 1000 * points[:, i] for i, axis in enumerate("xyz")},
        "radius95_mm": focal.radii_mm,
        **dict(
            zip(("mni_x_mm", "mni_y_mm", "mni_z_mm"), to_mni_mm(points, forward, subjects_dir).T, strict=True)
        ),
        "region": "",
        "latency_s": observation.times[peaks] if observation.signs is None else np.nan,
        "amplitude_nam": (1e9 if in_am else np.nan) * np.abs(courses).max(axis=1),
    }
    return pd.DataFrame(columns)
