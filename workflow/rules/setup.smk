# Read and check the config, and find the jobs that it asks for.
import sys
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake_interface_executor_plugins.settings import DeploymentMethod

from dipolebench.errors import InputError
from dipolebench.plan.schedule import Schedule, memory_mb, runtime_minutes
from dipolebench.plan.targets import DEFAULT_TARGETS
from dipolebench.sources import PACKAGE

# Every key has a default, so a folder needs no config.yaml, and one that has it lists only what differs.
if Path("config.yaml").is_file():

    configfile: "config.yaml"


try:
    SCHEDULE = Schedule(config, lambda: workflow.dag_settings.targets, workflow.modifier.path_modifier.modify)
except InputError as error:
    raise WorkflowError(str(error)) from None

# A bare `python` is the wrong one in a virtual environment that is not activated.
PYTHON = (
    "python" if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method else sys.executable
)
LAUNCH = str(PACKAGE / "launch.py")


def needed(kind, wildcards):
    """The key in an intermediate file's name says whether it is current, so there time stamps do not count."""
    step = SCHEDULE.step(kind, wildcards)
    inputs = SCHEDULE.inputs(step)
    if not kind.publishes:
        return {role: ancient(paths) for role, paths in inputs.items()}
    if workflow.is_main_process and not SCHEDULE.is_current(step):
        SCHEDULE.expire(step)
        return inputs
    return inputs | {"stamp": ancient(inputs["stamp"])}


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
