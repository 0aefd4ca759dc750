import pytest

from dipolebench import digests
from dipolebench.pipeline.config.load import load_config
from dipolebench.pipeline.plan.report import report_steps, study_section
from dipolebench.pipeline.plan.step import ancestry
from dipolebench.pipeline.plan.study import StudyPlan


def steps(**settings):
    section = study_section(StudyPlan(load_config(settings)))
    return {step.name: step for step in ancestry(report_steps([section]))}


def keys():
    digests.code_digest.cache_clear()
    return {name: step.key for name, step in steps(snr_db=[0], configurations=["single"]).items()}


@pytest.mark.parametrize(
    ("edited", "rerun"),
    [
        ("report/figures/patches.py", {"draw_figure.patches", "describe_study"}),
        (
            "report/figures/heatmaps.py",
            {"draw_figure.sai_heatmaps", "draw_figure.tai_heatmaps", "describe_study"},
        ),
        ("analysis/claims/spatial.py", {"judge_claims", "write_claims", "describe_study"}),
        ("report/page.py", set()),
    ],
)
def test_an_edit_reruns_only_what_it_touches_and_the_report(edited, rerun, monkeypatch):
    before, digest = keys(), digests._source_digest
    monkeypatch.setattr(
        digests, "_source_digest", lambda path: digest(path) + "x" * (path == digests.PACKAGE / edited)
    )
    after = keys()
    digests.code_digest.cache_clear()
    assert {name for name in before if before[name] != after[name]} == rerun | {"write_report"}


@pytest.mark.parametrize(
    ("settings", "configuration", "snrs"),
    [
        ({}, "two_asym_low", [0, -20]),
        ({"configurations": ["three_low"], "snr_db": [-12, 3, 30]}, "three_low", [3, -12]),
        ({"snr_db": [5]}, "two_asym_low", [5]),
    ],
)
def test_the_example_is_the_papers_or_the_nearest_on_the_grid(settings, configuration, snrs):
    data = steps(**settings)["invert_example.ebb"].needs["data"]
    assert [(step.settings["configuration"], step.settings["snr_db"]) for step in data] == [
        (configuration, snr) for snr in snrs
    ]


def test_the_report_is_told_which_settings_are_not_the_papers():
    assert steps(locations=3)["describe_study"].settings["changed"] == []
    changed = steps(trials=5, methods=["mnm", {"name": "ebb", "function": "ebb_z"}])[
        "describe_study"
    ].settings["changed"]
    assert changed == ["trials", "the method ebb"]
