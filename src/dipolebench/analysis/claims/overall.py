"""The claims of the abstract and of the opening of the results."""

from dipolebench.analysis.claims.checks import Statement, above, at_least, near, poor, similar
from dipolebench.analysis.claims.terms import (
    ARD,
    EBB,
    GS,
    MESH_MM,
    MNM,
    SPARSE,
    UNILATERAL,
    correlation_loss,
    each_snr,
    ebb_loses_more,
    leads,
    sai,
)
from dipolebench.analysis.statistics.groups import (
    ALL,
    HIGH_SNRS,
    LOW,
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
        lambda s: [at_least(*x) for x in each_snr(s, "sai", MNM, ONE)],
        lambda s: [poor(*x) for where in (TWO, THREE) for x in each_snr(s, "sai", MNM, where)],
    ),
    Statement(
        "ebb_millimetres",
        "abstract",
        "At high SNR, EBB finds weakly correlated sources to within a few millimetres.",
        "a few mm",
        lambda s: [at_least(*x) for x in each_snr(s, "sai", EBB, LOW, HIGH_SNRS, MESH_MM)],
        figure="sai_heatmaps",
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
        lambda s: [at_least(*x) for m in SPARSE for x in each_snr(s, "sai", m, ALL, SNRS[2:])],
        lambda s: [poor(*x) for m in SPARSE for x in each_snr(s, "sai", m, ALL, SNRS[2:], MESH_MM)],
        figure="sai_heatmaps",
    ),
    Statement(
        "bilateral_no_effect",
        "abstract",
        "Bilateral priors leave the accuracy of ARD and GS as it is.",
        "no difference",
        lambda s: [
            similar(*x)
            for m in SPARSE
            for score, where in (("sai", ALL), ("tai", SEVERAL))
            for x in leads(s, m, UNILATERAL[m], where, score=score)
        ],
    ),
    Statement(
        "ard_like_gs",
        "results",
        "ARD and GS have much the same SAI with any number of sources and at every SNR.",
        "similar",
        lambda s: [similar(*x) for where in (ONE, TWO, THREE) for x in leads(s, ARD, GS, where)],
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
        figure="sai_heatmaps",
    ),
    Statement(
        "ebb_all_or_nothing",
        "results",
        "EBB is almost perfect at high SNR and poor at low SNR.",
        "close to 1, then a quick fall",
        lambda s: [near(*x, 1) for x in each_snr(s, "sai", EBB, ALL, HIGH_SNRS)],
        lambda s: [
            poor(*x)
            for where, snr in ((ALL, -30), (SEVERAL, -20))
            for x in each_snr(s, "sai", EBB, where, [snr])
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
