"""The claims about TAI: section 2 of the results."""

from dipolebench.analysis.claims.checks import Statement, above, at_least, below, near, no_gain, significant
from dipolebench.analysis.claims.terms import (
    ARD,
    EBB,
    GS,
    MNM,
    SCHEMES,
    SPARSE,
    lead,
    tai,
    third_source_loss,
)
from dipolebench.analysis.labels import decibels
from dipolebench.analysis.statistics.groups import HIGH_SNRS, SNRS, TWO

STATEMENTS = (
    Statement(
        "tai_gs_70",
        "results 2.1",
        "Two sources: GS has a TAI of 0.7 or more at 14 mm, from -10 dB up.",
        "0.70",
        lambda s: [at_least(f"at {decibels(snr)}", tai(s, GS, TWO, [snr])) for snr in SNRS[2:]],
    ),
    Statement(
        "tai_gs_falls",
        "results 2.1",
        "Two sources: the TAI of GS drops at -20 dB and is poor at -30 dB.",
        "lower, then unreliable",
        lambda s: [
            above("TAI lost from -10 to -20 dB", tai(s, GS, TWO, [-10]) - tai(s, GS, TWO, [-20])),
            below("TAI at -30 dB", tai(s, GS, TWO, [-30])),
        ],
    ),
    Statement(
        "tai_ard_70",
        "results 2.1",
        "Two sources: ARD has a TAI of 0.7 or more at 10 mm, from -10 dB up.",
        "at least 0.70",
        lambda s: [at_least(f"at {decibels(snr)}", tai(s, ARD, TWO, [snr], 10)) for snr in SNRS[2:]],
    ),
    Statement(
        "tai_ard_leads_gs",
        "results 2.1",
        "Two sources: ARD has a higher TAI than GS at every SNR.",
        "ARD higher",
        lambda s: [above(*lead(s, ARD, GS, TWO, [snr], "tai", decibels(snr))) for snr in SNRS],
    ),
    Statement(
        "tai_crossover",
        "results 2.1",
        "Two sources: in TAI, EBB draws level with ARD and GS only at about 0 dB.",
        "level near 0 dB",
        lambda s: [
            *(above(*lead(s, m, EBB, TWO, [-10], "tai", "-10 dB")) for m in SPARSE),
            *(near(*lead(s, m, EBB, TWO, [0], "tai", "0 dB"), 0) for m in SPARSE),
        ],
    ),
    Statement(
        "tai_three_high_snr",
        "results 2.2",
        "At 0 and 10 dB a third source costs no scheme much TAI.",
        "no meaningful loss",
        lambda s: [
            near(f"TAI that {m} loses", third_source_loss(s, m, HIGH_SNRS, "tai"), -1, 0) for m in SCHEMES
        ],
    ),
    Statement(
        "tai_three_at_10",
        "results 2.2",
        "At -10 dB a third source lowers the TAI of ARD and EBB, and not that of GS or MNM.",
        "t = 2.6 (ARD) and 3.2 (EBB), N = 250, p < 0.05",
        lambda s: [
            *(
                significant(f"TAI that {m} loses", third_source_loss(s, m, [-10], "tai"), n_tests=1)
                for m in (ARD, EBB)
            ),
            *(no_gain(f"TAI that {m} loses", third_source_loss(s, m, [-10], "tai")) for m in (GS, MNM)),
        ],
    ),
)
