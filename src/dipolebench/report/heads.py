"""The report's comparison of heads."""

import math
from typing import Any

import xarray as xr

from dipolebench.analysis.labels import method_label, number
from dipolebench.analysis.statistics.heads import ALL, difference_rows
from dipolebench.analysis.statistics.scenario_scores import labels, level_of
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM
from dipolebench.report.section import Block, folded, heading, paragraph, table
from dipolebench.simulation.scenarios import title_of

# Each with its heading and its format.
SHOWN = {
    "merged_recall": ("Change in merged recall", ".2f"),
    "merged_error_mm": ("In merged error (mm)", ".1f"),
}


def head_differences(cube: xr.Dataset) -> list[Block]:
    """Each head against the one before it. The tables of many scenarios are folded."""
    heads = labels(cube, "head") if "head" in cube.dims else []
    if len(heads) < 2:
        return []
    told = dict(zip(labels(cube, "method"), cube["told_n_sources"].values.tolist(), strict=True))
    cells: dict[str, dict[tuple[str, str], dict[str, str]]] = {}
    for row in difference_rows(cube):
        is_next = heads.index(row["head"]) == heads.index(row["other_head"]) + 1
        if is_next and row[level_of(cube)] == ALL and row["score"] in SHOWN:
            key = f"{row['other_head']} to {row['head']}", method_label(row["method"], told[row["method"]])
            cells.setdefault(row["scenario"], {}).setdefault(key, {})[row["score"]] = _change(row)
    blocks = [
        heading("What another head changes"),
        paragraph(
            "Means of paired differences on the same sources, with 95% intervals; recall is at "
            f"{SEARCH_SIZE_MM:g} mm. statistics/heads.csv has every pair, more scores and each level."
        ),
    ]
    for scenario, rows in cells.items():
        columns = ["Heads", "Method", *(title for title, _ in SHOWN.values())]
        shown = table(
            columns, [[*key, *map(row.__getitem__, SHOWN)] for key, row in rows.items()], title_of(scenario)
        )
        blocks.append(
            shown if len(cells) <= 2 or scenario == "other_head" else folded(title_of(scenario), [shown])
        )
    return blocks


def _change(row: dict[str, Any]) -> str:
    form, margin = SHOWN[row["score"]][1], row["ci_high"] - row["difference"]
    change = number(row["difference"], form) + f" ± {margin:{form}}" * math.isfinite(margin)
    return f"{change}\nfrom {number(row['other_mean'], form)} to {number(row['mean'], form)}"
