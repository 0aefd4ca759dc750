"""The claims of the abstract and of the opening of the results."""

from dipolebench.analysis.claims.checks import Statement, above, at_least, below, near
from dipolebench.analysis.claims.terms import (
    ARD,
    EBB,
    GS,
    MESH_MM,
    MNM,
    SPARSE,
    UNILATERAL,
    correlation_loss,
    ebb_loses_more,
    lead,
    sai,
)
from dipolebench.analysis.statistics.groups import (
    ALL,
    HIGH_SNRS,
    LOW,
    LOW_SNRS,
    ONE,
    SEVERAL,
    SNRS,
    THREE,
    TWO,
)

STATEMENTS = (
    Statement(
        "mnm_only_single",
        "abstract",
        "MNM works for one source and not for several.",
        "effective for one source only",
        lambda s: [at_least("SAI, one source", sai(s, MNM, ONE)), below("several", sai(s, MNM, SEVERAL))],
    ),
    Statement(
        "ebb_millimetres",
        "abstract",
        "At high SNR, EBB finds weakly correlated sources to within a few millimetres.",
        "a few mm",
        lambda s: [at_least("SAI at 5 mm, 0 and 10 dB", sai(s, EBB, LOW, HIGH_SNRS, MESH_MM))],
    ),
    Statement(
        "sparse_resist_noise",
        "abstract",
        "Noise costs ARD and GS less accuracy than it costs EBB.",
        "more robust",
        lambda s: ebb_loses_more(s, ALL),
    ),
    Statement(
        "sparse_resist_correlation",
        "abstract",
        "Correlated sources cost ARD and GS less accuracy than they cost EBB.",
        "less affected",
        lambda s: [
            above(
                f"SAI that ebb loses beyond {m}",
                correlation_loss(s, EBB, SEVERAL) - correlation_loss(s, m, SEVERAL),
            )
            for m in SPARSE
        ],
    ),
    Statement(
        "sparse_centimetre",
        "abstract",
        "From -10 dB up, ARD and GS are accurate to about a centimetre, and no better.",
        "about 1 cm",
        lambda s: [
            *(at_least(f"{m}, SAI at 14 mm", sai(s, m, ALL, SNRS[2:])) for m in SPARSE),
            *(below(f"{m}, at 5 mm", sai(s, m, ALL, SNRS[2:], MESH_MM)) for m in SPARSE),
        ],
    ),
    Statement(
        "bilateral_no_effect",
        "abstract",
        "Bilateral priors leave the accuracy of ARD and GS as it is.",
        "no difference",
        lambda s: [
            near(*lead(s, m, UNILATERAL[m], where, score=score, note=score.upper()), 0)
            for m in SPARSE
            for score, where in (("sai", ALL), ("tai", SEVERAL))
        ],
    ),
    Statement(
        "ard_like_gs",
        "results",
        "ARD and GS have much the same SAI in every kind of configuration.",
        "similar",
        lambda s: [
            near(*lead(s, ARD, GS, where, note=note), 0)
            for note, where in (("one source", ONE), ("two", TWO), ("three", THREE))
        ],
    ),
    Statement(
        "sparse_search_size",
        "results",
        "ARD and GS score less when the search size shrinks.",
        "accuracy falls",
        lambda s: [
            above(f"{m}, SAI at 14 mm less that at 5 mm", sai(s, m, ALL) - sai(s, m, ALL, SNRS, MESH_MM))
            for m in SPARSE
        ],
    ),
    Statement(
        "ebb_all_or_nothing",
        "results",
        "EBB is almost perfect at high SNR and poor at low SNR.",
        "close to 1, then a quick fall",
        lambda s: [
            near("SAI at 0 and 10 dB", sai(s, EBB, ALL, HIGH_SNRS), 1),
            below("at -30 and -20 dB", sai(s, EBB, ALL, LOW_SNRS)),
        ],
    ),
    Statement(
        "mnm_degrades",
        "results",
        "MNM loses accuracy when sources are added.",
        "a rapid fall",
        lambda s: [
            above(f"SAI lost with {count} sources", sai(s, MNM, ONE) - sai(s, MNM, where))
            for count, where in (("two", TWO), ("three", THREE))
        ],
    ),
)
