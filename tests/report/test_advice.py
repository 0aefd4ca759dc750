from made_up_study import made_up_cube

from dipolebench.analysis.statistics.scores import Scores
from dipolebench.report import robustness, study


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
