"""`dipolebench modes`."""

import sys
from argparse import Namespace
from functools import cache
from typing import Any

import numpy as np

from dipolebench.analysis.csv_files import write_table
from dipolebench.cli.inputs import given, output_folder, working
from dipolebench.errors import InputError
from dipolebench.head.atlas import PLACE_COLUMNS, anatomy_of, place
from dipolebench.head.sources import mesh_of
from dipolebench.recordings.estimates import save_estimate
from dipolebench.recordings.modes import sample_modes
from dipolebench.report.figures.estimate import draw_estimate
from dipolebench.report.figures.style import save_figure
from dipolebench.sparse.sampling import ChainsDisagreeError

VERTEX = ("vertex", "x_mm", "y_mm", "z_mm")
MODE_COLUMNS = ("mode", "frequency", "objective", *VERTEX, "peak_amplitude", *PLACE_COLUMNS)
PEAK_COLUMNS = (*VERTEX, "support_frequency", *PLACE_COLUMNS)
WRITTEN = (
    "modes.csv",
    "peaks.csv",
    "support.png",
    *(f"{stem}-{end}" for stem in ("support", "best-mode") for end in ("??.stc", "stc.h5")),
)
SHOWN_MODES = 5


def run(arguments: Namespace) -> None:
    folder = output_folder(arguments, ["modes"])
    options = given(arguments, "tmin", "tmax", "n_samples", "seed", "loose", "strength", "keep_baseline")
    with working(arguments, folder, WRITTEN) as (inputs, aside):
        if inputs.noise_cov is None:
            raise InputError("modes needs the noise level: pass --cov (mne.compute_covariance makes one)")
        anatomy = anatomy_of(inputs.forward, arguments.subjects_dir)
        try:
            result = sample_modes(
                inputs.recording, inputs.forward, inputs.noise_cov, progress=sys.stderr.isatty(), **options
            )
        except ChainsDisagreeError as error:
            raise InputError(str(error)) from error
        vertices, positions = (
            np.concatenate(result.support_stc.vertices),
            mesh_of(inputs.forward).positions_mm,
        )

        @cache
        def at(location: int) -> dict[str, Any]:
            own = [int(vertices[location]), *positions[location].round(1).tolist()]
            return dict(zip(VERTEX, own, strict=True)) | anatomy.columns(positions[location])

        rows = []
        for number, (mode, frequency) in enumerate(zip(result.modes, result.frequencies, strict=True), 1):
            sizes = np.linalg.norm(mode.amplitudes, axis=1).max(axis=1, initial=0).tolist()
            sources = [at(i) | {"peak_amplitude": size} for i, size in zip(mode.support, sizes, strict=True)]
            shared = {"mode": number, "frequency": frequency, "objective": mode.objective}
            rows += [dict.fromkeys(MODE_COLUMNS, "") | shared | source for source in sources or [{}]]
        support = result.support_frequency
        ranked = np.argsort(-support, kind="stable")[: np.count_nonzero(support)]
        write_table(aside / "modes.csv", MODE_COLUMNS, rows)
        write_table(
            aside / "peaks.csv", PEAK_COLUMNS, [at(i) | {"support_frequency": support[i]} for i in ranked]
        )
        save_estimate(result.support_stc, aside / "support")
        save_estimate(result.best.stc, aside / "best-mode")
        title = arguments.condition or arguments.recording.name
        figure = draw_estimate(
            result.support_stc, inputs.forward, title=title, label="Support frequency", full_scale=1
        )
        save_figure(figure, [aside / "support.png"])

    count = f"{len(result.modes)} configuration{'s' * (len(result.modes) > 1)}"
    print(f"{count} of sources in {result.n_samples} samples; the chains differ by {result.disagreement:.2f}")
    for mode, frequency in zip(result.modes[:SHOWN_MODES], result.frequencies, strict=False):
        lines = [f"{place(at(i))} {at(i)['region']}".strip() for i in mode.support] or ["no source"]
        print(f"  {frequency:6.1%}  " + f"\n{'':10}".join(lines))
    print(f"Wrote modes.csv, peaks.csv, the estimates and support.png to {folder}")
