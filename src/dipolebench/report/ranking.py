"""The methods ranked in every case that a reader can pick. The page only looks a case up."""

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dipolebench.analysis.claims.checks import GOOD
from dipolebench.analysis.labels import decibels, method_label, number
from dipolebench.analysis.statistics.advice import advise
from dipolebench.analysis.statistics.scenario_scores import first_sources, level_of
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM, defined_mean
from dipolebench.analysis.statistics.student import clustered, t_test
from dipolebench.arrays import Array
from dipolebench.simulation.configurations import CONFIGURATIONS
from dipolebench.simulation.courses import HIGH_CORRELATION, LOW_CORRELATION
from dipolebench.simulation.scenarios import EFFECTS, effects_of, title_of

if TYPE_CHECKING:
    import xarray as xr

CHOICES = ("Scenario", "Head", "Sources", "Noise")
NAMED_CASES = 6  # in a headline, which only counts the winners of more
STUDY = "Ideal (the study)"
SNR = "Signal-to-noise ratio (SNR) of one trial. Lower is noisier."
AMPLITUDE = "The strength of a source, in fixed noise: weaker is harder."
# Settings that hold in every scenario.
OWN_CONDITIONS = {
    "true_head": "data from your true head",
    "noise": "your own noise",
    "amplitude_nam": "noise of a fixed physical size",
    "region": "sources in your region only",
}


def ranking(cube: "xr.Dataset", meanings: Mapping[str, str]) -> dict[str, Any]:
    """From the cube of either target. `meanings` says in a line what each method is."""
    is_study, settings = "scenario" not in cube.dims, json.loads(cube.attrs["settings"])
    level = level_of(cube)
    absent = {"scenario": ["ideal"], "head": [head_title(settings.get("head"))]}
    both = cube[["sai", "recall"]].sel(search_size_mm=SEARCH_SIZE_MM, method="nearest").to_dataarray()
    both = both.expand_dims({name: values for name, values in absent.items() if name not in both.dims})
    both = both.transpose("scenario", "head", "variable", "method", "configuration", level, "location")
    scenarios, heads, names, configurations, levels = (
        both[name].values.tolist() for name in ("scenario", "head", "method", "configuration", level)
    )
    told = cube["told_n_sources"].values.astype(bool).tolist()
    labels = list(map(method_label, names, told))
    level_titles = [decibels(x) if level == "snr_db" else f"{number(x)} nA m" for x in levels]
    axes = (
        [
            (STUDY if is_study else title_of(name), _scenario(name, settings), i)
            for i, name in enumerate(scenarios)
        ],
        [(name, "The sensors and anatomy that were simulated.", i) for i, name in enumerate(heads)],
        _options([CONFIGURATIONS[name].title for name in configurations], map(_sources, configurations)),
        _options(level_titles, [SNR if level == "snr_db" else AMPLITUDE] * len(levels)),
    )
    # Data sets that share their first source are not independent.
    first = cube["location"] if is_study else first_sources(cube)
    one = both.isel(variable=0, method=0, drop=True)
    cases, values, places = [], both.values, first.broadcast_like(one).transpose(*one.dims).values
    for options in itertools.product(*axes):
        titles, _, (scenario, head, sources, noise) = zip(*options, strict=True)
        scores = values[scenario, head][:, :, sources, noise].reshape(2, len(names), -1)
        if not np.isnan(scores).all():
            sai, recall = clustered(scores, places[scenario, head, sources, noise].ravel())
            cases.append({"choice": titles, **_case(sai, recall, labels, told)})
    return {
        "cases": cases,
        "options": [{title: meaning for title, meaning, _ in axis} for axis in axes],
        "methods": {label: meanings.get(name, "") for name, label in zip(names, labels, strict=True)},
    }


def scenarios_headline(ranked: Mapping[str, Any]) -> str:
    """Who wins the scenarios of a `ranking`, each over all its sources and noise."""
    scenarios, heads, sources, noise = map(list, ranked["options"])
    cases = [case for case in ranked["cases"] if tuple(case["choice"][2:]) == (sources[0], noise[0])]
    ran = f"Ran {count(len(ranked['methods']), 'method')} in {count(len(scenarios), 'simulated scenario')}"
    ran += f" on each of {len(heads)} heads" * (len(heads) > 1)
    if len(cases) > NAMED_CASES:
        return f"{ran}: {wins([case['good'] for case in cases], ranked['methods'])}."
    best = []
    for case in cases:
        where = [title for title, axis in zip(case["choice"], (scenarios, heads), strict=False) if axis[1:]]
        method, _, score, interval, *_ = case["rows"][0]
        best.append(
            f"{method} {score}" + f" ({interval})" * bool(interval) + f" for {', '.join(where)}" * bool(where)
        )
    return f"{ran}. The best mean of SAI and recall, which is good from {GOOD:g}: {'; '.join(best)}."


