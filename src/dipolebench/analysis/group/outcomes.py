"""What became of each recording, condition and method, and the one table of their sources."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from dipolebench.analysis.group.truth import true_positions
from dipolebench.analysis.labels import number
from dipolebench.errors import InputError
from dipolebench.solvers.response import SIGNIFICANT

# A job's outcome.json, and what `joined` adds to it.
Outcome = dict[str, Any]
T = TypeVar("T")

SUBJECT = ("subject", "sub", "participant", "patient")  # names of the wildcard
PEAKS_COUNTED = 3
ANALYSIS_COLUMNS = ("condition", "method", "sensors", "status", "p_value", "explained_variance", "source")
# A table without any source has these columns still.
SOURCE_COLUMNS = (
    *("head_x_mm", "head_y_mm", "head_z_mm", "radius95_mm", "mni_x_mm", "mni_y_mm", "mni_z_mm"),
    *("region", "latency_s", "amplitude_nam"),
)


def split(items: Iterable[T], by: Callable[[T], Any]) -> dict[Any, list[T]]:
    parts = defaultdict(list)
    for item in items:
        parts[by(item)].append(item)
    return dict(parts)


def joined(outcomes: list[Outcome], design: Mapping[str, Mapping[str, Any]]) -> list[Outcome]:
    """Adds each one's `subject`, `analysis`, the `label` of those that it is pooled with, and its `truth`."""
    group = [outcome | dict(design[outcome["recording"]]) for outcome in outcomes]
    sensors = {each["method"]["sensors"] for each in group}
    for alike in split(group, lambda each: each["condition"]).values():
        traits = list(map(_traits, alike))
        for each, own in zip(alike, traits, strict=True):
            apart = [text for key, text in own.items() if any(other.get(key) != text for other in traits)]
            each["label"] = ", ".join(filter(None, [each["condition"] or "unnamed", *apart]))
    for each in group:
        method, wildcards = each["method"], each["wildcards"]
        each["subject"] = next((wildcards[key] for key in SUBJECT if key in wildcards), each["recording"])
        each["analysis"] = method["name"] + f" ({method['sensors']})" * (len(sensors) > 1)
        try:
            each["truth"] = _truth(each) if each["truth"] else None
        except InputError as error:
            each["truth"], each["unscored"] = None, f"not scored: {error}"
    # A table may leave out a condition, but one that serves no recording at all has a misspelt name in it.
    for entry in split((each for each in group if "error" not in each), lambda each: each["entry"]).values():
        if all(each["truth"] == [] for each in entry):
            for each in entry:
                each["unscored"] = "not scored: no row of the table of true positions is for its conditions"
    return group


def _traits(outcome: Outcome) -> dict[str, str]:
    """What keeps results of one condition apart. Runs are pooled, and so are entries without a pattern."""
    wildcards, arguments = outcome["wildcards"], outcome["arguments"]
    start, end = (
        edge if arguments[key] is None else number(1000 * arguments[key])
        for key, edge in (("tmin", "start"), ("tmax", "end"))
    )
    traits = {"the entry": outcome["entry"] if wildcards else ""}
    if wildcards.keys() & set(SUBJECT):
        traits |= {key: f"{key} {value}" for key, value in wildcards.items() if key not in (*SUBJECT, "run")}
    band = "{:g} to {:g} Hz".format(*arguments["band"]) if arguments["band"] else ""
    return traits | {
        "the window": f"{start} to {end} ms",
        "the band": band,
        "the activity": arguments["activity"],
    }


def _truth(outcome: Outcome) -> list[list[float]]:
    truth, frame = outcome["truth"], outcome["frame"]
    if isinstance(truth, str):
        labels = {key: [value] for key, value in outcome["wildcards"].items()}
        labels |= {key: [outcome[key]] for key in ("recording", "subject")}
        labels["condition"] = [*labels.get("condition", ()), outcome["condition"]]
        truth = true_positions(truth, frame, labels)
    if truth and any(math.isnan(source[f"{frame}_x_mm"]) for source in outcome["sources"]):
        raise InputError("its own forward model has no MNI coordinates without `subjects_dir`")
    return truth


def counted(outcome: Outcome) -> list[dict[str, Any]]:
    """The sources that count for the group. A map has peaks in noise too, and only they lack a radius."""
    sources = outcome["sources"] if status(outcome) == "ok" else []
    return [
        each for i, each in enumerate(sources) if i < PEAKS_COUNTED or not math.isnan(each["radius95_mm"])
    ]


def status(outcome: Outcome) -> str:
    if "error" in outcome:
        return f"failed: {outcome['error']}"
    if outcome["p_value"] >= SIGNIFICANT:
        return "no response"
    return "ok" if outcome["sources"] else "no source"


def failures(group: list[Outcome]) -> list[tuple[str, str]]:
    """Each cause once a recording, with the conditions and methods that it struck unless it struck all."""
    found = []
    for name, own in split(group, lambda each: each["recording"]).items():
        for cause, struck in split(own, lambda each: each.get("error") or each.get("unscored")).items():
            parts = [dict.fromkeys(each[key] for each in struck) for key in ("condition", "analysis")]
            some = [
                ", ".join(part)
                for part, key in zip(parts, ("condition", "analysis"), strict=True)
                if len(part) < len({each[key] for each in own})
            ]
            found += [(name + f" ({'; '.join(some)})" * bool(some), cause)] * bool(cause)
    return found


def tally(group: list[Outcome]) -> str:
    names = {each["recording"] for each in group}
    failed, unscored = ({each["recording"] for each in group if key in each} for key in ("error", "unscored"))
    total = f"{len(names)} recording{'s' * (len(names) > 1)}"
    text = f"{len(failed)} of {total} failed, in whole or in part." if failed else f"{total} inverted."
    return text + f" {len(unscored)} could not be scored." * bool(unscored)


def source_table(group: list[Outcome]) -> tuple[list[str], list[dict[str, Any]]]:
    """Columns, and a row a source. An analysis without a source keeps a row, whose `status` says why."""
    measures = [key for each in group for source in each["sources"] for key in source] or SOURCE_COLUMNS
    fixed = [*ANALYSIS_COLUMNS, *dict.fromkeys(measures), "folder"]
    wildcards = {
        key: f"path_{key}" if key in (*fixed, "recording") else key
        for each in group
        for key in each["wildcards"]
    }
    columns, rows = ["recording", *wildcards.values(), *fixed], []
    for each in group:
        row = {column: each.get(column, "") for column in columns}
        row |= {wildcards[key]: value for key, value in each["wildcards"].items()}
        row |= {
            "method": each["method"]["name"],
            "sensors": each["method"]["sensors"],
            "status": status(each),
        }
        rows += [row | source | {"source": i} for i, source in enumerate(each["sources"], 1)] or [row]
    return columns, rows
