"""The one rule for which method is best, in a condition of the study or in a scenario."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dipolebench.analysis.claims.checks import GOOD, TOLERANCE
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM, defined_mean
from dipolebench.analysis.statistics.student import ALPHA, bonferroni, t_test
from dipolebench.arrays import Array

RULE = (
    "The best method has the highest mean of SAI (no false sources) and recall (no missed ones) within "
    f"{SEARCH_SIZE_MM:g} mm. Where that mean is under {GOOD:g}, no method is good. "
    f"A method is level with the best if it is not significantly behind, nor by more than {TOLERANCE:g}."
)


class Advice(NamedTuple):
    """Methods are given by their row in the scores."""

    best: int
    sai: float
    recall: float
    level: list[int]  # those that are behind it neither significantly nor far, best first

    @property
    def is_good(self) -> bool:
        return (self.sai + self.recall) / 2 >= GOOD


def advise(sai: Array, recall: Array, told_n_sources: Sequence[bool]) -> Advice:
    """Apply `RULE` to paired scores (methods, data sets), which are NaN where a method did not run.

    A method that was told the number of sources is the best only if all were: a user cannot tell it that.
    """
    merit = (sai + recall) / 2
    means = defined_mean(merit)
    order = [i for i in np.argsort(-means, kind="stable").tolist() if not np.isnan(means[i])]
    best = min(order, key=lambda i: told_n_sources[i])
    test = t_test(merit[best] - merit)
    behind = (test.mean > 0) & (bonferroni(test.p, max(1, len(order) - 1)) < ALPHA)
    behind |= test.mean > TOLERANCE  # few data sets make no difference significant
    level = [i for i in order if i != best and not behind[i]]
    return Advice(best, float(defined_mean(sai[best])), float(defined_mean(recall[best])), level)
