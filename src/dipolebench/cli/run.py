"""`dipolebench run`: Snakemake, with the workflow that came with the package."""

import os
import re
import shutil
import sys
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from dipolebench.digests import PACKAGE
from dipolebench.errors import InputError

TARGETS = ("all", "study", "uncertainty", "robustness", "recordings")
# With any of these, the user has said where jobs run.
RESOURCE_OPTIONS = re.compile(r"-[a-z]*[cj](\d+|all)?|(--cores|--jobs|--profile|--executor)(=.*)?")
CONFIG_OPTIONS = re.compile(r"-C|-d|(--config|--configfiles?|--directory)(=.*)?")


def workflow_root() -> Path:
    """The folder with the Snakefile: inside an installed package, or above `src` in a clone."""
    return PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]


def snakemake_arguments(words: list[str]) -> tuple[Path, list[str]]:
    """The study's folder, and what to give Snakemake."""
    folder, root = Path(), workflow_root()
    first = words[0] if words and not words[0].startswith("-") else None
    if first and (
        (Path(first) / "config.yaml").is_file() or (first not in TARGETS and not Path(first).suffix)
    ):
        folder, words = Path(first), words[1:]
    if not (folder / "config.yaml").is_file() and not any(map(CONFIG_OPTIONS.fullmatch, words)):
        raise InputError(f"{folder.resolve()} has no config.yaml; write one with: dipolebench init {folder}")
    words = [
        part for word in words for part in (word.split("=", 1) if word.startswith("--profile=") else [word])
    ]
    for i in range(1, len(words)):
        shipped = root / "workflow" / "profiles" / Path(words[i]).name
        if words[i - 1] == "--profile" and not Path(words[i]).exists() and shipped.is_dir():
            words[i] = str(shipped)
            if shipped.name in ("slurm", "cluster-generic") and not _has_plugin(shipped.name):
                raise InputError(f"the {shipped.name} profile needs: pip install 'dipolebench[cluster]'")
    cores = [] if any(map(RESOURCE_OPTIONS.fullmatch, words)) else ["--cores", "all"]
    return folder, [*cores, "--snakefile", str(root / "Snakefile"), "--directory", str(folder), *words]


def _has_plugin(executor: str) -> bool:
    return find_spec(f"snakemake_executor_plugin_{executor.replace('-', '_')}") is not None


def run(arguments: Namespace) -> None:
    folder, words = snakemake_arguments(arguments.words)
    environment = dict(os.environ)
    if not shutil.which("which"):
        environment["PATH"] = os.pathsep.join(
            [*os.get_exec_path(), str(workflow_root() / "workflow" / "bin")]
        )
    cache = Path(environment.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    if not os.access(cache if cache.exists() else cache.parent, os.W_OK):
        # As in a container. Snakemake, numba and matplotlib all keep their caches where this says.
        environment["XDG_CACHE_HOME"] = str(folder.resolve() / ".snakemake" / "cache")
    os.execve(sys.executable, [sys.executable, "-m", "snakemake", *words], environment)
