"""The true positions of a recording's sources, as users give them."""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from dipolebench.errors import InputError
from dipolebench.files import coordinate_lines, read_with

# No head reaches so far from its origin, and no set of sources is so close to it unless it is in metres.
FURTHEST_MM, NEAREST_MM = 200, 0.5


def checked_positions(rows: Any) -> list[list[float]]:
    if not isinstance(rows, list) or not rows or not all(isinstance(r, list) and len(r) == 3 for r in rows):
        raise InputError("should be [x, y, z] in mm, a list of those, or the name of a table")
    positions = [[_coordinate(value) for value in row] for row in rows]
    if 0 < max(abs(value) for row in positions for value in row) < NEAREST_MM:
        raise InputError("the positions seem to be in metres; give them in mm")
    return positions


def true_positions(path: str, frame: str, labels: Mapping[str, Iterable[str]]) -> list[list[float]]:
    """The rows of a table with the columns x, y and z, or as in `sources.csv`, such as `head_x_mm`.

    If it has a column that `labels` names, such as `condition`, only rows with one of those values count.
    """
    header, *rows = read_with(_cells, path, "a table of true positions")
    header = [name.lower() for name in header]
    axes = []
    for axis in "xyz":
        named = [
            i for i, name in enumerate(header) if re.fullmatch(rf"({frame}.)?{axis}([ _(\[]*mm.?)?", name)
        ]
        if len(named) != 1:
            raise InputError(
                f"the header of {path} should name one column {axis} or {frame}_{axis}_mm; it has {header}"
            )
        axes += named
    wanted = {header.index(k.lower()): set(map(_key, v)) for k, v in labels.items() if k.lower() in header}
    try:
        if blank := next((row for row in rows if not all(row[i] for i in wanted)), None):
            raise InputError(f"the row {blank} needs a value for each of {[header[i] for i in wanted]}")
        positions = checked_positions([[row[i] for i in axes] for row in rows])
    except InputError as error:
        raise InputError(f"{path}: {error if rows else 'it has no row under the header'}") from None
    return [
        p for p, row in zip(positions, rows, strict=True) if all(_key(row[i]) in wanted[i] for i in wanted)
    ]


def _cells(path: Path) -> list[list[str]]:
    lines = coordinate_lines(path) or [""]
    delimiter = next((mark for mark in "\t;,|" if mark in lines[0]), " ")
    rows = [
        [cell.strip() for cell in row]
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    ]
    header, *rows = [row for row in rows if any(row)] or [[]]
    if wide := next((row for row in rows if any(row[len(header) :])), None):
        raise InputError(f"{path}: the row {wide} has more cells than the header")
    return [header, *(row + [""] * (len(header) - len(row)) for row in rows)]


def _key(label: str) -> str:
    """A spreadsheet turns the subject `01` into `1`, BIDS calls it `sub-01`, and our CSV may add a quote."""
    return re.sub(
        r"^0+(?=\d+$)",
        "",
        " ".join(label.split()).removeprefix("'").removeprefix("sub-").removeprefix("ses-"),
    )


def _coordinate(value: Any) -> float:
    try:  # no coordinate reaches 1,000, so a comma is a decimal mark
        number = float(str(value).replace(",", ".").replace("\N{MINUS SIGN}", "-").removesuffix("mm"))
    except ValueError:
        raise InputError(f"the coordinate {value!r} is not a number") from None
    if not abs(number) <= FURTHEST_MM:
        raise InputError(f"the coordinate {value!r} is not within a head; give it in mm")
    return number
