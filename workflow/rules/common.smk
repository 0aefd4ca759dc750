# The checked config, and the helpers of all rules.
import math
import re
import sys
from dataclasses import asdict
from functools import cache
from pathlib import Path

from snakemake_interface_executor_plugins.settings import DeploymentMethod

from dipolebench.analysis.ambiguity.sensors import RECORDED, SIMULATED
from dipolebench.digests import PACKAGE
from dipolebench.head.settings import SPACINGS
from dipolebench.methods.interface.registry import meaning_of
from dipolebench.pipeline import resources as cost
from dipolebench.pipeline.attach import attach, job, without_traceback
from dipolebench.pipeline.config.load import has_settings, load_config
from dipolebench.pipeline.grids import level_name, level_value, robustness_grid, study_grid
from dipolebench.pipeline.recordings import Group, files_to_read, watched_files
from dipolebench.pipeline.watch import Watched
from dipolebench.report.figures import catalogue

# Every key has a default, so a folder needs no config.yaml, and one that has it lists only what differs.
with without_traceback():
    HAS_SETTINGS = has_settings(Path("config.yaml"))
if HAS_SETTINGS:

    configfile: "config.yaml"


with without_traceback():
    CONFIG = load_config(config)
    STUDY, ROBUSTNESS = study_grid(CONFIG), robustness_grid(CONFIG)
    GRIDS, HEADS = STUDY.parts | ROBUSTNESS.parts, STUDY.heads | ROBUSTNESS.heads
    REGIONS = {"study": None} | dict.fromkeys(ROBUSTNESS.parts, ROBUSTNESS.region)
    GROUP = Group.of(CONFIG.recordings)
    HEAD_SIZES = {target: grid.head_size for target, grid in GRIDS.items()}

UNCERTAINTY = CONFIG.uncertainty
RECORDINGS = {recording.name: recording for recording in UNCERTAINTY.recordings}
SENSORS = {"simulated": list(SIMULATED)} | {name: each.sensors for name, each in RECORDINGS.items()}
DEFAULT_TARGETS = CONFIG.default_targets
ENVIRONMENT = "../../envs/dipolebench.yaml"

OUT = Path(CONFIG.output).expanduser()
LOGS, BENCHMARKS = OUT / "logs", OUT / "benchmarks"
REPORT = [OUT / "report.html", OUT / "claims.csv"]
locate = workflow.modifier.modify_path  # adds the prefix of an importing workflow
LOCATED = Path(locate(str(OUT)))
# Snakemake backs up an `update()` file below .snakemake/backups/, which a path with ".." would climb out of.
CLIMBS = ".." in LOCATED.parts
WORK = (LOCATED.resolve() if CLIMBS else OUT) / "work"


wildcard_constraints:
    target="|".join(map(re.escape, GRIDS)),
    scenario=r"[\w+]+",
    level=r"[-+.\de]+(?:dB|nAm)",
    method=r"[\w-]+",
    data_set=r"[\w-]+",
    sensors="|".join(SIMULATED | RECORDED),
    chain=r"\d+",
    draw=r"\d+",


def python():
    """A bare `python` is the wrong one in a virtual environment that is not activated."""
    in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    return ["python" if in_conda else sys.executable, "-P", str(PACKAGE / "launch.py")]


def settings(section, *keys):
    """The slice of the config that a job reads."""
    return section.model_dump(include=set(keys))


def result(path, category):
    """A file for users. It stays in place until its successor is whole, and `snakemake --report` lists it."""
    return report(str(path) if CLIMBS else update(str(path)), category=category)


def figure_paths(entries, suffixes=("png", "pdf", "csv")):
    return [OUT / "figures" / f"{name}.{suffix}" for name in entries for suffix in suffixes]


def figure_outputs(entries, category):
    return [result(path, category) for path in figure_paths(entries)]


def figure_params(entries):
    return {
        "figures": {name: (entry.module, dict(entry.options)) for name, entry in entries.items()},
        "code": Watched(each={name: entry.source for name, entry in entries.items()}),
    }


def meanings(methods):
    """A param with a line on each method, from its docstring."""
    return lambda w: {name: meaning_of(method["function"]) for name, method in methods.items()}


def cells(grid, pattern, **wildcards):
    """`pattern` for each configuration and level of the grid."""
    return expand(pattern, configuration=grid.config.configurations, level=grid.levels, **wildcards)


def stored_head(named):
    return WORK / f"heads/{named[0]}.npz"


def head_file(wildcards):
    return stored_head(GRIDS[wildcards.target].head_under(wildcards.scenario))


def source_head_file(wildcards):
    return stored_head(GRIDS[wildcards.target].source_head)


def head_cost(wildcards):
    """A true head is not opened, but taken to be of the largest usual size."""
    size = HEAD_SIZES.get(wildcards.head.removesuffix(".shells"), (cost.SAMPLED_CHANNELS, SPACINGS["ico5"]))
    return cost.head(*size, bem=bool(HEADS[wildcards.head].bem))


def sampling_cost(data_set, n_samples):
    """A recording's own forward model is not opened, but taken to be of the largest usual size."""
    recording = RECORDINGS.get(data_set)
    vertices = SPACINGS["ico5" if recording and recording.forward else UNCERTAINTY.spacing]
    return cost.sampling(vertices * (3 if recording and recording.loose else 1), n_samples)


@cache
def reported_targets():
    """The targets that were asked for, and those whose results are current. A module's have a prefix."""
    asked = workflow.dag_settings.targets
    named = {target for target in RESULTS if any(word.endswith(target) for word in asked)}
    if not asked or any(word.endswith("all") for word in asked):
        named.update(DEFAULT_TARGETS)
    current = {
        target
        for target, paths in RESULTS.items()
        if all(KEYS.is_current(Path(locate(str(path)))) for path in paths)
    }
    return [target for target in RESULTS if target in (named | current or DEFAULT_TARGETS[:1])]


def each_configuration(pattern, grid):
    return expand(pattern, configuration=grid.config.configurations, allow_missing=True)


def reported_claims(wildcards):
    return [
        WORK / f"report/{target}-claims.npz"
        for target in reported_targets()
        if target in ("study", "uncertainty")
    ]


def read_for_modes(recording):
    return files_to_read(recording, recording.condition and recording.condition[0], "all")


def origin_of(data_set, sensors):
    """What a cube of modes records of its data."""
    if sensors not in SENSORS[data_set]:
        raise KeyError(f"the config does not ask for {sensors} of {data_set}")
    return (
        RECORDINGS[data_set].model_dump(mode="json")
        if data_set in RECORDINGS
        else settings(UNCERTAINTY, "snr_db")
    )


def outcomes(wildcards):
    with without_traceback():
        return [path for each in GROUP.jobs() for path in expand(OUTCOME, **each)]


def failed_inversions():
    """These are tried again in each run, since the cause may lie outside their files."""
    return [path.with_name(OUTCOME.name) for path in LOCATED.glob("recordings/*/*/*/error.txt")]
