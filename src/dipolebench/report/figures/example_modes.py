"""The 1-D example: its modes, the posterior's moments, the samplers' mobility and mirrored twins."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dipolebench.arrays import Array
from dipolebench.report.figures.style import TRUE_COLOUR, add_variables, new_figure

COLOUR = "#999999"
TICKS = [1, 5, 10, 15, 20]


def draw(example: xr.Dataset) -> Figure:
    figure = new_figure(6.4)
    panels = figure.subplot_mosaic("abc;def;ghh", height_ratios=(1, 1, 1))
    default, mirrored = example.sel(run="default"), example.sel(run="mirrored")
    locations = example["location"].values + 1
    true = example["truth"].values != 0
    colours = np.where(true, TRUE_COLOUR, COLOUR).tolist()

    _modes(panels["a"], default, colours, "Commonest modes")
    panels["b"].bar(locations, default["support_frequency"], color=colours)
    panels["b"].set(title="Support frequency", ylim=(0, 1))
    _matrix(figure, panels["c"], default["coactivation"].values, "Co-activation", "Greys", 0)

    _modes(panels["d"], mirrored, colours, "Commonest modes, mirrored columns")
    panels["d"].axvline(len(locations) / 2 + 0.5, color="0.5", linewidth=0.6)
    covariance = example["posterior_covariance"].values
    sd, mean = np.sqrt(covariance.diagonal()), example["posterior_mean"].values
    panels["e"].axhline(0, color="0.5", linewidth=0.6)
    panels["e"].vlines(locations, mean - sd, mean + sd, colors=colours)
    panels["e"].scatter(locations, mean, color=colours)
    panels["e"].set_title("Posterior mean and SD")
    correlation = covariance / np.outer(sd, sd)
    np.fill_diagonal(correlation, np.nan)
    _matrix(figure, panels["f"], correlation, "Posterior correlation", "PuOr_r", -np.nanmax(abs(correlation)))

    panels["g"].bar(locations, mirrored["support_frequency"], color=colours)
    panels["g"].set(title="Support frequency, mirrored columns", ylim=(0, 1))
    for name in "abcdefg":
        panels[name].set(xticks=TICKS, xlabel="Location", xlim=(0.5, len(locations) + 0.5))

    for name, label, colour in ("gibbs", "Published", "#e69f00"), ("default", "Collapsed", "#000000"):
        run = example.sel(run=name)
        label += f": a switch every {float(run['switch_steps']):.2f} steps"
        panels["h"].step(
            run["sample"], run["visit"] + 1, where="mid", color=colour, label=label, linewidth=0.7
        )
    panels["h"].set(title="Mobility of the samplers", xlabel="Step", ylabel="Rank of the mode")
    panels["h"].set_ylim(top=1.25 * float(example["visit"].max() + 1))
    panels["h"].locator_params(axis="y", integer=True)
    panels["h"].legend(loc="upper center", ncols=2, fontsize=6)
    modes = ["amplitude", "frequency", "support_frequency", "coactivation", "visit"]
    shown = example[["truth", *modes, "posterior_mean", "posterior_covariance"]]
    add_variables(figure, shown.assign_coords(dict.fromkeys(("location", "partner"), locations)))
    return figure


def _modes(axes: Axes, run: xr.Dataset, colours: list[str], title: str) -> None:
    run = run.dropna("mode", subset=["frequency"])
    rank, location = np.nonzero(run["amplitude"].values)
    axes.scatter(location + 1, rank, marker="s", s=22, color=[colours[i] for i in location], linewidths=0)
    axes.set_yticks(run["mode"], [f"{share:.1%}" for share in run["frequency"].values])
    axes.set(title=title, ylabel="Frequency", ylim=(run.sizes["mode"] - 0.5, -0.5), axisbelow=True)
    axes.grid(axis="y", color="0.92")


def _matrix(figure: Figure, axes: Axes, values: Array, title: str, colours: str, low: float) -> None:
    edges = np.arange(len(values) + 1) + 0.5
    mesh = axes.pcolormesh(edges, edges, values, cmap=colours, vmin=low, vmax=np.nanmax(abs(values)))
    axes.set(title=title, yticks=TICKS, ylabel="Location")
    figure.colorbar(mesh, ax=axes)
