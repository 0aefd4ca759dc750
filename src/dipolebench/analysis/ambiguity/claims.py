"""The claims of the slides of Bekhti et al. (2019), judged over many random problems.

Every check rests on a share of problems, and holds if its exact 95% interval is above a half. A comparison of
two things counts only the problems in which they differ.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import xarray as xr
from scipy import special

from dipolebench.analysis.claims.claim import NOT_RUN, Check, Claim, describe, resamples, verdict
from dipolebench.analysis.statistics.student import ALPHA
from dipolebench.arrays import Array

SOURCE = "the slides of Bekhti et al. 2019"
NEEDS = "an interval above 50%"
PUBLISHED_SWITCH_STEPS = 1.63
# Values this close, relatively, are a tie: solvers reach the same minimum only to about this.
TIE = 1e-6
# A mirrored twin counts as found if it is at least this common, relative to the mode.
TWIN = 0.5
# With fewer problems no interval can exclude a half, so a claim could only fail.
FEWEST_PROBLEMS = 6


def most(label: str, holds: Array | xr.DataArray) -> Check:
    """Whether something holds in most problems."""
    wins = np.asarray(holds, bool)
    interval, above = _above_half(wins, np.ones_like(wins))
    return Check(f"{label} in {wins.sum()} of {len(wins)}{interval}", above, NEEDS)


def lower(label: str, first: Array | xr.DataArray, second: Array | xr.DataArray) -> Check:
    """Whether `first` is below `second` more often than above it: a sign test."""
    a, b = np.asarray(first, float), np.asarray(second, float)
    differ = ~np.isclose(a, b, rtol=TIE, atol=0)
    wins = differ & (a < b)
    interval, above = _above_half(wins, differ)
    tally = f"{wins.sum()}, the reverse in {np.sum(differ & ~wins)}{interval}, a tie in {np.sum(~differ)}"
    return Check(f"{label} in {tally}", above, NEEDS)


def _above_half(wins: Array, counted: Array) -> tuple[str, Array]:
    """Clopper and Pearson's interval, and whether it is above a half in each resample of the problems."""
    k, n = np.array([wins, counted]) @ resamples(len(wins)).T
    low = np.where(k > 0, special.betaincinv(k, n - k + 1, ALPHA / 2), 0)
    high = np.where(k < n, special.betaincinv(k + 1, n - k, 1 - ALPHA / 2), 1)
    return f", {k[0] / n[0]:.0%} [{low[0]:.0%}, {high[0]:.0%}]" if n[0] else "", low > 0.5


def _judge(
    n_problems: int,
    name: str,
    claim: str,
    paper: str,
    place: str,
    *parts: Sequence[Check],
    figure: str,
    note: str = "",
) -> Claim:
    measured, source = "; ".join(filter(None, [describe(parts), note])), f"{SOURCE}, {place}"
    if n_problems < FEWEST_PROBLEMS:
        measured += f"; a verdict needs {FEWEST_PROBLEMS} problems or draws"
        return Claim(claim, paper, measured, NOT_RUN, source, name)
    result, stability = verdict(parts)
    return Claim(claim, paper, measured, result, source, name, stability, figure)


