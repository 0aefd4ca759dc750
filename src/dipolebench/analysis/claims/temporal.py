"""The claims about TAI: section 2 of the results."""

from dipolebench.analysis.claims.checks import Statement, above, at_least, no_gain, poor, significant, similar
from dipolebench.analysis.claims.terms import (
    ARD,
    EBB,
    GS,
    MNM,
    SCHEMES,
    SPARSE,
    each_snr,
    leads,
    tai,
    third_source_losses,
)
from dipolebench.analysis.statistics.groups import HIGH_SNRS, SNRS, TWO

STATEMENTS = (
    Statement(
        "tai_gs_70",
        "results 2.1",
        "Two sources: GS has a TAI of 0.7 or more at 14 mm, from -10 dB up.",
        "0.70",
        lambda s: [at_least(*x) for x in each_snr(s, "tai", GS, TWO, SNRS[2:])],
    ),
    Statement(
        "tai_gs_falls",
        "results 2.1",
        "Two sources: the TAI of GS drops at -20 dB and is poor at -30 dB.",
        "lower, then unreliable",
        lambda s: [above("TAI lost from -10 to -20 dB", tai(s, GS, TWO, [-10]) - tai(s, GS, TWO, [-20]))],
        lambda s: [poor("TAI at -30 dB", tai(s, GS, TWO, [-30]))],
    ),
    Statement(
        "tai_ard_70",
        "results 2.1",
        "Two sources: ARD has a TAI of 0.7 or more at 10 mm, from -10 dB up.",
        "at least 0.70",
        lambda s: [at_least(*x) for x in each_snr(s, "tai", ARD, TWO, SNRS[2:], 10)],
        figure="tai_heatmaps",
    ),
    Statement(
        "tai_ard_leads_gs",
        "results 2.1",
        "Two sources: ARD has a higher TAI than GS at every SNR.",
        "ARD higher",
        lambda s: [above(*x) for x in leads(s, ARD, GS, TWO, SNRS, "tai")],
    ),
    Statement(
        "tai_crossover",
        "results 2.1",
        "Two sources: in TAI, EBB draws level with ARD and GS only at about 0 dB.",
        "level near 0 dB",
        lambda s: [above(*x) for m in SPARSE for x in leads(s, m, EBB, TWO, [-10], "tai")],
        lambda s: [similar(*x) for m in SPARSE for x in leads(s, m, EBB, TWO, [0], "tai")],
    ),
    Statement(
        "tai_three_high_snr",
        "results 2.2",
        "At 0 and 10 dB a third source costs no scheme much TAI.",
        "no meaningful loss",
        lambda s: [
            no_gain(*x, n_tests=1) for m in SCHEMES for x in third_source_losses(s, m, HIGH_SNRS, "tai")
        ],
    ),
    Statement(
        "tai_three_at_10",
        "results 2.2",
        "At -10 dB a third source lowers the TAI of ARD and EBB, and not that of GS or MNM.",
        "t = 2.6 (ARD) and 3.2 (EBB), N = 250, p < 0.05",
        lambda s: [
            significant(*x, n_tests=1) for m in (ARD, EBB) for x in third_source_losses(s, m, [-10], "tai")
        ],
        lambda s: [
            no_gain(*x, n_tests=1) for m in (GS, MNM) for x in third_source_losses(s, m, [-10], "tai")
        ],
    ),
)
