"""The claims about free energy: section 3 of the results."""

import itertools

import numpy as np

from dipolebench.analysis.claims.checks import Statement, above, comparable, favoured, posterior_near
from dipolebench.analysis.claims.terms import ARD, EBB, GS, MNM, SCHEMES, UNILATERAL, Names, condition
from dipolebench.analysis.statistics.groups import (
    ALL,
    ASYMMETRIC,
    HIGH,
    LOW,
    LOW_SNRS,
    SNRS,
    SYMMETRIC,
    both,
)
from dipolebench.analysis.statistics.scores import Scores
from dipolebench.arrays import Array


def _versus(s: Scores, a: str, b: str, where: Names, snr_db: float) -> tuple[str, Array]:
    return f"{a} over {b}, {condition(where, snr_db)}", s.log_bayes_factors(a, b, where, [snr_db])


def _agreement(s: Scores) -> Array:
    """At each location, how often free energy and SAI order a pair of schemes alike; a tie counts half."""
    signs = [
        np.sign(s.log_bayes_factors(a, b, ALL, SNRS))
        * np.sign(s.data_sets("sai", a, ALL, SNRS) - s.data_sets("sai", b, ALL, SNRS))
        for a, b in itertools.combinations(SCHEMES, 2)
    ]
    return (1 + np.mean(signs, axis=(0, 1))) / 2


def _bilateral(name: str, which: str, where: Names, gs: float, ard: float) -> Statement:
    return Statement(
        f"evidence_bilateral_{name}",
        "results 3",
        f"{which}, the evidence hardly separates bilateral from unilateral priors.",
        f"expected posterior of bilateral: {gs} (GS), {ard} (ARD)",
        lambda s: [
            posterior_near(m, s.log_bayes_factors(m, UNILATERAL[m], where, SNRS), value)
            for m, value in ((GS, gs), (ARD, ard))
        ],
    )


STATEMENTS = (
    Statement(
        "evidence_tracks_accuracy",
        "results 3",
        "The scheme with more free energy tends to be the more accurate.",
        "generally consistent",
        lambda s: [above("share of pairs ordered as by SAI", _agreement(s), 0.5)],
    ),
    Statement(
        "evidence_ard_over_gs",
        "results 3",
        "The evidence favours ARD over GS at low SNR.",
        "high exceedance probability",
        lambda s: [favoured(*_versus(s, ARD, GS, ALL, snr)) for snr in LOW_SNRS],
    ),
    Statement(
        "evidence_ard_level_gs",
        "results 3",
        "Above 0 dB the evidence favours neither ARD nor GS.",
        "exceedance near 0.5",
        lambda s: [comparable(*_versus(s, ARD, GS, ALL, 10))],
    ),
    Statement(
        "evidence_ard_over_ebb",
        "results 3",
        "The evidence favours ARD over EBB at -10 dB and below.",
        "exceedance 0.9999",
        lambda s: [favoured(*_versus(s, ARD, EBB, ALL, snr)) for snr in SNRS[:3]],
    ),
    Statement(
        "evidence_ard_level_ebb",
        "results 3",
        "At 0 dB the evidence favours neither ARD nor EBB.",
        "comparable",
        lambda s: [comparable(*_versus(s, ARD, EBB, ALL, 0))],
    ),
    Statement(
        "evidence_level_if_correlated",
        "results 3",
        "At 10 dB with high correlation, the evidence favours neither ARD nor EBB.",
        "marginal",
        lambda s: [comparable(*_versus(s, ARD, EBB, HIGH, 10))],
    ),
    Statement(
        "evidence_ebb_if_uncorrelated",
        "results 3",
        "At 10 dB with low correlation, the evidence favours EBB over ARD.",
        "exceedance of ARD negligible",
        lambda s: [favoured(*_versus(s, EBB, ARD, LOW, 10))],
    ),
    Statement(
        "evidence_mnm_least",
        "results 3",
        "The evidence favours each other scheme over MNM (EBB at low SNR and high correlation aside).",
        "exceedance of MNM < 1e-6",
        lambda s: [
            favoured(*_versus(s, m, MNM, [name], snr))
            for m in SCHEMES[1:]
            for name in ALL
            for snr in SNRS
            if not (m == EBB and name in HIGH and snr in LOW_SNRS)
        ],
    ),
    Statement(
        "evidence_mnm_level_ebb",
        "results 3",
        "At low SNR with high correlation, the evidence favours neither MNM nor EBB.",
        "comparable",
        lambda s: [comparable(*_versus(s, EBB, MNM, HIGH, snr)) for snr in LOW_SNRS],
    ),
    _bilateral("all", "Over all conditions", ALL, 0.47, 0.52),
    _bilateral("low", "With low correlation", LOW, 0.46, 0.51),
    _bilateral("asymmetric", "With correlated, asymmetric sources", both(ASYMMETRIC, HIGH), 0.39, 0.44),
    _bilateral("symmetric", "With correlated, symmetric sources", both(SYMMETRIC, HIGH), 0.58, 0.61),
)
