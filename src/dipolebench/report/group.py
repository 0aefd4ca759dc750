"""The report's section on the user's recordings."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dipolebench.analysis.group.accuracy import MISS_MM, ranking
from dipolebench.analysis.group.outcomes import (
    PEAKS_COUNTED,
    Outcome,
    counted,
    failures,
    split,
    status,
    tally,
)
from dipolebench.analysis.labels import number
from dipolebench.report.section import Block, Section, folded, heading, paragraph, picture, table, terms
from dipolebench.solvers.response import SIGNIFICANT

REGIONS_SHOWN, OPEN_ROWS = 6, 24
PLACES = {
    "MNI position": "A place in a standard brain, in mm to the right, to the front and up.",
    "Region": "Where a source most likely lies: in the AAL atlas (Tzourio-Mazoyer et al. 2002), or in the "
    "subject's own parcellation if one was given.",
}
COUNTED = (
    f"A recording has a response if its window holds more than noise (p < {SIGNIFICANT}), and only then do "
    f"its sources count here. Of a method that gives a map, the {PEAKS_COUNTED} largest peaks count. A "
    "region is counted once a subject, whose largest source in it gives the latency. These are "
    "descriptions, not tests. All sources are in recordings/sources.csv."
)
SCORED = (
    "Each of a recording's k true sources is matched to one of the k largest that a method found, and the "
    "error is their distance. A source that is left without a match is missed and counts as "
    f"{MISS_MM:g} mm, as does any larger error. Brackets hold 95% t intervals; that of the gap to the best "
    "method is paired. The numbers are in recordings/ranking.csv and recordings/errors.csv."
)


def group_section(group: list[Outcome], figures: Sequence[Path], settings: Mapping[str, Any]) -> Section:
    pictures = {path.stem: path for path in figures}
    ranked = list(split(ranking(group), lambda row: row["comparison"]).values())
    pools = split(
        (each for each in group if "error" not in each), lambda each: (each["label"], each["analysis"])
    )
    regions = {key: _regions(own) for key, own in pools.items()}
    headline = " ".join([tally(group), *map(_verdict, ranked)])
    failed, body = failures(group), [terms({**settings["meanings"], **PLACES})]
    summary = [table(["Recording", "Cause"], failed, "What failed. Mend it and run again.")] * bool(failed)
    if ranked:
        body += [heading("Error against the true positions"), paragraph(SCORED), *map(_ranking_table, ranked)]
        body += [*_without_truth(group), picture(pictures["group_errors"])]
    if pools:
        columns = ["Condition", "Method", "Subjects with a source", "Commonest region"]
        rows = [
            [*key, _share(list(filter(counted, own)), own), _commonest(regions[key], own)]
            for key, own in pools.items()
        ]
        body += [heading("Where and when"), paragraph(COUNTED), *_unplaced(group)]
        body += [_folded_if_long("Responses by condition", table(columns, rows))]
        body += [picture(pictures["group_sources"]), *_region_tables(regions, pools)]
    columns = ["Recording", "Condition", "Method", "Status", "Sources", "p", "Variance explained"]
    caption = "Under each name is the folder with its own page, figures and estimate."
    listed = table(columns, map(_status_row, group), caption)
    body += [heading("Each recording"), _folded_if_long(f"All {len(group)} analyses", listed)]
    return Section("Your recordings", summary, body, {"Settings": settings["entries"]}, headline)


def _folded_if_long(title: str, block: Block) -> Block:
    return folded(title, [block]) if len(block["rows"]) > OPEN_ROWS else block


def _share(some: list[Outcome], among: list[Outcome]) -> str:
    return " of ".join(str(len({each["subject"] for each in part})) for part in (some, among))


def _regions(pool: list[Outcome]) -> list[tuple[str, list[Outcome]]]:
    """Each region with one source a subject. The commonest come first, then those with larger sources."""
    sources = [
        source | {"subject": each["subject"], "order": order}
        for each in pool
        for order, source in enumerate(counted(each))
    ]
    named = sorted((source for source in sources if source["region"]), key=lambda source: source["order"])
    found = {
        region: [own[0] for own in split(alike, lambda source: source["subject"]).values()]
        for region, alike in split(named, _region).items()
    }
    return sorted(found.items(), key=lambda item: (-len(item[1]), sum(each["order"] for each in item[1])))


def _region(source: Outcome) -> str:
    return source["region"] + (f", power {source['power']}" if "power" in source else "")


def _commonest(regions: list[tuple[str, list[Outcome]]], pool: list[Outcome]) -> str:
    if not regions:
        return ""
    name, sources = regions[0]
    return f"{name}\n{_share(sources, pool)}" + ((latency := _latency(sources)) and f", at {latency} ms")


def _latency(sources: list[Outcome]) -> str:
    times = 1000 * np.array([source["latency_s"] for source in sources])
    if np.isnan(times).any():  # induced power has none
        return ""
    low, middle, high = (number(value, ".0f") for value in np.quantile(times, [0, 0.5, 1]))
    return middle + f" ({low} to {high})" * (low != high)


def _region_tables(regions: Mapping[Any, Any], pools: Mapping[Any, list[Outcome]]) -> list[Block]:
    rows = [
        [*key, region, _share(own, pools[key]), _latency(own), _centre(own)]
        for key, found in regions.items()
        for region, own in found[:REGIONS_SHOWN]
    ]
    columns = [
        "Condition",
        "Method",
        "Region",
        "Subjects",
        "Median latency, ms (range)",
        "Mean MNI position, mm",
    ]
    listed = table(
        columns, rows, f"The regions with most subjects, up to {REGIONS_SHOWN} a condition and method."
    )
    return [_folded_if_long("Subjects in each region", listed)] if rows else []


def _centre(sources: list[Outcome]) -> str:
    return ", ".join(number(np.mean([each[f"mni_{axis}_mm"] for each in sources]), ".0f") for axis in "xyz")


def _unplaced(group: list[Outcome]) -> list[Block]:
    names = {e["recording"]: None for e in group if any(math.isnan(s["mni_x_mm"]) for s in e["sources"])}
    remedy = "Give `subjects_dir` for MNI coordinates and regions of those with their own forward model"
    return [paragraph(f"{remedy}: {', '.join(names)}.")] if names else []


def _without_truth(group: list[Outcome]) -> list[Block]:
    names = {
        f"{e['recording']} ({e['condition']})": None for e in group if e["truth"] == [] and "error" not in e
    }
    text = (
        f"The table of true positions has no row for {len(names)}, which are not scored: {', '.join(names)}."
    )
    return [paragraph(text)] if names else []


def _status_row(each: Outcome) -> list[str]:
    said = "\n".join([status(each), *each["warnings"], *filter(None, [each.get("unscored")])])
    row = [f"{each['recording']}\n{each['folder']}", each["condition"], each["analysis"], said]
    if "error" in each:
        return [*row, "", "", ""]
    p = "<\N{NO-BREAK SPACE}0.001" if each["p_value"] < 0.001 else f"{each['p_value']:.2g}"
    return [*row, str(len(each["sources"])), p, number(each["explained_variance"], ".0%")]


def _interval(mean: float, low: float, high: float) -> str:
    return number(mean, ".1f") + (
        "" if math.isnan(high) else f" [{number(low, '.1f')}, {number(high, '.1f')}]"
    )


def _verdict(rows: list[dict[str, Any]]) -> str:
    best, others = rows[0], rows[1:]
    error = _interval(best["mean_error_mm"], best["ci_low"], best["ci_high"])
    text = f"{best['method']} has {'the smallest mean error,' if others else 'a mean error of'} {error} mm"
    close = ", ".join(row["method"] for row in others if not row["behind_ci_low"] > 0)
    return text + f", but these data do not tell it from {close}" * bool(close) + "."


def _ranking_table(rows: list[dict[str, Any]]) -> Block:
    cells = [
        [
            f"{row['rank']}. {row['method']}",
            _interval(row["mean_error_mm"], row["ci_low"], row["ci_high"]),
            _interval(row["behind_best_mm"], row["behind_ci_low"], row["behind_ci_high"]) * (row["rank"] > 1),
            number(row["median_error_mm"], ".1f"),
            f"{row['missed']} of {row['true_sources']}",
        ]
        for row in rows
    ]
    n, unit = rows[0]["n"], rows[0]["unit"]
    over = f"with 95% intervals over {n} {unit}s" if n > 1 else "in one condition, too few for an interval"
    columns = ["Method", "Mean error, mm", "Behind the best, mm", "Median, mm", "Missed"]
    return table(columns, cells, f"The methods by their distance from the true positions, {over}.")
