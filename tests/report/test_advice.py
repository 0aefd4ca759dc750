from made_up_study import made_up_cube

from dipolebench.analysis.statistics.scores import Scores
from dipolebench.report import robustness, study
from dipolebench.report.ranking import ranking, scenarios_headline


def test_the_study_and_a_scenario_name_the_same_method_for_the_same_scores():
    cube = made_up_cube(["finds_all", "balanced", "never_wrong", "told"], ["single"], [0], told=["told"])
    for method, sai, recall in zip(
        cube["method"].values, (0, 0.3, 0.4, 0.4), (0.4, 0.3, 0, 0.4), strict=True
    ):
        cube["sai"].loc[method] += sai
        cube["recall"].loc[method] += recall
    summaries = study.summary(Scores(cube)), robustness.summary(cube.expand_dims(scenario=["ideal"]))
    first, second = (block["rows"][0][1] for blocks in summaries for block in blocks if "rows" in block)
    assert first == second
    assert first.startswith("balanced\n")


def test_the_headline_of_a_few_scenarios_names_each_leader_even_if_it_is_not_good():
    cube = made_up_cube().expand_dims(scenario=["ideal", "jitter"]).copy(deep=True)
    cube["sai"][:] = cube["recall"][:] = 0.1
    cube["sai"].loc[{"scenario": "jitter", "method": "ebb"}] = 0.9
    cube["sai"].loc[{"scenario": "ideal", "method": "mnm"}] = 0.3
    headline = scenarios_headline(ranking(cube, {}))
    assert "mnm 0.20 (0.20 to 0.20) for Ideal; ebb 0.50 (0.50 to 0.50) for Trial jitter." in headline
