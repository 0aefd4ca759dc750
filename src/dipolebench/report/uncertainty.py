"""The report's section on the ambiguity of sparse solutions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from dipolebench.analysis.ambiguity.sensors import TITLES
from dipolebench.analysis.labels import number, place
from dipolebench.arrays import Array
from dipolebench.head.atlas import AAL, Anatomy, aal_anatomy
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
    "well. To find those, the solver is started from many random samples of the posterior: of all the "
    "currents that the data make plausible. The method is that of Bekhti et al. (2018); the experiments and "
    "claims here are from their slides (Bekhti et al. 2019)."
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
    "Chain": "One run of the sampler. Chains that differ little have found the same modes equally often.",
    "Region": f"Named by {AAL}. An anatomy without MNI coordinates has only its hemispheres.",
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
        simulated, regions = "true_location" in own[0], _regions(own)
        title = "A superficial and a deep source, simulated" if simulated else f"The recording {name}"
        each = ", ".join(f"{float(c['spread_mm']):.1f}\xa0mm with {TITLES[c.attrs['sensors']]}" for c in own)
        spreads.append(f"{'in a simulation' if simulated else f'in {name}'}, {each}")
        truth = simulated * " Blue marks the true sources."
        figures = [picture(pictures[f"{figure}-{name}"], truth=truth) for figure in catalogue.MODES]
        body.append(heading(title))
        if simulated:
            figures += [picture(pictures[f]) for f in catalogue.UNCERTAINTY if pictures[f] not in examples]
            places = " and ".join(_places(own[0], own[0]["true_location"].values, regions))
            body.append(paragraph(f"The true sources, with their MNI coordinates in mm: {places}."))
        body += [table(COLUMNS, map(_row, own)), *_conclusion(own, regions), figures[0]]
        body += [
            folded("The commonest modes", [_mode_table(own, regions)]),
            folded("What the sampled starts gain", figures[1:]),
        ]
    small = "The slides' small example has 10 measurements of 20 locations on a line, two of them active."
    body += [heading("The 1-D example"), paragraph(small), folded("Its figures", map(picture, examples))]
    return Section(
        "Ambiguity",
        [paragraph(INTRODUCTION), terms(TERMS)],
        body,
        made_from(cubes[0].attrs) | {"Settings": dict(settings)},
        f"How far apart rival explanations of the same data by a few sources lie: {'; '.join(spreads)}.",
    )


def _regions(cubes: Sequence[xr.Dataset]) -> dict[int, str]:
    """Of each location that is active or true; just its hemisphere where the atlas has no name."""
    first = cubes[0]
    to_mni, positions = first["to_mni"].values, first["position_mm"].values
    anatomy = Anatomy(to_mni) if np.isnan(to_mni).any() else aal_anatomy(to_mni, first["triangles"].size > 0)
    named = [cube[name].values for cube in cubes for name in ("active", "true_location") if name in cube]
    sides = np.where(first["is_left"].values, "left hemisphere", "right hemisphere")
    return {
        i: anatomy.region(positions[i]) or str(sides[i]) for i in np.unique(np.concatenate(named)).tolist()
    }


def _places(cube: xr.Dataset, locations: Array, regions: Mapping[int, str]) -> list[str]:
    return [f"{regions[i]} {place(cube['position_mm'].values[i])}" for i in locations.tolist()]


def _conclusion(cubes: Sequence[xr.Dataset], regions: Mapping[int, str]) -> list[Block]:
    """Which regions hold a source after nearly every start, and which only after some."""
    rows, always = [], []
    for cube in cubes:
        own, support = np.array([regions[i] for i in cube["active"].values.tolist()]), cube["support"].values
        shares = {str(r): cube["frequency"].values @ support[:, own == r].any(axis=1) for r in np.unique(own)}
        ranked = sorted(shares, key=lambda region: -shares[region])
        settled = [region for region in ranked if shares[region] >= SETTLED]
        rivals = [region for region in ranked if RIVAL <= shares[region] < SETTLED]
        cells = (", ".join(f"{r} ({shares[r]:.0%})" for r in part) or "none" for part in (settled, rivals))
        rows.append([TITLES[cube.attrs["sensors"]], *cells])
        always.append(set(settled))
    agreed, several = " and ".join(sorted(set.intersection(*always))), len(cubes) > 1
    text = f"The data settle these regions: {agreed}" if agreed else "The data settle no one region"
    text += ", with every set of sensors" * several + "."
    spreads = {TITLES[cube.attrs["sensors"]]: round(float(cube["spread_mm"]), 1) for cube in cubes}
    if len(set(spreads.values())) > 1:
        least, *_, most = sorted(spreads, key=lambda sensors: spreads[sensors])
        text += f" The solution is most ambiguous with {most}, and least with {least}."
    columns = "Sensors", f"Settled\nfrom {SETTLED:.0%} of starts", f"In doubt\nfrom {RIVAL:.0%} of starts"
    return [table(columns, rows, "Regions that hold a source"), paragraph(f"Conclusion. {text}")]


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


def _mode_table(cubes: Sequence[xr.Dataset], regions: Mapping[int, str]) -> Block:
    rows = []
    for cube in cubes:
        commonest = zip(cube["support"].values[:MODES_LISTED], cube["frequency"].values, strict=False)
        for support, frequency in commonest:
            places = "; ".join(_places(cube, cube["active"].values[support.astype(bool)], regions))
            rows.append([TITLES[cube.attrs["sensors"]], f"{frequency:.1%}", places or "none"])
    return table(("Sensors", "Frequency", "Sources\nregion and MRI coordinates in mm"), rows)
