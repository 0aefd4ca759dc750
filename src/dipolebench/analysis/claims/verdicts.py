"""Judge every claim, in the paper's order."""

from dipolebench.analysis.claims import evidence, overall, spatial, temporal
from dipolebench.analysis.claims.claim import Claim
from dipolebench.analysis.statistics.scores import Scores

FIGURES = {
    overall: "sai_against_snr",
    spatial: "sai_against_snr",
    temporal: "tai_against_snr",
    evidence: "free_energy",
}
STATEMENTS = tuple(
    each._replace(figure=each.figure or figure)
    for part, figure in FIGURES.items()
    for each in part.STATEMENTS
)


def judge(scores: Scores) -> list[Claim]:
    return [statement.judge(scores) for statement in STATEMENTS]
