"""The steps from `scores.nc` to statistics, figures, claims and the report."""

from collections.abc import Sequence

from dipolebench.plan.step import Step
from dipolebench.plan.study import StudyPlan


def study_section(study: StudyPlan) -> Step:
    """The step that writes the study's part of the report, and needs all else that the study shows."""
    return study.scores


def report_steps(sections: Sequence[Step]) -> list[Step]:
    """The steps that join `sections` into `report.html` and `claims.csv`."""
    return []
