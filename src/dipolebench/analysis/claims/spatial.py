"""The claims about SAI: section 1 of the results."""

from dipolebench.analysis.claims.checks import (
    Statement,
    above,
    at_least,
    near,
    no_difference,
    no_gain,
    poor,
    significant,
    similar,
)
from dipolebench.analysis.claims.terms import (
    ARD,
    EBB,
    GS,
    MESH_MM,
    MNM,
    SCHEMES,
    SPARSE,
    UNILATERAL,
    correlation_loss,
    each_snr,
    ebb_loses_more,
    leads,
    leads_by_configuration,
    noise_loss,
    sai,
    third_source_losses,
)
from dipolebench.analysis.labels import decibels
from dipolebench.analysis.statistics.groups import (
    ASYMMETRIC,
    HIGH_SNRS,
    LOW_SNRS,
    ONE,
    SNRS,
    SYMMETRIC,
    THREE,
    TWO,
    both,
)

ONE_SOURCE = (
    Statement(
        "one_gs_80",
        "results 1.1",
        "One source: GS reaches an SAI of 0.8 from -10 dB up.",
        "0.80",
        lambda s: [at_least(*x, 0.8) for x in each_snr(s, "sai", GS, ONE, SNRS[2:])],
    ),
    Statement(
        "one_gs_falls_gently",
        "results 1.1",
        "One source: GS loses accuracy in noise, though less than EBB does.",
        "a marked fall, less abrupt than EBB's",
        lambda s: [above("SAI that gs_bi loses", noise_loss(s, GS, ONE))],
        lambda s: [above("that ebb loses beyond it", noise_loss(s, EBB, ONE) - noise_loss(s, GS, ONE))],
    ),
    Statement(
        "one_ard_at_30",
        "results 1.1",
        "One source: ARD keeps an SAI of 0.7 to 0.8 at -30 dB.",
        "0.70 to 0.80",
        lambda s: [near("SAI", sai(s, ARD, ONE, [-30]), 0.7, 0.8)],
    ),
    Statement(
        "one_ebb_at_20",
        "results 1.1",
        "One source: EBB has an SAI of 0.86 at -20 dB.",
        "0.86",
        lambda s: [near("SAI", sai(s, EBB, ONE, [-20]), 0.86)],
    ),
    Statement(
        "one_ebb_leads_at_20",
        "results 1.1",
        "One source: EBB is ahead of ARD and GS at -20 dB.",
        "EBB higher",
        lambda s: [above(*x) for m in SPARSE for x in leads(s, EBB, m, ONE, [-20])],
    ),
    Statement(
        "one_ebb_mesh_at_20",
        "results 1.1",
        "One source: at -20 dB, EBB is as precise as the mesh.",
        "the mesh's resolution, 5 mm",
        lambda s: [at_least("SAI at 5 mm", sai(s, EBB, ONE, [-20], MESH_MM))],
        figure="sai_heatmaps",
    ),
    Statement(
        "one_ebb_at_30",
        "results 1.1",
        "One source: EBB has an SAI of 0.02 at -30 dB.",
        "0.02",
        lambda s: [near("SAI", sai(s, EBB, ONE, [-30]), 0.02)],
    ),
    Statement(
        "one_ard_leads_at_30",
        "results 1.1",
        "One source: ARD is significantly ahead of EBB at -30 dB.",
        "corrected p < 0.05",
        lambda s: [significant(*x) for x in leads(s, ARD, EBB, ONE, [-30])],
    ),
    Statement(
        "one_ebb_leads_gs",
        "results 1.1",
        "One source: EBB is significantly ahead of GS at high SNR.",
        "corrected p < 0.05",
        lambda s: [significant(*x) for x in leads(s, EBB, GS, ONE, HIGH_SNRS)],
    ),
    Statement(
        "one_ard_equals_gs",
        "results 1.1",
        "One source: ARD and GS do not differ significantly.",
        "not significant",
        lambda s: [no_difference(*x) for x in leads_by_configuration(s, ARD, GS, ONE)],
    ),
    Statement(
        "one_mnm_robust",
        "results 1.1",
        "One source: MNM keeps an SAI of 0.7 to 0.8 at 10 mm, at every SNR.",
        "0.70 to 0.80",
        lambda s: [near(*x, 0.7, 0.8) for x in each_snr(s, "sai", MNM, ONE, SNRS, 10)],
        figure="sai_heatmaps",
    ),
)