def wins(good: Sequence[str | None], meanings: Mapping[str, str]) -> str:
    """`good` has the best method of each case, or None where even that is not good."""
    found: list[str] = []
    for name, n in Counter(filter(None, good)).most_common():
        # A meaning's first clause says what the name stands for.
        gloss = re.split(r" \(|[:,]|\.$| as ", meanings.get(name, ""))[0]
        gloss = re.sub(r"^[A-Z](?=[a-z ])", lambda capital: capital[0].lower(), gloss)
        found.append(f"{name} in {n}" if found else f"{name}{f' ({gloss})' * bool(gloss)} is best in {n}")
    return ", ".join(found + [f"no method is good in {good.count(None)}"] * (None in good))


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


def head_title(head: Mapping[str, Any] | None) -> str:
    """Of the `head` section of a config."""
    kinds = {
        "meg": "MEG {}",
        "opm": "{} OPMs",
        "eeg": "EEG {}",
        "recording": "{}",
        "forward": "{}",
        "bem": "{}",
    }
    named = [kind.format(Path(str(head[key])).name) for key, kind in kinds.items() if head and head.get(key)]
    return " + ".join(named) or "MEG ctf275"


def _options(titles: list[str], meanings: Iterable[str]) -> list[tuple[str, str, slice]]:
    """Each with its meaning and its part of the axis; first of all, the whole axis."""
    each = [(t, m, slice(i, i + 1)) for i, (t, m) in enumerate(zip(titles, meanings, strict=True))]
    if len(each) == 1:
        return each
    if each[0][1] == each[1][1]:
        return [(f"All, {titles[0]} to {titles[-1]}", each[0][1], slice(None)), *each]
    return [
        (f"All {len(each)} kinds", "How many are active at once, where, and how alike.", slice(None)),
        *each,
    ]


def _sources(name: str) -> str:
    kind = CONFIGURATIONS[name]
    if kind.n_sources == 1:
        return "One active point on the cortex."
    places = "mirrored places in the two hemispheres" if kind.symmetric else "unrelated places"
    alike = f"alike (r > {HIGH_CORRELATION})" if kind.correlated else f"unlike (|r| < {LOW_CORRELATION})"
    return f"At {places}, with time courses that are {alike}."


def _scenario(name: str, settings: Mapping[str, Any]) -> str:
    parts = [effect.meaning for key, effect in EFFECTS.items() if key in effects_of(name)]
    parts += [meaning for key, meaning in OWN_CONDITIONS.items() if settings.get(key)]
    if parts:
        return f"With {'; '.join(parts)}."
    return "An exact head model and white noise, which favour sharp methods."


def _case(sai: Array, recall: Array, labels: list[str], told: list[bool]) -> dict[str, Any]:
    advice, test = advise(sai, recall, told), t_test((sai + recall) / 2)
    bounds = np.where(test.n > 1, [test.ci_low, test.mean, test.ci_high], test.mean).clip(0, 1).T.tolist()
    means = defined_mean(np.array([sai, recall])).T.tolist()
    rows = []
    for i in sorted(np.flatnonzero(test.n).tolist(), key=lambda i: (i != advice.best, -test.mean[i])):
        low, mean, high = (f"{x:.2f}" for x in bounds[i])
        standing = "best" if i == advice.best else "level" * (i in advice.level)
        interval = f"{low} to {high}" * int(test.n[i] > 1)
        rows.append([labels[i], standing, mean, interval, *(f"{x:.2f}" for x in means[i]), low, high])
    best, n = labels[advice.best], int(test.n[advice.best])
    answer = f"Use {best}." if advice.is_good else f"No method is good here. The least bad is {best}."
    if len(rows) == 1:
        answer = f"{best}, the only method, is {'' if advice.is_good else 'not '}good here."
    elif advice.level:
        answer += f" Level with it: {', '.join(labels[i] for i in advice.level)}."
    good = best if advice.is_good else None
    return {"answer": answer, "good": good, "basis": f"Means over {count(n, 'location')}.", "rows": rows}
