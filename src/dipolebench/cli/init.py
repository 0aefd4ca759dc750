"""`dipolebench init`."""

import shlex
from argparse import Namespace

from dipolebench.digests import PACKAGE
from dipolebench.errors import InputError
from dipolebench.pipeline.config.reference import commented_yaml


def run(arguments: Namespace) -> None:
    folder = arguments.folder
    config, example = folder / "config.yaml", folder / "ridge.py"
    if config.exists():
        raise InputError(f"{config} exists already and was left as it is")
    folder.mkdir(parents=True, exist_ok=True)
    config.write_text(commented_yaml(), encoding="utf-8")
    if not example.exists():
        example.write_bytes((PACKAGE / "methods" / "examples" / "ridge.py").read_bytes())
    # The default run adds `uncertainty`, which reads neither the grid, the head nor the methods.
    name = shlex.quote(f"./{folder}" if str(folder).startswith("-") else str(folder))
    print(
        f"Wrote {config} with the paper's study.\nSet your own head, methods and grid in it, then run:\n\n"
        f"  dipolebench run {name} study\n\n"
        "In place of `study`: `robustness` for realistic heads and noise, or `uncertainty` for the\n"
        "ambiguity of sparse solutions."
    )
