import numpy as np
import pandas as pd
import pytest
from made_up_study import made_up_cube
from scipy import stats

from dipolebench.analysis.statistics.advice import advise
from dipolebench.analysis.statistics.comparisons import mean_rows, selection_rows, t_test_rows
from dipolebench.analysis.statistics.example import example_rows
from dipolebench.analysis.statistics.scores import Scores


def only(rows, **wanted):
    [row] = [row for row in rows if all(row[name] == value for name, value in wanted.items())]
    return row


def at_14_mm(cube, score="sai", **place):
    return cube[score].isel(search_size_mm=6).sel(place)


def test_methods_are_compared_in_pairs_and_corrected_for_35_conditions():
    cube = made_up_cube()
    cube["tai"].loc["ebb", "three_low", -10] += 0.3
    rows = list(t_test_rows(Scores(cube)))
    row = only(rows, score="tai", method_a="ebb", method_b="gs_bi", configuration_a="three_low", snr_db=-10)
    a, b = at_14_mm(cube, "tai", method=["ebb", "gs_bi"], configuration="three_low", snr_db=-10).values
    expected = stats.ttest_rel(a, b)
    assert (row["t"], row["p_bonferroni"]) == pytest.approx((expected.statistic, 35 * expected.pvalue))
    assert row["significant"]
    assert np.mean([row["significant"] for row in rows if row["score"] == "sai"]) < 0.01


def test_a_pooled_test_counts_locations_and_not_data_sets():
    cube = made_up_cube()
    row = only(t_test_rows(Scores(cube), ["sai"]), method_a="ebb", configuration_a="two_high", snr_db="all")
    high, low = (
        at_14_mm(cube, method="ebb", configuration=[f"two_sym_{r}", f"two_asym_{r}"]).values.mean(axis=(0, 1))
        for r in ("high", "low")
    )
    assert (row["n"], row["t"]) == (12, pytest.approx(stats.ttest_rel(high, low).statistic))


def test_undefined_conditions_are_no_tests():
    cube = made_up_cube(["mnm", "ebb"], ["single"])
    cube["tai"].loc[:, :, 10] = np.nan
    row = only(t_test_rows(Scores(cube), ["tai"]), snr_db=10)
    assert (row["n"], row["n_tests"], row["significant"]) == (0, 4, False)


def test_each_mean_is_filed_under_its_own_coordinates():
    cube = made_up_cube(["mnm", "mine"], ["single", "three_high"], [-5, 5])
    table = pd.DataFrame(mean_rows(Scores(cube))).query("score == 'recall'")
    dims = ["method", "configuration", "snr_db", "search_size_mm"]
    table = table.set_index(dims).loc[cube["recall"].isel(location=0).to_series().index]
    np.testing.assert_allclose(table["mean"], cube["recall"].values.mean(axis=3).ravel())
    np.testing.assert_allclose(table["se"], stats.sem(cube["recall"].values, axis=3).ravel())


def test_free_energies_are_compared_only_where_they_exist_and_model_the_same_data():
    cube = made_up_cube(["mnm", "ebb", "lcmv", "mean_first"], ["single"], [0])
    cube["free_energy"].loc["lcmv"] = np.nan
    cube["free_energy"].loc["ebb"] += 1000
    settings = {"trial_handling": "pooled", "methods": [{"name": "mean_first", "trial_handling": "averaged"}]}
    rows = list(selection_rows(Scores(cube, settings)))
    assert {(row["method_a"], row["method_b"]) for row in rows} == {("mnm", "ebb")}
    assert only(rows, configuration="single", snr_db=0)["expected_posterior"] == pytest.approx(1 / 14)


def test_the_example_table_holds_the_first_location():
    cube = made_up_cube()
    row = only(
        example_rows(Scores(cube), "two_asym_low", [0, -20]), method="ebb", snr_db=-20, search_size_mm=30
    )
    assert row["sai"] == cube["sai"].loc["ebb", "two_asym_low", -20, 0][-1]


def test_advice_weighs_missed_sources_and_passes_over_a_method_told_their_number():
    cube = made_up_cube(["misses", "finds", "twin", "told"], ["three_low"], [0], told=["told"])
    for method, sai, recall in (("misses", 0.4, -0.3), ("finds", 0.3, 0.3), ("told", 0.4, 0.4)):
        cube["sai"].loc[method] += sai
        cube["recall"].loc[method] += recall
    for score in ("sai", "recall"):
        cube[score].loc["twin"] = cube[score].loc["finds"].values[:, :, ::-1] - 0.001
    sai, recall = (Scores(cube).at(score)[:, 0, 0] for score in ("sai", "recall"))
    advice = advise(sai, recall, [False, False, False, True])
    assert (advice.best, advice.level, advice.is_good) == (1, [3, 2], True)
    assert not advise(sai[:1], recall[:1], [False]).is_good


def test_one_location_does_not_make_a_far_worse_method_level_with_the_best():
    scores = np.array([[0.5], [0.4]])
    assert advise(scores, scores, [False, False]).level == []


def test_a_method_that_did_not_run_is_neither_best_nor_level():
    scores = np.array([[np.nan, np.nan], [0.4, 0.5]])
    assert advise(scores, scores, [False, True]) == (1, 0.45, 0.45, [])
