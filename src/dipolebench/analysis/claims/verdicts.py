"""Judge every claim, in the paper's order."""

from dipolebench.analysis.claims import evidence, overall, spatial, temporal
from dipolebench.analysis.claims.claim import Claim
from dipolebench.analysis.statistics.scores import Scores

STATEMENTS = overall.STATEMENTS + spatial.STATEMENTS + temporal.STATEMENTS + evidence.STATEMENTS


def judge(scores: Scores) -> list[Claim]:
    return [statement.judge(scores) for statement in STATEMENTS]
