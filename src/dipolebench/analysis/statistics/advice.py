"""Which method to use in each condition."""

from typing import NamedTuple

import numpy as np

from dipolebench.analysis.claims.checks import GOOD, TOLERANCE
from dipolebench.analysis.statistics.scores import Scores, defined_mean
from dipolebench.analysis.statistics.student import ALPHA, bonferroni, t_test


class Advice(NamedTuple):
    best: str
    sai: float
    recall: float
    level: list[str]  # the methods that are behind it neither significantly nor far, best first

    @property
    def is_good(self) -> bool:
        return (self.sai + self.recall) / 2 >= GOOD


def advise(scores: Scores, configuration: str, snr_db: float) -> Advice:
    """Rank by the mean of SAI, which punishes false sources, and recall, which punishes missed ones.

    A method that was told the number of sources is the best only if all were: a user cannot tell it that.
    """
    place = slice(None), scores.configurations.index(configuration), scores.snrs.index(snr_db)
    sai, recall = scores.at("sai")[place], scores.at("recall")[place]
    merit = (sai + recall) / 2
    order = np.argsort(-defined_mean(merit), kind="stable").tolist()
    best = min(order, key=lambda i: scores.told[scores.methods[i]])
    test = t_test(merit[best] - merit)
    behind = (test.mean > 0) & (bonferroni(test.p, max(1, len(order) - 1)) < ALPHA)
    behind |= test.mean > TOLERANCE  # few locations make no difference significant
    level = [scores.methods[i] for i in order if i != best and not behind[i]]
    return Advice(
        scores.methods[best], float(defined_mean(sai[best])), float(defined_mean(recall[best])), level
    )
