"""What each Snakemake target stands for."""

from dipolebench.config.model import Config
from dipolebench.plan.step import Step
from dipolebench.plan.study import StudyPlan


def targets(config: Config) -> dict[str, list[Step]]:
    study = StudyPlan(config)
    return {"study": [study.scores]}


DEFAULT_TARGETS = ("study",)
