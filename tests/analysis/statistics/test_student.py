import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dipolebench.analysis.statistics.student import LARGE_T, bonferroni, effect_size, resampled_t_test, t_test


@given(st.integers(0, 2**32), st.integers(2, 60), st.floats(-1, 1))
def test_paired_test_and_interval_equal_scipys(seed, n, shift):
    a, b = np.random.default_rng(seed).random((2, 3, n))
    ours, theirs = t_test(a + shift - b), stats.ttest_rel(a + shift, b, axis=1)
    np.testing.assert_allclose([ours.t, ours.p], [theirs.statistic, theirs.pvalue], rtol=1e-8)
    np.testing.assert_allclose([ours.ci_low, ours.ci_high], theirs.confidence_interval(), atol=1e-10)


def test_undefined_scores_are_left_out_and_not_taken_as_zero():
    test = t_test(np.array([0.5, np.nan, 0.7, 0.9]))
    assert (test.n, test.mean) == (3, pytest.approx(0.7))
    assert test.p == pytest.approx(stats.ttest_1samp(np.array([0.5, 0.7, 0.9]), 0).pvalue)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("values", "t", "p"),
    [
        ([0.0, 0.0, 0.0], 0, 1),
        ([1e-16, 1e-16, 2e-16], 0, 1),
        ([0.1, 0.1, 0.1], np.inf, 0),
        ([0.3], np.nan, np.nan),
        ([np.nan, np.nan], np.nan, np.nan),
    ],
)
def test_samples_without_spread_give_limits_and_no_warning(values, t, p):
    test = t_test(np.array(values))
    np.testing.assert_equal([test.t, test.p, effect_size(test)[0]], [t, p, t])


@given(st.integers(0, 2**32), st.integers(3, 60), st.floats(-2, 2))
def test_effect_size_interval_inverts_the_noncentral_t(seed, n, shift):
    values = np.random.default_rng(seed).standard_normal(n) + shift
    test = t_test(values)
    dz, low, high = effect_size(test)
    assert dz == pytest.approx(values.mean() / values.std(ddof=1))
    levels = stats.nct.cdf(test.t, n - 1, np.sqrt(n) * np.array([low, high]))
    np.testing.assert_allclose(levels, [0.975, 0.025], atol=1e-3)


@pytest.mark.parametrize("sign", [1, -1])
def test_effect_size_interval_has_no_jump_where_the_limit_form_takes_over(sign):
    test = t_test(np.arange(20.0))
    under, over = (effect_size(test._replace(t=np.array(sign * LARGE_T * k))) for k in (0.9999, 1.0001))
    np.testing.assert_allclose(under, over, rtol=0.005)


def test_bonferroni_multiplies_and_stops_at_one():
    np.testing.assert_allclose(bonferroni(np.array([0.001, 0.2]), 35), [0.035, 1])


def test_a_resample_is_tested_as_its_repeated_values_are():
    values, counts = (
        np.array([0.1, 0.7, np.nan, 0.4]),
        np.array([[1, 1, 1, 1], [3, 1, 0, 0], [0, 3, 1, 0], [0, 0, 4, 0]]),
    )
    expected = t_test(np.array([np.repeat(values, row) for row in counts]))
    np.testing.assert_allclose(resampled_t_test(values, counts), expected)
