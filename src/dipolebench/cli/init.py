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
    print(f"Wrote {config}. Change it as you like, then: dipolebench run {shlex.quote(str(folder))}")
