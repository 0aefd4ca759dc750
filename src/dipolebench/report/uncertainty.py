"""The report's section on the ambiguity of sparse solutions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from dipolebench.analysis.ambiguity.sensors import TITLES
from dipolebench.analysis.labels import number, place
from dipolebench.report import references
from dipolebench.report.figures import catalogue
from dipolebench.report.section import (
    Block,
    Section,
    folded,
    heading,
    made_from,
    paragraph,
    picture,
    table,
    terms,
)

MODES_LISTED = 3
# A region is taken as settled from this share of the samples, and as a rival from this.
SETTLED, RIVAL = 0.9, 0.1
INTRODUCTION = (
    "A sparse method explains the data by a few sources, but other sets of sources may explain them about as "
    "well. To find those, the solver is started from many random samples of the posterior, and not once. The "
    "method is that of Bekhti et al. (2018); the experiments and claims here are from their slides (2019)."
)
TERMS = {
    "irMxNE": "The iteratively reweighted mixed-norm estimate. It minimises an objective, the misfit plus an "
    "l1/2 penalty on the sources, and finds one of several local minima. The l1 penalty has only one.",
    "Uniform start": "irMxNE's usual single start, with equal weights for all locations.",
    "Support": "The locations that are active in a solution.",
    "Mode": "A distinct support that irMxNE reaches. Its frequency is the share of starts that end there, "
    "not the probability that its sources are real.",
    "Support frequency": "The share of starts that end with a given location active.",
    "Spread": "The mean distance between the sources of two sampled modes. 0 mm means no ambiguity.",
}
COLUMNS = (
    *("Sensors", "Starts", "Modes", "Spread\nmm", "Commonest mode\nits frequency"),
    *("Objective\nlowest less the uniform start's", "Chains differ by\nin support frequency, at most"),
)


def uncertainty_section(
    cubes: Sequence[xr.Dataset], pictures: Mapping[str, Path], settings: Mapping[str, Any]
) -> Section:
    """`cubes` has the modes of each data set and set of sensors."""
    examples = [png for name, png in pictures.items() if name.startswith("example")]
    body, spreads = [], []
    for name in dict.fromkeys(cube.attrs["data_set"] for cube in cubes):
        own = [cube for cube in cubes if cube.attrs["data_set"] == name]
        simulated = "true_location" in own[0]
        title = "A superficial and a deep source, simulated" if simulated else f"The recording {name}"
        each = ", ".join(f"{float(c['spread_mm']):.1f} mm with {TITLES[c.attrs['sensors']]}" for c in own)
        spreads.append(f"{each} ({'simulated' if simulated else name})")
        truth = simulated * " Blue marks the true sources."
        figures = [picture(pictures[f"{figure}-{name}"], truth=truth) for figure in catalogue.MODES]
        if simulated:
            figures += [picture(pictures[f]) for f in catalogue.UNCERTAINTY if pictures[f] not in examples]
        body += [heading(title), *_truth(own[0]), table(COLUMNS, map(_row, own)), _conclusion(own)]
        body += [folded("The commonest modes", [_mode_table(own)]), folded("Maps and figures", figures)]
    small = paragraph(
        "The slides' small example: 10 measurements of 20 locations on a line, two of them active."
    )
    body += [heading("The 1-D example"), small, folded("Its penalties and modes", map(picture, examples))]
    return Section(
        "Ambiguity",
        [paragraph(INTRODUCTION), terms(TERMS)],
        body,
        made_from(cubes[0].attrs) | {"Settings": dict(settings)},
        f"Competing few-source explanations of the same data lie on average {'; '.join(spreads)} apart.",
        references=references.SPARSE,
    )


def _regions(cube: xr.Dataset, locations: Any) -> list[str]:
    return ["left" if left else "right" for left in cube["is_left"].values[locations]]


def _places(cube: xr.Dataset, locations: Any) -> list[str]:
    positions = map(place, cube["position_mm"].values[locations])
    return [f"{region} {mm}" for region, mm in zip(_regions(cube, locations), positions, strict=True)]


def _truth(cube: xr.Dataset) -> list[Block]:
    if "true_location" not in cube:
        return []
    return [
        paragraph(f"The true sources are in {' and '.join(_places(cube, cube['true_location'].values))}.")
    ]


def _conclusion(cubes: Sequence[xr.Dataset]) -> Block:
    rows = []
    for cube in cubes:
        regions, support = np.array(_regions(cube, cube["active"].values)), cube["support"].values
        shares = {
            r: float(cube["frequency"].values @ support[:, regions == r].any(axis=1)) for r in set(regions)
        }
        ranked = sorted(shares.items(), key=lambda item: (-item[1], item[0]))
        settled, rivals = (
            ", ".join(f"{region} ({share:.0%})" for region, share in ranked if low <= share < high) or "none"
            for low, high in ((SETTLED, np.inf), (RIVAL, SETTLED))
        )
        rows.append([TITLES[cube.attrs["sensors"]], settled, rivals])
    columns = (
        "Sensors",
        f"Settled\nactive after {SETTLED:.0%} of starts or more",
        f"In doubt\nafter {RIVAL:.0%} or more",
    )
    return table(columns, rows, "Conclusion: which regions the data settle")


def _row(cube: xr.Dataset) -> list[str]:
    best, uniform = cube["solution_objective"].sel(solution=["best", "uniform"]).values
    return [
        TITLES[cube.attrs["sensors"]],
        f"{cube['visit'].size:,}",
        f"{cube.sizes['mode']:,}",
        f"{float(cube['spread_mm']):.1f}",
        f"{float(cube['frequency'][0]):.1%}",
        number(best - uniform, ".1f"),
        f"{float(cube['disagreement']):.2f}",
    ]


def _mode_table(cubes: Sequence[xr.Dataset]) -> Block:
    rows = []
    for cube in cubes:
        commonest = zip(cube["support"].values[:MODES_LISTED], cube["frequency"].values, strict=False)
        for support, frequency in commonest:
            places = "; ".join(_places(cube, cube["active"].values[support.astype(bool)]))
            rows.append([TITLES[cube.attrs["sensors"]], f"{frequency:.1%}", places or "none"])
    return table(("Sensors", "Frequency", "Sources\nregion and MRI coordinates in mm"), rows)
