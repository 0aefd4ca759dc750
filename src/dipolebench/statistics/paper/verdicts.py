"""Judge every claim, in the paper's order."""

from dipolebench.statistics.paper import evidence, overall, spatial, temporal
from dipolebench.statistics.scores import Scores
from dipolebench.tables.claim import Claim

STATEMENTS = overall.STATEMENTS + spatial.STATEMENTS + temporal.STATEMENTS + evidence.STATEMENTS


def judge(scores: Scores) -> list[Claim]:
    return [statement.judge(scores) for statement in STATEMENTS]
