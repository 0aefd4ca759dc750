"""A row of `claims.csv`, and the rule that gives its verdict and stability."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from dipolebench.arrays import Array

VERDICTS = REPRODUCED, PARTLY, NOT_REPRODUCED, NOT_RUN = "reproduced", "partly", "not reproduced", "not run"
# A verdict with less stability is a close call.
FIRM = 0.99
# A stability of 0.99 then has a standard error of 0.002.
RESAMPLES = 2000


class Claim(NamedTuple):
    claim: str  # one sentence
    paper: str  # the paper's value
    measured: str  # ours with its interval, or what is missing
    verdict: str
    source: str  # the paper and the place in it
    id: str  # a short name that stays the same
    stability: float = math.nan  # the share of resamples with the same verdict; NaN if not run
    figure: str = ""  # the name of the figure that shows it

    @property
    def work(self) -> str:
        return self.source.partition(", ")[0]

    @property
    def is_firm(self) -> bool:
        return self.stability >= FIRM


class Check(NamedTuple):
    text: str
    holds: Array  # in each row of `resamples`
    needs: str = ""  # the threshold that decides it


@cache
def resamples(n: int) -> Array:
    """How often each of n units is drawn: (1 + RESAMPLES, n). The first row is the sample itself.

    Every check gets the same rows, so that the checks of a claim vary together as they would between studies.
    """
    drawn = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), RESAMPLES)
    return np.vstack([np.ones(n), drawn])


def verdict(parts: Sequence[Sequence[Check]]) -> tuple[str, float]:
    """The verdict and its stability. Each part is an effect that the claim needs, checked in each condition.

    A part that mostly fails refutes the claim, whatever the others do.
    """
    weakest = np.min([np.mean([check.holds for check in part], axis=0) for part in parts], axis=0)
    grades = np.select([weakest == 1, weakest >= 0.5], [0, 1], 2)
    return VERDICTS[grades[0]], float(np.mean(grades[1:] == grades[0]))


def describe(parts: Sequence[Sequence[Check]]) -> str:
    checks = [check for part in parts for check in part]
    tally = " and ".join(f"{sum(check.holds[0] for check in part)} of {len(part)}" for part in parts)
    texts = [
        f"{check.text} ({'holds' if check.holds[0] else 'fails'}: needs {check.needs})" for check in checks
    ]
    return "; ".join([f"{tally} checks hold", *texts] if len(checks) > 2 else texts)
