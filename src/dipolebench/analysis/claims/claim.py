"""A row of `claims.csv`, and the rule that gives its verdict."""

from collections.abc import Iterable
from typing import NamedTuple

VERDICTS = REPRODUCED, PARTLY, NOT_REPRODUCED, NOT_RUN = "reproduced", "partly", "not reproduced", "not run"


class Claim(NamedTuple):
    claim: str  # one sentence
    paper: str  # the paper's value
    measured: str  # ours with its interval, or what is missing
    verdict: str
    source: str  # the paper and the place in it
    id: str  # a short name that stays the same


def verdict(checks: Iterable[bool | None]) -> str:
    """Each check holds, fails, or is None because its conditions were not run."""
    results = list(checks)
    if not results or None in results:
        return NOT_RUN
    if all(results):
        return REPRODUCED
    return PARTLY if 2 * sum(map(bool, results)) >= len(results) else NOT_REPRODUCED
