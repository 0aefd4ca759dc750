"""The `dipolebench` command. It imports nothing heavy until the arguments are known to be good."""

import argparse
import atexit
import gc
import importlib
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dipolebench.errors import InputError

RUN_EXAMPLES = """\
examples:
  dipolebench run                          the default targets, here, on all cores
  dipolebench run my-study study --cores 2
  dipolebench run --dry-run --config seed=1
  dipolebench run --profile slurm          also: laptop, cluster-generic, or a folder of your own
"""
SPAN: dict[str, Any] = {"nargs": 2, "type": float, "metavar": ("START", "END")}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="dipolebench",
        description="Find out which M/EEG inverse method works when, and run it on your recordings.",
    )
    top.add_argument("--version", action="store_true", help="show the version and exit")
    commands = top.add_subparsers(dest="command", metavar="COMMAND")

    summary = "write a commented config.yaml and an example method into a folder"
    init = commands.add_parser("init", help=summary, description=summary)
    init.add_argument("folder", metavar="DIR", type=Path, nargs="?", default=Path(), help="by default, here")

    commands.add_parser(
        "run",
        help="run the workflow",
        usage="dipolebench run [DIR] [TARGET ...] [SNAKEMAKE OPTIONS]",
        description="Run the workflow with DIR/config.yaml. Targets: study and uncertainty (the default),\n"
        "robustness, and recordings (the default if there are any). Other arguments go to Snakemake.",
        epilog=RUN_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )

    summary = "estimate the sources of a recording: a table, an estimate, figures and a report"
    invert = commands.add_parser("invert", help=summary, description=summary)
    _add_recording(invert)
    group = invert.add_argument_group("method")
    group.add_argument("--method", help="a built-in name or FILE.py:FUNCTION (default: sbl)")
    group.add_argument("--band", nargs=2, type=float, metavar=("LOW", "HIGH"), help="the frequencies in Hz")
    group.add_argument(
        "--activity", choices=("evoked", "induced"), help="the mean (default), or a change in power"
    )
    group.add_argument(
        "--baseline", **SPAN, help="for induced power, the window to compare with (default: up to 0)"
    )
    group.add_argument("--contrast", metavar="CONDITION", help="another condition of the file, to subtract")
    group.add_argument("--prior", action="append", type=Path, metavar="LABEL", help="a .label; may repeat")
    group.add_argument("--option", action="append", metavar="NAME=VALUE", help="for the method; may repeat")

    summary = "list the sparse source configurations that explain a recording, each with its frequency"
    modes = commands.add_parser("modes", help=summary, description=summary)
    _add_recording(modes)
    group = modes.add_argument_group("sampling")
    group.add_argument("--n-samples", type=int, metavar="N", help="the least number of modes (default: 1000)")
    group.add_argument("--seed", type=int, help="(default: 0)")
    group.add_argument("--strength", type=float, help="the penalty, as a multiple of the default")
    return top


class _Once(argparse.Action):
    """Store a value, and refuse a second one, which would silently take its place."""

    def __call__(
        self, parser: argparse.ArgumentParser, given: argparse.Namespace, value: Any, name: Any = None
    ) -> None:
        if getattr(given, self.dest) not in (self.default, value):
            parser.error(f"{name} was given twice; run the command once for each")
        setattr(given, self.dest, value)


def _add_recording(command: argparse.ArgumentParser) -> None:
    command.register("action", None, _Once)
    command.add_argument(
        "recording", type=Path, help="averages, epochs or raw data, in a format that MNE reads"
    )
    command.add_argument("-o", "--output", type=Path, metavar="DIR", help="(default: named after the input)")
    command.add_argument("--overwrite", action="store_true", help="replace earlier results in DIR")
    data = command.add_argument_group("data")
    data.add_argument(
        "--cov",
        "--noise-cov",
        dest="noise_cov",
        type=Path,
        metavar="FILE",
        help="the noise covariance (default: from before time 0)",
    )
    data.add_argument("--condition", metavar="NAME", help="which one, if the file has several")
    data.add_argument("--channels", choices=("meg", "mag", "grad", "eeg"), help="use only these")
    data.add_argument("--bads", action="extend", nargs="+", metavar="NAME", help="channels to leave out")
    data.add_argument("--montage", help="the electrodes' positions: MNE's name for a cap, or a file")
    data.add_argument(
        "--events", help="for raw data: a file or a trigger channel (default: the recording's own)"
    )
    data.add_argument("--epoch", **SPAN, help="for raw data: a trial in seconds (default: -0.2 0.5)")
    data.add_argument("--tmin", type=float, metavar="S", help="the window's start in seconds")
    data.add_argument("--tmax", type=float, metavar="S", help="the window's end in seconds")
    data.add_argument(
        "--keep-baseline",
        action="store_true",
        help="do not subtract the mean before time 0 from data that have no baseline correction yet",
    )
    head = command.add_argument_group("head (by default the template, fitted to the digitised points)")
    head.add_argument("--forward", "--fwd", type=Path, metavar="FILE", help="your forward model (-fwd.fif)")
    head.add_argument(
        "--loose", type=float, help="0 for orientations along the normals, up to 1 for free ones"
    )
    head.add_argument(
        "--subjects-dir", type=Path, metavar="DIR", help="FreeSurfer's, for MNI coordinates with --forward"
    )
    head.add_argument("--spacing", help="the template's grid (default: oct6)")
    head.add_argument("--bem", type=Path, metavar="FILE", help="your BEM, to put the template in")
    head.add_argument("--trans", type=Path, metavar="FILE", help="the head-to-MRI transform for --bem")


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # Looking for cycles among all that is imported would take a sixth of a short run.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
    words = list(sys.argv[1:] if argv is None else argv)
    top = parser()
    if words[:1] == ["run"] and not {"-h", "--help"} & set(words):
        arguments = argparse.Namespace(command="run", words=words[1:], version=False)
    else:
        arguments = top.parse_args(words)
    if arguments.version:
        from importlib.metadata import version

        print(version("dipolebench"))
        return 0
    if arguments.command is None:
        top.print_help()
        return 2
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
        try:
            importlib.import_module(f"dipolebench.cli.{arguments.command}").run(arguments)
            sys.stdout.flush()
        except BrokenPipeError:  # its reader, such as `head`, has seen enough, and all files are written
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (InputError, OSError) as error:
            print(f"dipolebench: error: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return 130
    return 0
