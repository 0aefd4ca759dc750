"""The 1-D example: l1 against l1/2 at two noise levels, and the l1/2 objective between its minima."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dipolebench.report.figures.style import MISSING_COLOUR, TRUE_COLOUR, add_variables, new_figure

SOLVER_COLOURS = {"l1": "#e69f00", "l1/2": "#009e73"}


def draw(example: xr.Dataset) -> Figure:
    figure = new_figure(4.8)
    rows = figure.add_gridspec(2, 1, height_ratios=(2, 0.8))
    upper, lower = figure.add_subfigure(rows[0]), figure.add_subfigure(rows[1])
    grid = upper.add_gridspec(2, 3)
    penalty, locations = example["penalty"].values, example["location"].values + 1
    limit = float(np.abs(example["path_amplitude"]).max())
    for row, noise in enumerate(example["noise"].values):
        fit = upper.add_subplot(grid[row, 2], xscale="log", yscale="log", title=f"Fit, {noise:.0%} noise")
        fit.set(xlabel="λ / λmax", ylabel="Relative residual")
        maps = []
        for column, (solver, colour) in enumerate(SOLVER_COLOURS.items()):
            path = example.sel(noise=noise, solver=solver)
            axes = upper.add_subplot(grid[row, column], xscale="log", title=f"{solver}, {noise:.0%} noise")
            values = path["path_amplitude"].where(path["path_amplitude"] != 0).values.T
            mesh = axes.pcolormesh(penalty, locations, values, cmap="PuOr_r", vmin=-limit, vmax=limit)
            axes.set(
                xlabel="λ / λmax", ylabel="Location", yticks=[1, 5, 10, 15, 20], facecolor=MISSING_COLOUR
            )
            true = locations[example["truth"].values != 0]
            axes.plot(
                [1.04] * len(true),
                true,
                "<",
                color=TRUE_COLOUR,
                transform=axes.get_yaxis_transform(),
                clip_on=False,
            )
            fit.plot(penalty, path["path_misfit"], color=colour, label=solver, linestyle=("--", "-")[column])
            maps.append(axes)
        upper.colorbar(mesh, ax=maps, label="Amplitude", pad=0.04)
        fit.legend()

    axes = lower.add_subplot(ylabel="l1/2 objective", xlabel="Mode, and its locations")
    run, stops = example.sel(run="default"), np.arange(int(example["tour"].max()) + 1)
    axes.plot(example["tour"], example["tour_objective"], color=SOLVER_COLOURS["l1/2"])
    axes.plot(stops, run["objective"][stops], "ko", label="Local minimum")
    axes.axhline(float(run["uniform_objective"]), color="0.5", linestyle=":", label="Uniform start")
    supports = [", ".join(map(str, locations[row != 0])) or "none" for row in run["amplitude"].values[stops]]
    axes.set_xticks(stops, supports)
    axes.set_title("Straight lines between the commonest modes, 20% noise")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    shown = example[["truth", "path_amplitude", "path_misfit", "tour_objective"]]
    add_variables(figure, shown.assign_coords(location=locations))
    return figure
