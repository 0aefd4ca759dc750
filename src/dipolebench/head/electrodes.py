"""EEG positions from a standard montage or from a user's file."""

import io
import json
import warnings
from pathlib import Path

import mne
import numpy as np
import pandas as pd
from mne.transforms import apply_trans, get_ras_to_neuromag_trans

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.files import coordinate_lines, read_with
from dipolebench.head.settings import coordinate_file

TABLES = (".csv", ".tsv")
NAME_COLUMNS = ("name", "ch_name", "label", "labels", "channel", "electrode")
FIDUCIALS = {
    "nasion": ("nasion", "nas", "nz", "fidnz"),
    "lpa": ("lpa", "fidt9"),
    "rpa": ("rpa", "fidt10"),
}
MIN_ELECTRODES = 8
# These formats hold angles alone. The others may be digitised, so MNE must not rescale them.
ANGLES = (".loc", ".locs", ".eloc", ".txt")
# The coordinate systems of BIDS whose x points to the nose and y to the left. In the others x points right.
NOSE_ALONG_X = ("ctf", "eeglab", "eeglab-hj", "4dbti", "kityokogawa")
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}

Points = dict[str, Array]


def read_electrodes(source: str) -> mne.Info:
    """A montage by MNE's name for it, a table with the columns name, x, y and z, or a file MNE reads.

    The unit is the file's. So are the axes, unless the file has fiducials or names its axes.
    """
    if source in mne.channels.get_builtin_montages():
        positions, landmarks = _of_montage(mne.channels.make_standard_montage(source))
    else:
        reader = _read_table if Path(source).suffix.lower() in TABLES else _read_other
        positions, landmarks = read_with(reader, source, "electrode positions")
    if len(positions) < MIN_ELECTRODES:
        raise InputError(f"{source} has {len(positions)} electrodes; at least {MIN_ELECTRODES} are needed")
    to_head = np.eye(4)
    if len(landmarks) == len(FIDUCIALS):
        nasion, lpa, rpa = (landmarks[name] for name in FIDUCIALS)
        if not np.cross(lpa - nasion, rpa - nasion).any():
            raise InputError(f"{source}: the nasion, lpa and rpa lie on a line; correct them, or remove them")
        to_head = get_ras_to_neuromag_trans(nasion, lpa, rpa)
    else:
        landmarks = {}
    # A row of zeros is a channel without a position, in any frame.
    points = {
        name: apply_trans(to_head, point) if point.any() else point for name, point in positions.items()
    }
    marks = {name: apply_trans(to_head, point) for name, point in landmarks.items()}
    montage = mne.channels.make_dig_montage(points, **marks, coord_frame="head")
    with warnings.catch_warnings(action="ignore"):  # about the unit
        return mne.create_info(list(points), 1000.0, "eeg").set_montage(montage)


def _of_montage(montage: mne.channels.DigMontage) -> tuple[Points, Points]:
    found = montage.get_positions()
    positions, landmarks = _split(found["ch_pos"])
    return positions, landmarks | {name: found[name] for name in FIDUCIALS if found[name] is not None}


def _split(points: Points) -> tuple[Points, Points]:
    """The electrodes, and the fiducials among them."""
    roles = {name: role for name in points for role, names in FIDUCIALS.items() if name.lower() in names}
    positions = {name: point for name, point in points.items() if name not in roles}
    return positions, {role: np.asarray(points[name], float) for name, role in roles.items()}


def _read_other(path: Path) -> tuple[Points, Points]:
    size = {} if path.suffix in ANGLES else {"head_size": None}
    montage = mne.channels.read_custom_montage(path, **size)
    return _of_montage(montage)


def _read_coordinate_system(path: Path, positions: Points, landmarks: Points) -> tuple[Points, Points]:
    """Apply a BIDS coordsystem.json: its landmarks if they share the electrodes' frame, else its axes."""
    described = json.loads(path.read_text(encoding="utf-8-sig"))
    system, unit = (str(described.get(f"EEGCoordinate{key}", "")).lower() for key in ("System", "Units"))
    for prefix in ("AnatomicalLandmark", "Fiducials"):
        found = _split(described.get(f"{prefix}Coordinates") or {})[1]
        if (
            len(found) == len(FIDUCIALS)
            and str(described.get(f"{prefix}CoordinateSystem", system)).lower() == system
        ):
            own = METRES.get(str(described.get(f"{prefix}CoordinateUnits")).lower())
            factor = own / METRES[unit] if own and unit in METRES else 1
            return positions, {name: factor * point for name, point in found.items()}
    if system in NOSE_ALONG_X and len(landmarks) < len(FIDUCIALS):
        return {name: np.array([-y, x, z]) for name, (x, y, z) in positions.items()}, {}
    return positions, landmarks


def _read_table(path: Path) -> tuple[Points, Points]:
    text = io.StringIO("\n".join(coordinate_lines(path)))
    table = pd.read_csv(text, sep=None, engine="python", dtype=str, keep_default_na=False)
    table = table.rename(columns=lambda column: column.strip().lower()).map(lambda cell: str(cell).strip())
    label = next((column for column in NAME_COLUMNS if column in table), None)
    if label is None or not {"x", "y", "z"} <= set(table):
        raise InputError(f"{path}: its header must name the columns name, x, y and z, not {list(table)}")
    table = table.set_index(label)[["x", "y", "z"]]
    # BIDS lists channels such as the EOG with the position n/a.
    unplaced = table.map(lambda cell: cell.lower() in ("n/a", "nan", "")).all(axis=1)
    table = table.mask(unplaced, "0", axis=0)[~unplaced | (table.index != "")]
    numbers = table.map(lambda cell: cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    numbers = numbers.apply(pd.to_numeric, errors="coerce").astype(float)
    for row, column in np.argwhere(~np.isfinite(numbers.to_numpy()))[:1]:
        raise InputError(
            f"{path}: {'xyz'[column]} of {table.index[row]!r} is {table.iat[row, column]!r}, not a number"
        )
    for name in table.index[table.index.duplicated() | (table.index == "")][:1]:
        raise InputError(f"{path}: " + (f"{name!r} is listed twice" if name else "an electrode has no name"))
    points = _split(dict(zip(numbers.index, numbers.to_numpy(), strict=True)))
    if described := coordinate_file(path):
        return read_with(
            lambda file: _read_coordinate_system(file, *points), described, "a coordinate system"
        )
    return points