TWO_SOURCES = (
    Statement(
        "two_harder",
        "results 1.2",
        "Every scheme has a lower SAI with two sources than with one.",
        "all decline",
        lambda s: [above(f"SAI that {m} loses", sai(s, m, ONE) - sai(s, m, TWO)) for m in SCHEMES],
    ),
    Statement(
        "two_ebb_falls_faster",
        "results 1.2",
        "Two sources: noise costs EBB more than it costs ARD and GS.",
        "a faster fall",
        lambda s: ebb_loses_more(s, TWO),
    ),
    Statement(
        "two_sparse_lead",
        "results 1.2",
        "Two sources: ARD and GS are ahead of EBB at -10 dB and below.",
        "ARD and GS higher",
        lambda s: [above(*x) for m in SPARSE for x in leads(s, m, EBB, TWO, SNRS[:3])],
    ),
    Statement(
        "two_ebb_leads",
        "results 1.2",
        "Two sources: EBB is ahead of ARD and GS above 0 dB.",
        "EBB higher",
        lambda s: [above(*x) for m in SPARSE for x in leads(s, EBB, m, TWO, [10])],
    ),
    Statement(
        "two_symmetry_no_effect",
        "results 1.2",
        "Two sources: each scheme does about as well on symmetric as on asymmetric pairs.",
        "similar",
        lambda s: [
            similar(
                f"SAI that {m} gains from symmetry at {decibels(snr)}",
                sai(s, m, SYMMETRIC, [snr]) - sai(s, m, both(TWO, ASYMMETRIC), [snr]),
            )
            for m in SCHEMES
            for snr in SNRS
        ],
    ),
    Statement(
        "two_bilateral_no_gain",
        "results 1.2",
        "Bilateral priors do not help even with symmetric, highly correlated sources.",
        "no benefit",
        lambda s: [no_gain(*x) for m in SPARSE for x in leads(s, m, UNILATERAL[m], ["two_sym_high"])],
        figure="priors_and_correlation",
    ),
    Statement(
        "two_ard_equals_gs",
        "results 1.2",
        "Two sources: ARD and GS do not differ significantly.",
        "not significant",
        lambda s: [no_difference(*x) for x in leads_by_configuration(s, ARD, GS, TWO)],
    ),
    Statement(
        "two_ebb_correlation",
        "results 1.2",
        "Two sources: high correlation lowers the SAI of EBB.",
        "|t| = 4.5, N = 1000, p < 1e-6",
        lambda s: [significant("SAI lost", correlation_loss(s, EBB, TWO), n_tests=1)],
        figure="priors_and_correlation",
    ),
    Statement(
        "two_mnm_worst",
        "results 1.2",
        "Two sources: MNM is significantly behind every other scheme.",
        "corrected p < 0.05",
        lambda s: [significant(*x) for m in SCHEMES[1:] for x in leads_by_configuration(s, m, MNM, TWO)],
    ),
    Statement(
        "two_mnm_coarse",
        "results 1.2",
        "Two sources: MNM is usable, but only at high SNR and with the largest search sizes.",
        "reasonable only there",
        lambda s: [at_least(*x) for x in each_snr(s, "sai", MNM, TWO, HIGH_SNRS, 30)],
        lambda s: [
            poor(*x)
            for snrs, size_mm in ((HIGH_SNRS, 14), ([-30], 30))
            for x in each_snr(s, "sai", MNM, TWO, snrs, size_mm)
        ],
        figure="sai_heatmaps",
    ),
)

THREE_SOURCES = (
    Statement(
        "three_crossover",
        "results 1.3",
        "Three sources: EBB is behind ARD and GS at low SNR, and ahead of them at high SNR.",
        "the order reverses",
        lambda s: [above(*x) for m in SPARSE for x in leads(s, m, EBB, THREE, LOW_SNRS)],
        lambda s: [above(*x) for m in SPARSE for x in leads(s, EBB, m, THREE, HIGH_SNRS)],
    ),
    Statement(
        "three_ard_equals_gs",
        "results 1.3",
        "Three sources: ARD and GS do not differ significantly.",
        "not significant",
        lambda s: [no_difference(*x) for x in leads_by_configuration(s, ARD, GS, THREE)],
    ),
    Statement(
        "three_ebb_correlation",
        "results 1.3",
        "Three sources: high correlation lowers the SAI of EBB.",
        "|t| = 2.32, N = 250, p < 0.05",
        lambda s: [significant("SAI lost", correlation_loss(s, EBB, THREE), n_tests=1)],
        figure="priors_and_correlation",
    ),
    Statement(
        "three_mnm_worst",
        "results 1.3",
        "Three sources: MNM has the lowest SAI.",
        "lowest",
        lambda s: [above(*x) for m in SCHEMES[1:] for x in leads_by_configuration(s, m, MNM, THREE)],
    ),
    Statement(
        "three_no_harder",
        "results 1.3",
        "A third source does not significantly lower any SAI, except that of EBB at -10 and 0 dB.",
        "not significant",
        lambda s: [
            no_gain(*x, n_tests=1)
            for m in SCHEMES
            for x in third_source_losses(s, m, (-30, -20, 10) if m == EBB else SNRS)
        ],
    ),
    Statement(
        "three_harder_for_ebb",
        "results 1.3",
        "A third source lowers the SAI of EBB at -10 and 0 dB.",
        "|t| = 2, N = 100, p < 0.05",
        lambda s: [significant(*x, n_tests=1) for x in third_source_losses(s, EBB, (-10, 0))],
    ),
)

STATEMENTS = ONE_SOURCE + TWO_SOURCES + THREE_SOURCES
