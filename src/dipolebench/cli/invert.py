"""`dipolebench invert`."""

from argparse import Namespace
from dataclasses import asdict
from typing import Any

import mne

from dipolebench.cli.inputs import given, output_folder, recording_files, working
from dipolebench.errors import InputError
from dipolebench.files import read_with
from dipolebench.methods.interface import registry
from dipolebench.methods.interface.entry import cause
from dipolebench.recordings.inputs import load_recording
from dipolebench.recordings.invert import DEFAULT_METHOD, invert
from dipolebench.report.recording import WRITTEN, save_result
from dipolebench.report.recording_words import source_line


def run(arguments: Namespace) -> None:
    method, contrast = arguments.method or DEFAULT_METHOD, arguments.contrast
    registry.source_of(method)
    if contrast and arguments.condition in (None, contrast):
        raise InputError("--contrast is subtracted from another condition; name that with --condition")
    name, files = method.rpartition(":")[2], recording_files(arguments)
    induced = "induced" * (arguments.activity == "induced")
    folder = output_folder(arguments, [contrast and f"minus-{contrast}", induced, name])
    asked = given(arguments, "tmin", "tmax", "band", "loose", "activity", "keep_baseline", "subjects_dir")
    own = dict(map(_option, arguments.option or []))
    settings = asdict(files) | asked | {"method": method, "options": own or None, "priors": arguments.prior}
    settings |= {"baseline_window": arguments.baseline, "contrast": contrast}
    options = own | asked | given(arguments, "baseline")
    if arguments.prior:
        options["priors"] = [read_with(mne.read_label, path, "a label") for path in arguments.prior]
    with working(arguments, folder, WRITTEN) as (inputs, aside):
        trials = [inputs.recording]
        if contrast:
            trials.append(options.setdefault("contrast", load_recording(files, contrast)))
        try:
            result = invert(inputs.recording, inputs.forward, inputs.noise_cov, method=method, **options)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"method {name!r} failed: {cause(error)}") from error
        conditions = " minus ".join(filter(None, [arguments.condition, contrast]))
        title = ": ".join(filter(None, [arguments.recording.name, conditions]))
        finding = save_result(result, aside, title=title, settings=settings, trials=trials)

    print(finding.answer)
    for number, row in enumerate(finding.sources, 1):
        print(f"{number:3}  {source_line(row)}")
    if finding.sources and not result.anatomy.atlas:
        print("For MNI coordinates and regions, give the subject's FreeSurfer folder with --subjects-dir.")
    print(f"Open {folder / 'report.html'}; sources.csv, the estimate and the figures are beside it.")


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--option takes NAME=VALUE, not {text!r}")
    try:
        return name, int(value) if value.lstrip("-").isdigit() else float(value)
    except ValueError:
        return name, {"true": True, "false": False, "null": None}.get(value, value)
