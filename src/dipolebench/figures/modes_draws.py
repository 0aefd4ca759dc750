"""Over draws of the simulated noise: ambiguity, and what sampled starts gain."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dipolebench.figures.style import new_figure
from dipolebench.uncertainty.sensors import TITLES

# Draws are set side by side, since many have the same value.
SPREAD = 0.18


def draw(draws: xr.Dataset) -> Figure:
    figure = new_figure(2.1)
    panels = {
        "Effective number of modes": draws["effective_modes"],
        "Objective: uniform start less best mode": draws["uniform_objective"] - draws["best_objective"],
        "Distance in mm: uniform start less best mode": draws["uniform_distance_mm"]
        - draws["best_distance_mm"],
    }
    places = np.arange(draws.sizes["sensors"])
    x = places[:, None] + np.linspace(-SPREAD, SPREAD, draws.sizes["draw"] + 2)[1:-1]
    for i, (axes, (title, values)) in enumerate(zip(figure.subplots(1, 3), panels.items(), strict=True)):
        axes.axhline(0 if i else 1, color="0.5", linewidth=0.6)
        axes.plot(x, values.values.T, color="0.85", linewidth=0.5)
        axes.plot(x, values.values.T, "o", color="#0072b2")
        axes.set_xticks(places, [TITLES[name].replace(" + ", "\n+ ") for name in draws["sensors"].values])
        axes.set_title(title)
    return figure
