"""Invert one condition of a recording. A failure is a result too, so that it stops no other job."""

import json
import os
import sys
import traceback
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mne

from dipolebench.files import written_aside
from dipolebench.methods.interface.entry import cause
from dipolebench.pipeline.bundles import replace_bundle
from dipolebench.pipeline.jobs.job import Job
from dipolebench.recordings.inputs import RecordingFiles, load_inputs, load_recording
from dipolebench.recordings.invert import invert
from dipolebench.report.recording import save_result


def invert_recording(job: Job) -> None:
    asked = job.params["inversion"]
    heads = job.output.parents[4] / "work" / "recordings"
    heads.mkdir(parents=True, exist_ok=True)
    mne.set_log_level("error")
    with (
        TemporaryDirectory(prefix=".partial-", dir=heads) as name,
        warnings.catch_warnings(record=True) as said,
    ):
        scratch = Path(name)
        try:
            found = _inverted(asked, scratch, heads)
        except (Exception, SystemExit) as error:
            if isinstance(error, MemoryError):  # a cluster tries again with more
                raise
            found = {"sources": [], "error": " ".join(cause(error).split())}
            (scratch / "result").mkdir(exist_ok=True)
            (scratch / "result" / "error.txt").write_text(
                f"{found['error']}\n\n{traceback.format_exc()}", "utf-8"
            )
        job.check_code()
        replace_bundle(job.output, scratch / "result")
    notes = list(dict.fromkeys(str(each.message) for each in said if "dipolebench" in each.filename))
    sys.stderr.writelines(f"warning: {each.message}\n" for each in said)
    with written_aside(job.output) as partial:
        partial.write_text(json.dumps(asked | found | {"warnings": notes}, indent=1), encoding="utf-8")


def _inverted(asked: dict[str, Any], scratch: Path, heads: Path) -> dict[str, Any]:
    files, method = RecordingFiles(**asked["files"]), asked["method"]
    # Jobs share forward models, and each makes its own aside, since several may need the same one at once.
    inputs = load_inputs(files, scratch, others=[heads])
    for made in scratch.glob("*-fwd.fif"):
        if not (heads / made.name).exists():
            os.replace(made, heads / made.name)
    others = [load_recording(files, asked["contrast"])] if asked["contrast"] else []
    given = asked["arguments"] | {
        key: method[key] for key in ("trial_handling", "loose") if method[key] is not None
    }
    settings = asked["files"] | given | {"method": method["function"], "options": method["options"] or None}
    given |= {"baseline": given.pop("baseline_window"), "contrast": others[0] if others else None}
    result = invert(
        inputs.recording,
        inputs.forward,
        inputs.noise_cov,
        method=method["function"],
        keep_baseline=not files.baseline,
        **{key: value for key, value in given.items() if value is not None} | method["options"],
    )
    title = ": ".join(filter(None, [asked["recording"], asked["condition"]]))
    settings |= {"contrast": asked["contrast"]}
    finding = save_result(
        result, scratch / "result", title=title, settings=settings, trials=[inputs.recording, *others]
    )
    return {
        "p_value": float(result.p_value),
        "explained_variance": result.explained_variance,
        "sources": finding.sources,
    }
