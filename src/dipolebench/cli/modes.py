"""`dipolebench modes`."""

from argparse import Namespace

import mne
import numpy as np

from dipolebench.analysis.csv_files import write_table
from dipolebench.cli.inputs import given, output_folder, recording_files
from dipolebench.errors import InputError
from dipolebench.head.sources import mesh_of
from dipolebench.recordings.inputs import load_inputs
from dipolebench.recordings.modes import sample_modes
from dipolebench.report.figures.estimate import draw_estimate
from dipolebench.report.figures.style import save_figure
from dipolebench.report.recording import save_estimate
from dipolebench.sparse.sampling import ChainsDisagreeError

MODE_COLUMNS = ("mode", "frequency", "objective", "vertex", "x_mm", "y_mm", "z_mm", "peak_amplitude")
PEAK_COLUMNS = ("vertex", "x_mm", "y_mm", "z_mm", "support_frequency")
SHOWN_MODES = 5


def run(arguments: Namespace) -> None:
    mne.set_log_level("error")
    if not arguments.cov:
        raise InputError("modes needs the noise level: pass --cov (mne.compute_covariance makes one)")
    folder = output_folder(arguments, "modes", ("modes.csv", "peaks.csv", "support", "best-mode"))
    inputs = load_inputs(recording_files(arguments))
    options = given(arguments, "tmin", "tmax", "n_samples", "seed", "loose", "strength", "keep_baseline")
    try:
        result = sample_modes(inputs.recording, inputs.forward, inputs.noise_cov, **options)
    except ChainsDisagreeError as error:
        raise InputError(str(error)) from error

    vertices, positions = np.concatenate(result.support_stc.vertices), mesh_of(inputs.forward).positions_mm

    def place(location: int) -> dict[str, float]:
        return dict(
            zip(PEAK_COLUMNS, [int(vertices[location]), *positions[location].round(1).tolist()], strict=False)
        )

    rows = []
    for number, (mode, frequency) in enumerate(zip(result.modes, result.frequencies, strict=True), 1):
        sizes = np.linalg.norm(mode.amplitudes, axis=1).max(axis=1, initial=0)
        sources = [
            place(i) | {"peak_amplitude": float(size)} for i, size in zip(mode.support, sizes, strict=True)
        ]
        head = dict.fromkeys(MODE_COLUMNS, "") | {
            "mode": number,
            "frequency": frequency,
            "objective": mode.objective,
        }
        rows += [head | source for source in sources or [{}]]
    support = result.support_frequency
    ranked = np.argsort(-support, kind="stable")[: np.count_nonzero(support)]
    write_table(folder / "modes.csv", MODE_COLUMNS, rows)
    write_table(
        folder / "peaks.csv", PEAK_COLUMNS, [place(i) | {"support_frequency": support[i]} for i in ranked]
    )
    for earlier in [*folder.glob("support-*"), *folder.glob("best-mode-*")]:
        earlier.unlink()
    save_estimate(result.support_stc, folder / "support")
    save_estimate(result.best.stc, folder / "best-mode")
    title = arguments.condition or arguments.recording.name
    figure = draw_estimate(
        result.support_stc, inputs.forward, title=title, label="Support frequency", full_scale=1
    )
    save_figure(figure, [folder / "support.png"])

    print(
        f"{len(result.modes)} modes in {result.n_samples} samples; chains differ by {result.disagreement:.2f}"
    )
    for mode, frequency in zip(result.modes[:SHOWN_MODES], result.frequencies, strict=False):
        places = ", ".join("({:.0f}, {:.0f}, {:.0f})".format(*position) for position in mode.positions_mm)
        print(f"  {frequency:5.1%}  {places + ' mm' if places else 'no source'}")
    print(f"Wrote modes.csv, peaks.csv, the estimates and support.png to {folder}")
