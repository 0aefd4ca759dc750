"""How far each method's sources lie from the true ones, and the methods in the order of that error."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from dipolebench.analysis.group.outcomes import Outcome, split
from dipolebench.analysis.statistics.student import t_test
from dipolebench.arrays import Array

# What a missed source counts as: no better than a guess. No error counts for more.
MISS_MM = 100.0
ERROR_COLUMNS = (
    "recording",
    "condition",
    "method",
    "frame",
    "true_x_mm",
    "true_y_mm",
    "true_z_mm",
    "error_mm",
)
RANKING_COLUMNS = (
    *("comparison", "rank", "method", "mean_error_mm", "ci_low", "ci_high", "median_error_mm"),
    *("behind_best_mm", "behind_ci_low", "behind_ci_high", "missed", "true_sources", "n", "unit"),
)


def errors_mm(outcome: Outcome) -> Array:
    """For each of k true sources, the distance to its own one of the k largest that were found, or NaN."""
    truth = np.array(outcome["truth"])
    largest = outcome["sources"][: len(truth)]
    found = np.reshape(
        [[each[f"{outcome['frame']}_{axis}_mm"] for axis in "xyz"] for each in largest], (-1, 3)
    )
    gaps, errors = np.linalg.norm(truth[:, None] - found, axis=2), np.full(len(truth), np.nan)
    rows, columns = linear_sum_assignment(gaps)
    errors[rows] = gaps[rows, columns]
    return errors


def comparisons(group: list[Outcome]) -> Iterator[dict[str, list[Outcome]]]:
    """For each set of methods that shares its data, each method's outcomes in the same order.

    Data on which every method failed are left out. A failure of some methods is their miss.
    """
    cases = split(
        (each for each in group if each["truth"]), lambda each: (each["recording"], each["condition"])
    )
    usable = [own for own in cases.values() if any("error" not in each for each in own)]
    for alike in split(usable, lambda own: tuple(each["analysis"] for each in own)).values():
        yield split((each for own in alike for each in own), lambda each: each["analysis"])


def error_rows(group: list[Outcome]) -> list[dict[str, Any]]:
    return [
        dict(
            zip(
                ERROR_COLUMNS,
                [each["recording"], each["condition"], name, each["frame"], *true, error],
                strict=True,
            )
        )
        | {"comparison": number}
        for number, methods in enumerate(comparisons(group), 1)
        for name, own in methods.items()
        for each in own
        for true, error in zip(each["truth"], errors_mm(each).tolist(), strict=True)
    ]


def ranking(group: list[Outcome]) -> list[dict[str, Any]]:
    """Best first. The conditions of one subject are not independent, so intervals are over subjects.

    With only one, such as a phantom, they are over its conditions.
    """
    rows = []
    for number, methods in enumerate(comparisons(group), 1):
        subjects = np.array([each["subject"] for each in next(iter(methods.values()))])
        unit = "subject" if len(set(subjects)) > 1 else "condition"
        units = np.unique(subjects, return_inverse=True)[1] if unit == "subject" else np.arange(len(subjects))
        errors = {name: list(map(errors_mm, own)) for name, own in methods.items()}
        means = {
            name: np.bincount(units, [np.fmin(each, MISS_MM).mean() for each in own]) / np.bincount(units)
            for name, own in errors.items()
        }
        order = sorted(means, key=lambda name: means[name].mean())
        for rank, name in enumerate(order, 1):
            own, behind = t_test(means[name]), t_test(means[name] - means[order[0]])
            each = np.concatenate(errors[name])
            sizes = [own.mean, np.maximum(own.ci_low, 0), own.ci_high, np.median(np.fmin(each, MISS_MM))]
            sizes += [behind.mean, behind.ci_low, behind.ci_high]
            values = [
                number,
                rank,
                name,
                *map(float, sizes),
                int(np.isnan(each).sum()),
                len(each),
                int(own.n),
                unit,
            ]
            rows.append(dict(zip(RANKING_COLUMNS, values, strict=True)))
    return rows
