# Read and check the config, and find the jobs that it asks for.
import sys
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake_interface_executor_plugins.settings import DeploymentMethod

from dipolebench.pipeline.config.load import has_settings
from dipolebench.errors import InputError
from dipolebench.pipeline.plan.schedule import Schedule, memory_mb, runtime_minutes
from dipolebench.pipeline.plan.targets import DEFAULT_TARGETS
from dipolebench.digests import PACKAGE


def without_traceback(function, *arguments):
    try:
        return function(*arguments)
    except InputError as error:
        raise WorkflowError(str(error)) from None


# Every key has a default, so a folder needs no config.yaml, and one that has it lists only what differs.
if without_traceback(has_settings, Path("config.yaml")):

    configfile: "config.yaml"


SCHEDULE = without_traceback(
    Schedule, config, lambda: workflow.dag_settings.targets, workflow.modifier.path_modifier.modify
)


def launcher(wildcards, output):
    """Snakemake does not track a param that takes `output`, so another install path reruns nothing."""
    # A bare `python` is the wrong one in a virtual environment that is not activated.
    in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    return ["python" if in_conda else sys.executable, "-P", str(PACKAGE / "launch.py")]


def needed(kind, wildcards):
    step = SCHEDULE.step(kind, wildcards)
    inputs = SCHEDULE.inputs(step)
    if not workflow.is_main_process:
        return inputs
    SCHEDULE.settle_times()
    if kind.publishes and SCHEDULE.is_current(step):
        return inputs | {
            "stamp": ancient(inputs["stamp"])
        }  # a dry run with other settings may have renewed it
    if kind.publishes:
        SCHEDULE.expire(step)
    return inputs


def for_step(kind, function):
    return lambda wildcards, attempt: function(SCHEDULE.step(kind, wildcards), attempt)


def inputs_of(kind):
    return lambda wildcards: needed(kind, wildcards)


def outputs_of(kind):
    """A file for users stays in place until its successor is whole."""
    paths = [SCHEDULE.path(pattern) for pattern in kind.outputs]
    return [update(path) for path in paths] if kind.publishes else paths


def order_for(kind):
    return lambda wildcards, input, output: SCHEDULE.order(SCHEDULE.step(kind, wildcards), input, output)
