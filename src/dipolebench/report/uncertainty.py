"""The report's section on the ambiguity of sparse solutions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from dipolebench.analysis.ambiguity.sensors import TITLES
from dipolebench.analysis.labels import number
from dipolebench.arrays import Array
from dipolebench.report.figures import catalogue
from dipolebench.report.section import Block, Section, heading, made_from, paragraph, picture, table

MODES_LISTED = 3
COLUMNS = (
    *("Sensors", "Samples", "Chains differ by", "Modes", "Spread, mm", "Commonest mode"),
    *("Objective, best less uniform", "Sources on the right"),
)
INTRODUCTION = (
    "irMxNE finds one local minimum of its objective. Here it is started from many posterior samples, and "
    "each distinct set of sources that it reaches is a mode. Their spread is the mean distance between the "
    "sources of two sampled modes, and is 0 for an unambiguous solution. A frequency is the size of a mode's "
    "basin under the posterior, not the probability that its sources are real."
)


def place(position_mm: Array) -> str:
    return f"({', '.join(number(value, '.0f') for value in position_mm)})"


def uncertainty_section(
    cubes: Sequence[xr.Dataset], pictures: Mapping[str, Path], settings: Mapping[str, Any]
) -> Section:
    """`cubes` has the modes of each data set and set of sensors."""
    summary = [paragraph(INTRODUCTION)]
    examples = [png for name, png in pictures.items() if name.startswith("example")]
    body = [heading("The 1-D example"), *map(picture, examples)]
    for name in dict.fromkeys(cube.attrs["data_set"] for cube in cubes):
        own = [cube for cube in cubes if cube.attrs["data_set"] == name]
        simulated = "true_location" in own[0]
        title = "A superficial and a deep source, simulated" if simulated else f"The recording {name}"
        counts = (f"{float(c['spread_mm']):.1f} mm ({TITLES[c.attrs['sensors']]})" for c in own)
        summary.append(paragraph(f"{title}: the spread is {', '.join(counts)}."))
        body += [heading(title), table(COLUMNS, map(_row, own)), _mode_table(own)]
        truth = simulated * " Blue marks the true sources."
        body += [picture(pictures[f"{figure}-{name}"], truth=truth) for figure in catalogue.MODES]
        if simulated:
            body += [picture(pictures[f]) for f in catalogue.UNCERTAINTY if pictures[f] not in examples]
    return Section(
        "Ambiguity of sparse solutions",
        summary,
        body,
        made_from(cubes[0].attrs) | {"Settings": dict(settings)},
    )


def _row(cube: xr.Dataset) -> list[str]:
    best, uniform = cube["solution_objective"].sel(solution=["best", "uniform"]).values
    frequency = cube["support_frequency"].values
    return [
        TITLES[cube.attrs["sensors"]],
        f"{cube['visit'].size:,}",
        f"{float(cube['disagreement']):.2f}",
        f"{cube.sizes['mode']:,}",
        f"{float(cube['spread_mm']):.1f}",
        f"{float(cube['frequency'][0]):.1%}",
        number(best - uniform, ".1f"),
        f"{frequency[~cube['is_left'].values].sum():.1f} of {frequency.sum():.1f}",
    ]


def _mode_table(cubes: Sequence[xr.Dataset]) -> Block:
    rows = []
    for cube in cubes:
        positions = cube["position_mm"].values[cube["active"].values]
        for support, frequency in zip(
            cube["support"].values[:MODES_LISTED], cube["frequency"].values, strict=False
        ):
            places = ", ".join(map(place, positions[np.flatnonzero(support)]))
            rows.append([TITLES[cube.attrs["sensors"]], f"{frequency:.1%}", places or "none"])
    return table(("Sensors", "Frequency", "Sources, in mm"), rows, "The commonest modes")
