"""EEG positions from a standard montage or from a user's file."""

import io
import re
from pathlib import Path

import mne
import numpy as np
import pandas as pd
from mne.transforms import apply_trans
from scipy.spatial.transform import Rotation

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.files import read_with
from dipolebench.head.placement import above_face, fit_sphere

TABLES = (".csv", ".tsv")
NAME_COLUMNS = ("name", "ch_name", "label", "labels", "channel", "electrode")
FIDUCIALS = {
    "nasion": ("nasion", "nas", "nz", "fidnz"),
    "lpa": ("lpa", "fidt9"),
    "rpa": ("rpa", "fidt10"),
}
MIN_ELECTRODES = 8
# No electrode on a head is further from the best sphere, as a share of its radius.
ROUNDNESS = 0.5
# Nor is one this many times further from the middle of the cap than is typical.
STRAY = 5


def read_montage(source: str) -> mne.channels.DigMontage:
    """A montage by MNE's name for it, a table with the columns name, x, y and z, or a file MNE reads."""
    if source in mne.channels.get_builtin_montages():
        return mne.channels.make_standard_montage(source)
    reader = _read_table if Path(source).suffix.lower() in TABLES else mne.channels.read_custom_montage
    montage = read_with(reader, source, "electrode positions")
    if len(montage.ch_names) < MIN_ELECTRODES:
        raise InputError(
            f"{source} has {len(montage.ch_names)} electrodes; at least {MIN_ELECTRODES} are needed"
        )
    points = np.array(list(montage.get_positions()["ch_pos"].values()))
    centre, radius = fit_sphere(points)
    off = np.abs(np.linalg.norm(points - centre, axis=1) / radius - 1)
    spread = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    stray = spread.max() > STRAY * np.median(spread)  # one such point would drag the sphere along
    if stray or not off.max() <= ROUNDNESS or np.linalg.matrix_rank(points - points.mean(axis=0)) < 3:
        worst = montage.ch_names[spread.argmax()]
        raise InputError(f"{source}: the positions do not lie on a head; check {worst} and the units")
    return montage


def electrodes_on(source: str, scalp: Array, *, own_scalp: bool) -> dict[str, Array]:
    """The electrodes in head coordinates, centred on and scaled to the points of `scalp`.

    Positions digitised with fiducials on that very scalp (`own_scalp`) are only converted to metres.
    """
    found = read_montage(source).get_positions()
    names, points = list(found["ch_pos"]), np.array(list(found["ch_pos"].values()))
    landmarks = [found[name] for name in FIDUCIALS]
    measured = all(point is not None for point in landmarks)
    if measured:
        points = apply_trans(mne.transforms.get_ras_to_neuromag_trans(*landmarks), points)
    centre, radius = fit_sphere(points)
    scalp_centre, scalp_radius = fit_sphere(above_face(scalp))
    if measured and own_scalp and source not in mne.channels.get_builtin_montages():
        points = points * 10 ** np.round(np.log10(scalp_radius / radius))
    else:
        directions = (points - centre) / radius
        points = scalp_centre + scalp_radius * (
            directions if measured else _upright(source, names, directions)
        )
    return dict(zip(names, points, strict=True))


def _upright(source: str, names: list[str], directions: Array) -> Array:
    """Turn the axes to right, front and up, if electrodes with 10-05 names show how they lie."""
    standard = mne.channels.make_standard_montage("spherical_1005").get_positions()["ch_pos"]
    standard = {name.lower(): point / np.linalg.norm(point) for name, point in standard.items()}
    known = [i for i, name in enumerate(names) if name.lower() in standard]
    if len(known) < max(4, len(names) / 2):  # some caps number their electrodes A1, C3, ...
        return directions
    rotation, misfit = Rotation.align_vectors([standard[names[i].lower()] for i in known], directions[known])[
        :2
    ]
    if misfit / np.sqrt(len(known)) > ROUNDNESS:
        raise InputError(f"{source}: the positions do not match their 10-05 names; is an axis mirrored?")
    return rotation.apply(directions)


def _read_table(path: Path) -> mne.channels.DigMontage:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    # A title, or a spreadsheet's "sep=" line, may stand above the header.
    headers = (i for i, line in enumerate(lines) if {"x", "y", "z"} <= set(re.findall(r"\w+", line.lower())))
    text = io.StringIO("\n".join(lines[next(headers, 0) :]))
    table = pd.read_csv(text, sep=None, engine="python", dtype=str, keep_default_na=False)
    table = table.rename(columns=lambda column: column.strip().lower()).map(lambda cell: str(cell).strip())
    label = next((column for column in NAME_COLUMNS if column in table), None)
    if label is None or not {"x", "y", "z"} <= set(table):
        raise InputError(f"{path}: its header must name the columns name, x, y and z, not {list(table)}")
    table = table.set_index(label)[["x", "y", "z"]]
    # BIDS lists channels such as the EOG with the position n/a.
    table = table[~table.eq("n/a").all(axis=1) & (table.ne("").any(axis=1) | (table.index != ""))]
    numbers = table.map(lambda cell: cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    numbers = numbers.apply(pd.to_numeric, errors="coerce").astype(float)
    for row, column in np.argwhere(~np.isfinite(numbers.to_numpy()))[:1]:
        raise InputError(
            f"{path}: {'xyz'[column]} of {table.index[row]!r} is {table.iat[row, column]!r}, not a number"
        )
    for name in table.index[table.index.duplicated() | (table.index == "")][:1]:
        raise InputError(f"{path}: " + (f"{name!r} is listed twice" if name else "an electrode has no name"))
    positions = dict(zip(numbers.index, numbers.to_numpy(), strict=True))
    landmarks = {
        fiducial: positions.pop(name)
        for fiducial, spellings in FIDUCIALS.items()
        for name in list(positions)
        if name.lower() in spellings
    }
    return mne.channels.make_dig_montage(positions, **landmarks)