def toy_claims(problems: xr.Dataset) -> list[Claim]:
    l1, half = problems.sel(solver="l1"), problems.sel(solver="l1/2")
    commonest, uniform = problems["commonest_is_true"], problems["uniform_is_true"]
    judge = partial(_judge, len(commonest), figure="example_modes")
    return [
        judge(
            "l_half_sparser",
            "At 1% noise, l1/2 gives fewer sources and a closer fit than l1.",
            "both, in one problem",
            "1-D example",
            [most("fewer sources", half["low_noise_sources"] < l1["low_noise_sources"])],
            [most("closer fit", half["low_noise_misfit"] < l1["low_noise_misfit"])],
            figure="example_penalties",
        ),
        judge(
            "no_support_recovery",
            "At 20% noise, no penalty gives the true support.",
            "none, in one problem",
            "1-D example",
            [most("none with l1", ~l1["path_has_truth"]), most("none with l1/2", ~half["path_has_truth"])],
            figure="example_penalties",
        ),
        judge(
            "local_minima",
            "The l1/2 objective has several local minima.",
            "several, in one problem",
            "1-D example",
            [most("more than one", problems["n_modes"] > 1)],
            note=f"median {problems['n_modes'].median():g} found",
            figure="example_penalties",
        ),
        judge(
            "sampled_starts_1d",
            "In 1-D, sampled starts reach a lower objective than the uniform start.",
            "sampling improves the start",
            "conclusion",
            [lower("lower", problems["best_objective"], problems["uniform_objective"])],
            figure="example_penalties",
        ),
        judge(
            "commonest_mode",
            "The commonest mode is the true support more often than the uniform start's solution is.",
            "frequencies shown for one problem",
            "1-D example",
            [lower("only the mode is true", uniform, commonest)],
            note=f"true in {int(commonest.sum())} against {int(uniform.sum())}",
        ),
        judge(
            "against_traditional",
            "Support frequency ranks the true sources higher than the posterior's mean over its SD does.",
            "both shown for one problem",
            "1-D example",
            [lower("higher", problems["rank_by_frequency"], problems["rank_by_z_score"])],
        ),
        judge(
            "mobility",
            "In 1-D, the published sampler moves quickly between modes.",
            f"a switch every {PUBLISHED_SWITCH_STEPS} steps",
            "1-D example",
            [most("under twice as many steps", problems["gibbs_switch_steps"] < 2 * PUBLISHED_SWITCH_STEPS)],
            note=f"median {problems['gibbs_switch_steps'].median():.2f} steps",
        ),
        judge(
            "mirrored_twins",
            "With mirrored columns, the chain finds a mode's twin too.",
            "every mode has a twin",
            "symmetric example",
            [most("the commonest mode's twin is at least half as common", problems["twin_ratio"] >= TWIN)],
        ),
    ]


def simulation_claims(draws: xr.Dataset) -> list[Claim]:
    few, meg, both = (draws.sel(sensors=name) for name in ("meg102", "meg306", "meg306_eeg"))

    def medians(name: str, first: Array | xr.DataArray, second: Array | xr.DataArray) -> str:
        return f"median {name} {np.median(first):.1f} against {np.median(second):.1f}"

    best = f"the best of {int(meg['n_samples'][0])} starts"
    exact = f"the uniform start finds the true support in {int((meg['uniform_distance_mm'] == 0).sum())}"
    distances = meg["best_distance_mm"], meg["uniform_distance_mm"]
    judge = partial(_judge, len(distances[0]), figure="modes_draws")
    return [
        judge(
            "sampled_starts_objective",
            "With 306 MEG sensors, sampled starts reach a lower objective than the uniform start.",
            "lower, in one data set",
            "simulated data",
            [lower(f"{best} is lower", meg["best_objective"], meg["uniform_objective"])],
            note=exact,
        ),
        judge(
            "sampled_starts_distance",
            "With 306 MEG sensors, the lowest sampled mode is nearer the sources than the uniform start's.",
            "nearer, in one data set",
            "simulated data",
            [lower(f"{best} is nearer", *distances)],
            note=f"{medians('distance in mm', *distances)}; {exact}",
        ),
        judge(
            "fewer_sensors",
            "Fewer sensors make the solution more ambiguous.",
            "more, in one data set",
            "simulated data",
            [lower("more spread with 102 than 306", meg["spread_mm"], few["spread_mm"])],
            note=medians("spread in mm", few["spread_mm"], meg["spread_mm"]),
        ),
        judge(
            "adding_eeg",
            "Adding EEG to MEG makes the solution less ambiguous, here in a simulation.",
            "less, in one auditory recording",
            "auditory data",
            [lower("less spread with EEG", both["spread_mm"], meg["spread_mm"])],
            note=medians("spread in mm", both["spread_mm"], meg["spread_mm"]),
        ),
    ]
