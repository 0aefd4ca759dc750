"""Over draws of the simulated noise: ambiguity, and what sampled starts gain."""

import xarray as xr
from matplotlib.figure import Figure

from dipolebench.analysis.ambiguity.sensors import TITLES
from dipolebench.report.figures.style import add_variables, new_figure

COLOUR = "#000000"


def draw(draws: xr.Dataset) -> Figure:
    figure = new_figure(2.2)
    spread, *panels = figure.subplots(1, 3)
    labels = [TITLES[name].replace(" + ", "\n+ ") for name in draws["sensors"].values]
    spread.plot(labels, draws["spread_mm"].values.T, "o-", color=COLOUR, linewidth=0.4, alpha=0.5)
    spread.set(title="Ambiguity", ylabel="Spread of the modes (mm)")
    meg = draws.sel(sensors="meg306")
    gain = meg["best_objective"] - meg["uniform_objective"]
    panels[0].axhline(0, color="0.5", linewidth=0.6)
    panels[0].plot(meg["draw"], gain, "o", color=COLOUR)
    panels[0].set(title="Objective, 306 MEG", ylabel="Sampled less uniform")
    panels[1].plot(meg["draw"], meg["best_distance_mm"], "o", color=COLOUR, label="Lowest sampled mode")
    panels[1].plot(meg["draw"], meg["uniform_distance_mm"], "+", color="#d55e00", ms=7, label="Uniform start")
    panels[1].set(title="Error, 306 MEG", ylabel="Distance from the truth (mm)")
    figure.legend(loc="outside lower right", ncols=2)
    for axes in panels:
        axes.set_xlabel("Draw")
        axes.locator_params(axis="x", integer=True)
    shown = ["spread_mm", "best_objective", "uniform_objective", "best_distance_mm", "uniform_distance_mm"]
    add_variables(figure, draws[shown])
    return figure
