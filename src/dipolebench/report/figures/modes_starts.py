"""Where sampled starts end, against the uniform start: in objective and, if it is known, in distance."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from dipolebench.analysis.ambiguity.sensors import TITLES
from dipolebench.report.figures.style import PAGE_WIDTH, add_numbers, new_figure

BINS = 40
UNIFORM: dict[str, Any] = {"color": "#d55e00", "linestyle": "-", "linewidth": 1.6, "label": "Uniform start"}
BEST: dict[str, Any] = {
    "color": "#000000",
    "linestyle": "--",
    "linewidth": 1.0,
    "label": "Lowest sampled mode",
}


def draw(cubes: Sequence[xr.Dataset]) -> Figure:
    rows = 1 + ("distance_mm" in cubes[0])
    figure = new_figure(0.4 + 1.6 * rows, width=PAGE_WIDTH * max(len(cubes), 1.5) / 3)
    for column, cube in zip(figure.subplots(rows, len(cubes), squeeze=False).T, cubes, strict=True):
        uniform, best = cube["solution_objective"].sel(solution=["uniform", "best"]).values
        panels = [
            ("Objective less the uniform start's", cube["sample_objective"] - uniform, 0.0, best - uniform)
        ]
        if rows > 1:
            distances = cube["distance_mm"].values
            ends = float(cube["uniform_distance_mm"]), distances[cube["objective"].values.argmin()]
            panels.append(("Distance from the true sources (mm)", distances[cube["visit"].values], *ends))
        for axes, (label, samples, *marks) in zip(column, panels, strict=True):
            values = np.asarray(samples)[np.isfinite(samples)]
            low, high = (values.min(), max(values.max(), values.min() + 1)) if len(values) else (0, 1)
            shares, edges, _ = axes.hist(
                values,
                BINS,
                range=(low, high),
                weights=np.full(len(values), 1 / samples.size),
                color="#b3b3b3",
            )
            where = {"sensors": cube.attrs["sensors"], "quantity": label}
            add_numbers(figure, **where, of="Sampled starts", low=edges[:-1], high=edges[1:], share=shares)
            for mark, style in zip(marks, (UNIFORM, BEST), strict=True):
                add_numbers(figure, **where, of=style["label"], low=mark, high=mark)
                axes.axvline(mark, **style)
            axes.set(xlabel=label, ylabel="Sampled starts")
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        column[0].set_title(TITLES[cube.attrs["sensors"]])
    figure.legend(handles=column[0].get_lines(), loc="outside lower center", ncols=2)
    return figure
