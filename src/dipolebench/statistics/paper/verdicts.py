"""Judge every claim, in the paper's order."""

from dipolebench.report.claim import Claim
from dipolebench.statistics.paper import evidence, overall, spatial, temporal
from dipolebench.statistics.scores import Scores

STATEMENTS = overall.STATEMENTS + spatial.STATEMENTS + temporal.STATEMENTS + evidence.STATEMENTS


def judge(scores: Scores) -> list[Claim]:
    return [statement.judge(scores) for statement in STATEMENTS]
