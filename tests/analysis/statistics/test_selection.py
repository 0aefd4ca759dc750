from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from dipolebench.analysis.statistics.selection import model_frequency, select_model


@given(st.integers(0, 30), st.integers(1, 30))
def test_decisive_evidence_gives_the_beta_binomial_posterior(wins, losses):
    n, result = wins + losses, select_model(np.repeat([1e4, -1e4], [wins, losses]))
    exceedance = sum(comb(n + 1, k) for k in range(wins + 1)) / 2 ** (n + 1)
    risk = 2.0**-n / (2.0**-n + 1 / ((n + 1) * comb(n, wins)))
    assert result.expected_posterior == pytest.approx((wins + 1) / (n + 2))
    assert result.exceedance == pytest.approx(exceedance)
    assert result.omnibus_risk == pytest.approx(risk)
    assert result.protected_exceedance == pytest.approx((1 - risk) * exceedance + risk / 2)
    assert (result.ci_low, result.ci_high) == pytest.approx(stats.beta(wins + 1, losses + 1).interval(0.95))


def test_equal_evidence_favours_neither_model():
    result = select_model(np.zeros(20))
    assert (result.expected_posterior, result.exceedance, result.protected_exceedance) == pytest.approx(
        [0.5] * 3
    )
    assert result.omnibus_risk > 0.5


@given(st.integers(0, 2**32), st.floats(0.5, 20))
def test_result_is_the_fixed_point_of_stephans_updates(seed, scale):
    evidence = scale * np.random.default_rng(seed).standard_normal((15, 2))
    alpha = np.ones(2)
    for _ in range(1000):
        alpha = 1 + special.softmax(evidence + special.digamma(alpha), axis=1).sum(axis=0)
    result = select_model(evidence[:, 0] - evidence[:, 1])
    assert result.expected_posterior == pytest.approx(alpha[0] / alpha.sum(), abs=1e-6)


@given(st.integers(0, 2**32))
def test_risk_is_no_less_than_the_exact_one_since_it_rests_on_a_lower_bound(seed):
    factors, r = 6 * np.random.default_rng(seed).standard_normal(12), np.linspace(0, 1, 4001)
    likelihood = np.prod(r[:, None] * np.exp(factors) + 1 - r[:, None], axis=1)
    exact = likelihood[2000] / (likelihood[2000] + np.trapezoid(likelihood, r))
    assert exact - 1e-6 <= select_model(factors).omnibus_risk <= exact + 0.1


@given(st.integers(0, 2**32))
def test_swapping_the_models_complements_every_probability(seed):
    factors = 3 * np.random.default_rng(seed).standard_normal((3, 10))
    first, second = select_model(factors), select_model(-factors)
    for name in ("expected_posterior", "exceedance", "protected_exceedance"):
        assert getattr(first, name) + getattr(second, name) == pytest.approx(1)


def test_copies_of_a_location_add_no_evidence():
    factors = np.repeat([50.0, -50.0], [13, 7])
    copies = select_model(np.tile(factors, (5, 1)))
    assert copies.n == 100
    assert copies[1:] == pytest.approx(select_model(factors)[1:])


def test_a_missing_free_energy_is_left_out():
    assert select_model(np.array([3.0, np.nan, -1.0])) == select_model(np.array([3.0, -1.0]))


@given(st.integers(0, 2**32), st.sampled_from([0.01, 3, 100]))
def test_counts_stand_for_repeated_locations(seed, scale):
    rng = np.random.default_rng(seed)
    factors = scale * (rng.standard_normal((4, 9)) + rng.standard_normal(9))
    factors[0, 0] = np.nan
    counts = rng.multinomial(9, np.full(9, 1 / 9), 3)
    expected = [select_model(np.repeat(factors, row, axis=1)).expected_posterior for row in counts]
    assert model_frequency(factors, counts)[0].mean == pytest.approx(expected, abs=1e-6)
