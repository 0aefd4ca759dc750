"""The paper's words as selections from a cube. An array holds one value for each location."""

from collections.abc import Iterator, Sequence

from dipolebench.analysis.claims.checks import above
from dipolebench.analysis.claims.claim import Check
from dipolebench.analysis.labels import decibels
from dipolebench.analysis.statistics.groups import (
    ALL,
    ASYMMETRIC,
    HIGH,
    LOW,
    ONE,
    SEVERAL,
    SNRS,
    THREE,
    TWO,
    both,
)
from dipolebench.analysis.statistics.scores import SEARCH_SIZE_MM, Scores
from dipolebench.arrays import Array

# Where the paper does not say which library it used, it is the one of its Figure 6, with bilateral priors.
MNM, EBB, ARD, GS = SCHEMES = "mnm", "ebb", "ard_bi", "gs_bi"
SPARSE = ARD, GS
UNILATERAL = {ARD: "ard_uni", GS: "gs_uni"}
MESH_MM = 5.0  # the mean distance between vertices
MINUS = "\N{MINUS SIGN}"
POOL_NAMES = {
    ALL: "all configurations",
    ONE: "one source",
    TWO: "two sources",
    THREE: "three sources",
    SEVERAL: "several sources",
    LOW: "low correlation",
    HIGH: "high correlation",
}

Names = Sequence[str]
Snrs = Sequence[float]


def sai(s: Scores, method: str, where: Names, snrs: Snrs = SNRS, size_mm: float = SEARCH_SIZE_MM) -> Array:
    return s.by_location("sai", method, where, snrs, size_mm)


def tai(s: Scores, method: str, where: Names, snrs: Snrs = SNRS, size_mm: float = SEARCH_SIZE_MM) -> Array:
    return s.by_location("tai", method, where, snrs, size_mm)


def each_snr(
    s: Scores, score: str, method: str, where: Names, snrs: Snrs = SNRS, size_mm: float = SEARCH_SIZE_MM
) -> Iterator[tuple[str, Array]]:
    """A method's score at each SNR, with a label."""
    for snr in snrs:
        label = f"{score.upper()} of {method} at {size_mm:g} mm, {condition(where, snr)}"
        yield label, s.by_location(score, method, where, [snr], size_mm)


def leads(
    s: Scores, a: str, b: str, where: Names, snrs: Snrs = SNRS, score: str = "sai"
) -> Iterator[tuple[str, Array]]:
    """How far method `a` is ahead of `b` at each SNR, with a label."""
    for snr in snrs:
        difference = s.by_location(score, a, where, [snr]) - s.by_location(score, b, where, [snr])
        yield f"{score.upper()} of {a} {MINUS} {b}, {condition(where, snr)}", difference


def leads_by_configuration(s: Scores, a: str, b: str, where: Names) -> Iterator[tuple[str, Array]]:
    """The lead in SAI in each configuration and SNR, as the paper's Figure 10 tests it."""
    for name in where:
        yield from leads(s, a, b, [name])


def condition(where: Names, snr_db: float) -> str:
    return f"{POOL_NAMES.get(tuple(where)) or ' and '.join(where)}, {decibels(snr_db)}"


def noise_loss(s: Scores, method: str, where: Names) -> Array:
    """The SAI lost between the highest SNR and the lowest."""
    return sai(s, method, where, SNRS[-1:]) - sai(s, method, where, SNRS[:1])


def ebb_loses_more(s: Scores, where: Names) -> list[Check]:
    """The checks that noise costs EBB more than it costs ARD, and more than it costs GS."""
    lost = noise_loss(s, EBB, where)
    return [above(f"SAI that ebb loses beyond {m}", lost - noise_loss(s, m, where)) for m in SPARSE]


def correlation_loss(s: Scores, method: str, where: tuple[str, ...]) -> Array:
    return sai(s, method, both(where, LOW)) - sai(s, method, both(where, HIGH))


def third_source_losses(
    s: Scores, method: str, snrs: Snrs = SNRS, score: str = "sai"
) -> Iterator[tuple[str, Array]]:
    """Two asymmetric sources less three at each SNR, with a label."""
    for snr in snrs:
        two, three = (s.by_location(score, method, where, [snr]) for where in (both(TWO, ASYMMETRIC), THREE))
        yield f"{score.upper()} that {method} loses at {decibels(snr)}", two - three
