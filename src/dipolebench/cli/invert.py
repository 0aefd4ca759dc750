"""`dipolebench invert`."""

import math
from argparse import Namespace
from typing import Any

import mne
import yaml

from dipolebench.cli.inputs import given, output_folder, recording_files
from dipolebench.errors import InputError
from dipolebench.files import read_with
from dipolebench.head.sources import mesh_of
from dipolebench.methods.interface import registry
from dipolebench.methods.interface.entry import cause
from dipolebench.recordings.inputs import load_inputs
from dipolebench.recordings.invert import DEFAULT_METHOD, invert
from dipolebench.recordings.peaks import peak_rows
from dipolebench.report.recording import save_result

SHOWN_PEAKS = 5
PEAK_LINE = "  {hemisphere:5} ({x_mm:.0f}, {y_mm:.0f}, {z_mm:.0f}) mm, {time_s:.3f} s: {relative_power:.2f}"


def run(arguments: Namespace) -> None:
    mne.set_log_level("error")
    method = arguments.method or DEFAULT_METHOD
    registry.source_of(method)
    name = method.rpartition(":")[2]
    folder = output_folder(arguments, name, ("estimate", "peaks.csv"))
    options = dict(map(_option, arguments.option or [])) | given(
        arguments, "tmin", "tmax", "band", "loose", "keep_baseline"
    )
    if arguments.prior:
        options["priors"] = [read_with(mne.read_label, path, "a label") for path in arguments.prior]
    inputs = load_inputs(recording_files(arguments))
    try:
        result = invert(inputs.recording, inputs.forward, inputs.noise_cov, method=method, **options)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"method {name!r} failed: {cause(error)}") from error

    rows = peak_rows(result.stc, mesh_of(inputs.forward))
    title = " ".join(filter(None, [arguments.condition or arguments.recording.name, f"({name})"]))
    save_result(result, folder, title=title, settings=vars(arguments))
    evidence = "" if math.isnan(result.free_energy) else f", free energy {result.free_energy:.1f}"
    print(f"{name}: {len(rows)} peaks, {result.explained_variance:.0%} of the variance explained{evidence}")
    for row in rows[:SHOWN_PEAKS]:
        print(PEAK_LINE.format(**row))
    print(f"Wrote the estimate, peaks.csv and estimate.png to {folder}")


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--option takes NAME=VALUE, not {text!r}")
    try:
        return name, int(value) if value.lstrip("-").isdigit() else float(value)
    except ValueError:
        return name, yaml.safe_load(value) if value in ("true", "false", "null") else value
