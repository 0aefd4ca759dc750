"""The paper's words as selections from a cube. An array holds one value for each location."""

from collections.abc import Sequence

from dipolebench.analysis.claims.checks import Check, above
from dipolebench.analysis.statistics.groups import ASYMMETRIC, HIGH, LOW, SNRS, THREE, TWO, both
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM, Scores
from dipolebench.arrays import Array

# Where the paper does not say which library it used, it is the one of its Figure 6, with bilateral priors.
MNM, EBB, ARD, GS = SCHEMES = "mnm", "ebb", "ard_bi", "gs_bi"
SPARSE = ARD, GS
UNILATERAL = {ARD: "ard_uni", GS: "gs_uni"}
MESH_MM = 5.0  # the mean distance between vertices
MINUS = "\N{MINUS SIGN}"

Names = Sequence[str]
Snrs = Sequence[float]


def sai(s: Scores, method: str, where: Names, snrs: Snrs = SNRS, size_mm: float = SEARCH_SIZE_MM) -> Array:
    return s.by_location("sai", method, where, snrs, size_mm)


def tai(s: Scores, method: str, where: Names, snrs: Snrs = SNRS, size_mm: float = SEARCH_SIZE_MM) -> Array:
    return s.by_location("tai", method, where, snrs, size_mm)


def lead(
    s: Scores, a: str, b: str, where: Names, snrs: Snrs = SNRS, score: str = "sai", note: str = ""
) -> tuple[str, Array]:
    """How far method `a` is ahead of `b`, with a label."""
    difference = s.by_location(score, a, where, snrs) - s.by_location(score, b, where, snrs)
    return f"{a} {MINUS} {b}{note and ', '}{note}", difference


def noise_loss(s: Scores, method: str, where: Names) -> Array:
    """The SAI lost between the highest SNR and the lowest."""
    return sai(s, method, where, SNRS[-1:]) - sai(s, method, where, SNRS[:1])


def ebb_loses_more(s: Scores, where: Names) -> list[Check]:
    """The checks that noise costs EBB more than it costs ARD, and more than it costs GS."""
    lost = noise_loss(s, EBB, where)
    return [above(f"SAI that ebb loses beyond {m}", lost - noise_loss(s, m, where)) for m in SPARSE]


def correlation_loss(s: Scores, method: str, where: tuple[str, ...]) -> Array:
    return sai(s, method, both(where, LOW)) - sai(s, method, both(where, HIGH))


def third_source_loss(s: Scores, method: str, snrs: Snrs = SNRS, score: str = "sai") -> Array:
    return s.by_location(score, method, both(TWO, ASYMMETRIC), snrs) - s.by_location(
        score, method, THREE, snrs
    )
