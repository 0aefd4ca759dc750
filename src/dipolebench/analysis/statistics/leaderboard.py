"""The methods of `robustness.nc` in order of merit, for each scenario and head."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from dipolebench.analysis.statistics.advice import advise
from dipolebench.analysis.statistics.scenario_scores import by_location, cases, labels
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM
from dipolebench.analysis.statistics.student import t_test
from dipolebench.scoring.scores import SCORES

if TYPE_CHECKING:
    import xarray as xr

# The columns of the LaTeX table, each with its decimals.
PRINTED = {"sai": 2, "recall": 2, "merged_recall": 2, "merged_error_mm": 1, "false_sources": 1, "roc_area": 2}
SHARES = ("merit", "sai", "recall", "merged_recall", "roc_area", "radius_coverage", "course_correlation")
SPECIAL = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "-": "-{}",  # two in a row would be a dash
}


def leaderboard_rows(cube: "xr.Dataset") -> Iterator[dict[str, Any]]:
    """Means over configurations, levels and locations, with 95% intervals. The best method comes first."""
    methods, told = labels(cube, "method"), cube["told_n_sources"].values.astype(bool).tolist()
    scores = {name: by_location(cube, name) for name in SCORES if name in cube and name != "free_energy"}
    for i, case in enumerate(cases(cube)):
        sai, recall = scores["sai"][i], scores["recall"][i]
        tests = {"merit": t_test((sai + recall) / 2)} | {name: t_test(x[i]) for name, x in scores.items()}
        advice, merit = advise(sai, recall, told), tests["merit"]
        order = sorted(np.flatnonzero(merit.n).tolist(), key=lambda j: (j != advice.best, -merit.mean[j]))
        for rank, j in enumerate(order, 1):
            standing = "best" if j == advice.best else "level" if j in advice.level else "behind"
            row = case | {"rank": rank, "method": methods[j], "standing": standing}
            row |= {"told_n_sources": told[j], "locations": int(merit.n[j])}
            for name, test in tests.items():
                limits = (-np.inf, 1) if name == "tai" else (0, 1 if name in SHARES else np.inf)
                low, high = np.clip([test.ci_low[j], test.ci_high[j]], *limits).tolist()
                row |= {name: float(test.mean[j]), f"{name}_ci_low": low, f"{name}_ci_high": high}
            yield row


def as_latex(rows: Sequence[dict[str, Any]]) -> str:
    """A table for each scenario and head, which needs only the package booktabs."""
    names = [name for name in PRINTED if name in rows[0]]
    titles = ["Method", *(SCORES[name].title + " (mm)" * name.endswith("_mm") for name in names)]
    lines = ["% Needs \\usepackage{booktabs}."]
    for case, members in groupby(rows, lambda row: [row[key] for key in ("scenario", "head") if key in row]):
        lines += [
            r"\begin{table}\centering\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\caption{{{_escaped(', '.join(case))}: means and 95\% intervals, at {SEARCH_SIZE_MM:g}~mm. "
            r"Bold: the best, or level with it. \dag: told the number of sources.}",
            rf"\begin{{tabular}}{{l{'r' * len(names)}}}\toprule",
            " & ".join(titles) + r" \\ \midrule",
        ]
        for row in members:
            name = _escaped(row["method"]) + r"\dag" * row["told_n_sources"]
            name = name if row["standing"] == "behind" else rf"\textbf{{{name}}}"
            lines.append(" & ".join([name, *(_cell(row, score) for score in names)]) + r" \\")
        lines += [r"\bottomrule\end{tabular}", r"\end{table}"]
    return "\n".join(lines) + "\n"


def _cell(row: dict[str, Any], name: str) -> str:
    mean, low, high = (f"{row[name + part]:.{PRINTED[name]}f}" for part in ("", "_ci_low", "_ci_high"))
    return "--" if mean == "nan" else mean if low == "nan" else f"{mean} [{low}, {high}]"


def _escaped(text: str) -> str:
    return "".join(SPECIAL.get(character, character) for character in text)
