import numpy as np
import pytest
from made_up_study import made_up_cube
from scipy import stats

from dipolebench.analysis.statistics.leaderboard import as_latex, leaderboard_rows
from dipolebench.analysis.statistics.student import clustered, t_test


@pytest.fixture
def cube():
    """Every SNR repeats the same locations and scores."""
    cube = made_up_cube(["poor", "my_own", "told"], ["single"], [-10, 0, 10], told=["told"])
    scores = np.random.default_rng(0).uniform(0.3, 0.5, (cube.sizes["location"], 1))
    for name in ("sai", "recall"):
        cube[name][:] = scores + np.reshape([0, 0.3, 0.4], (3, 1, 1, 1, 1))
    return cube.expand_dims(scenario=["ideal", "jitter"], head=["a_1", "b"])


def test_repeating_a_location_does_not_narrow_the_interval(cube):
    row = next(leaderboard_rows(cube))
    once = cube["recall"].sel({"scenario": "ideal", "head": "a_1", "method": "my_own"})[0, 0, :, 0]
    assert (row["recall_ci_low"], row["recall_ci_high"]) == pytest.approx(
        stats.ttest_1samp(once, 0).confidence_interval()
    )


def test_unequal_groups_keep_the_mean_and_get_the_sandwich_error():
    values, groups = np.array([1.0, 2, 6, np.nan, 3, 9, np.nan]), np.array([5, 5, 5, 5, 8, 2, 7])
    test, sums = t_test(clustered(values, groups)), np.array([9 - 3 * 4.2, 3 - 4.2, 9 - 4.2])
    assert (test.n, test.mean, test.se) == pytest.approx((3, 4.2, np.sqrt(3 / 2 * sums @ sums) / 5))


def test_each_scenario_and_head_is_led_by_the_best_method_that_was_told_nothing(cube):
    rows = list(leaderboard_rows(cube))
    assert [row["method"] for row in rows] == ["my_own", "told", "poor"] * 4
    assert [(row["scenario"], row["head"]) for row in rows[::3]][1:3] == [("ideal", "b"), ("jitter", "a_1")]
    latex = as_latex(rows)
    assert latex.count(r"\textbf{my\_own} & ") == latex.count(r"\end{table}") == 4
    assert "_" not in latex.replace(r"\_", "")
