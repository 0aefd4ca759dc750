"""How often a vertex with a given support frequency is a source."""

import xarray as xr
from matplotlib.figure import Figure
from scipy import special

from dipolebench.analysis.statistics.scenario_scores import calibration
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM
from dipolebench.report.figures.style import add_numbers, new_figure
from dipolebench.simulation.scenarios import title_of

CURVES = {
    "exact": ("A source's own vertex", "#0072b2", "o"),
    "near": (f"Within {SEARCH_SIZE_MM:g} mm of a source", "#d55e00", "s"),
}


def draw(cube: xr.Dataset) -> Figure:
    tallies = calibration(cube)
    figure = new_figure(2.9, 1.2 + 2.3 * len(tallies))
    for axes, (scenario, tally) in zip(
        figure.subplots(1, len(tallies), squeeze=False)[0], tallies.items(), strict=True
    ):
        axes.plot([0, 1], [0, 1], color="0.7", linewidth=0.6)
        for name, (label, colour, marker) in CURVES.items():
            right = tally[name] * tally["count"]
            # Jeffreys' interval of a share.
            bounds = [
                special.betaincinv(right + 0.5, tally["count"] - right + 0.5, q) for q in (0.025, 0.975)
            ]
            axes.vlines(tally["frequency"], bounds[0], bounds[1], colour, linewidth=0.7)
            shown = {"frequency": tally["frequency"], "vertices": tally["count"], "share": tally[name]}
            add_numbers(figure, scenario=scenario, right=label, **shown, ci_low=bounds[0], ci_high=bounds[1])
            axes.plot(tally["frequency"], tally[name], marker=marker, color=colour, label=label)
        axes.set(title=title_of(scenario), xlabel="Support frequency", ylabel="Share that is right", aspect=1)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(CURVES))
    return figure
