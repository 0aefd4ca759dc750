"""What each Snakemake target stands for."""

from collections.abc import Collection

from dipolebench.pipeline.config.model import Config
from dipolebench.pipeline.plan.report import study_section
from dipolebench.pipeline.plan.robustness import robustness_section
from dipolebench.pipeline.plan.step import Step
from dipolebench.pipeline.plan.study import StudyPlan
from dipolebench.pipeline.plan.uncertainty import uncertainty_section

DEFAULT_TARGETS = ("study", "uncertainty")


def sections(config: Config) -> dict[str, Step]:
    """For each target, the step that writes its section of the report and needs all its other results."""
    study = StudyPlan(config)
    return {
        "study": study_section(study),
        "uncertainty": uncertainty_section(config),
        "robustness": robustness_section(study),
    }


def named_targets(asked: Collection[str], names: Collection[str]) -> set[str]:
    """The targets that a command line stands for. An importing workflow may have prefixed their names."""
    named = {name for name in names if any(target.endswith(name) for target in asked)}
    if not asked or any(target.endswith("all") for target in asked):
        named.update(DEFAULT_TARGETS)
    return named or {"study"}
