"""The `other_head` scenario beside a real head: python benchmarks/other_head.py SHARED [METHOD ...].

SHARED holds `trial/` and the FreeSurfer subject behind it. Both heads get the same sensors, background,
amplitudes and inversion, so only the head that makes the fields differs.
"""

import sys
from pathlib import Path

import mne
import numpy as np
from scipy.spatial import KDTree

import dipolebench
from dipolebench.head import template
from dipolebench.head.build import build_head
from dipolebench.head.placement import Placement, fit, on_sphere
from dipolebench.head.settings import HeadSettings
from dipolebench.head.surfaces import Surface, fit_sphere, unit
from dipolebench.recordings.whiten import whitening
from dipolebench.simulation.data_set import Simulator
from dipolebench.simulation.realistic import RealisticSimulator
from dipolebench.simulation.scenarios import Scenario

SOURCES, DATA_SETS = 240, 60
STUDY = {"seed": 0, "locations": SOURCES, "trials": 1, "samples": 161, "sfreq": 200, "temporal_modes": 16}


def anatomy(subject: Path) -> None:
    """The sizes in simulation/person.py."""
    surfaces = (mne.read_surface(subject / f"bem/{name}.surf") for name in ("inner_skull", "outer_skin"))
    skull, scalp = (points / 1000 for points, _ in surfaces)
    own = template.inner_skull()
    placed = fit(on_sphere(own.points, *fit_sphere(skull), Placement(np.eye(4))), own, skull[::30])
    skull, scalp = (points[placed.inverse(points)[:, 2] > -0.02] for points in (skull, scalp))
    placed = fit(placed, template.scalp(), scalp[::20])
    print(f"inner skull: {1000 * np.sqrt(np.mean(placed.surface(own).heights(skull) ** 2)):.1f} mm RMS")
    for side in template.HEMISPHERES:
        white, sphere = (
            mne.read_surface(subject / f"surf/{side}.{name}")[0] for name in ("white", "sphere.reg")
        )
        same = KDTree(unit(sphere)).query(unit(template.surface("sphere", side)[0]))[1]
        (points, triangles), cortex = template.surface("white", side), ~template.medial_wall(side)
        moved = 1000 * placed.inverse(white[same] / 1000)
        cosines = np.vecdot(Surface(moved, triangles).normals, Surface(points, triangles).normals)[cortex]
        a, b = np.random.default_rng(0).choice(np.flatnonzero(cortex), (2, 2_000_000))
        gaps = np.linalg.norm(points[a] - points[b], axis=1)
        halves = np.mean(((moved - points)[a] - (moved - points)[b]) ** 2, axis=1) / 2
        variogram = {
            mm: round(float(halves[abs(gaps - mm) < 1].mean()), 1) for mm in (4, 6, 10, 15, 30, 50, 80)
        }
        print(f"{side}: normals {np.degrees(np.arccos(np.median(cosines))):.0f} degrees off; mm^2", variogram)


def made_up(recording: Path, forward: mne.Forward) -> tuple[np.ndarray, np.ndarray]:
    """The scenario's fields (channels, sources), and its positions in head coordinates in mm."""
    settings = HeadSettings(recording=str(recording), sphere=False)
    study = Simulator.on(build_head(settings), STUDY | {"spatial_modes": None})
    wanted = [("single", 0.0, location) for location in range(SOURCES)]
    truths = [study.truth("single", location) for location in range(SOURCES)]
    placed = RealisticSimulator(study, settings, Scenario("other_head"))._on_true_head(wanted, truths, study)
    positions, fields = np.vstack([each[0] for each in placed]), np.hstack([each[1] for each in placed])
    return fields, 1000 * mne.transforms.apply_trans(forward["mri_head_t"], positions / 1000)


def model_error(trial, forward: mne.Forward, gain_sd: float) -> str:
    """Of the best template dipole after whitening: the energy that it leaves, and how far off it is."""
    rows = whitening(trial.info, trial.info.ch_names, trial.noise_cov).rows
    spans = np.linalg.qr((rows @ forward["sol"]["data"]).reshape(len(rows), -1, 3).swapaxes(0, 1))[0]
    fields = trial.fields * np.random.default_rng(0).normal(1, gain_sd, trial.fields.shape)
    explained = np.sum((spans.mT @ unit((rows @ fields).T).T) ** 2, axis=1)
    errors = np.linalg.norm(1000 * forward["source_rr"][explained.argmax(axis=0)] - trial.positions, axis=1)
    left, errors = (np.percentile(x, [50, 90]).round(1) for x in (100 - 100 * explained.max(axis=0), errors))
    return f"energy left {left} %, position error {errors} mm (median, 90th percentile)"


if __name__ == "__main__":
    shared, methods = Path(sys.argv[1]), sys.argv[2:]
    sys.path.insert(0, str(shared / "trial"))
    import trial as real

    mne.set_log_level("error")
    anatomy(shared / "data/subjects/sample_ecog")
    for kind in ("meg", "eeg"):
        trial = real.Trial(kind)
        forward = dipolebench.template_forward(trial.info)
        for name in ("real", "other_head"):
            if name == "other_head":
                trial.fields, trial.positions = made_up(shared / f"trial/{kind}-info.fif", forward)
                real.GAIN_ERROR[kind] = 0  # these fields have their own
            print(kind, name, model_error(trial, forward, real.GAIN_ERROR[kind]), flush=True)
            cases = list(trial.cases(DATA_SETS, 0))
            head = dipolebench.prepare(cases[0][0], forward, trial.noise_cov)
            for method in methods:
                results = (
                    dipolebench.invert(evoked, head, method=method, **real.WINDOW) for evoked, _ in cases
                )
                found = [real.answer(result, forward)[0] for result in results]
                errors = np.concatenate(list(map(real.errors_mm, found, (truth for _, truth in cases))))
                print(f"  {method} misses {np.mean(errors > real.MISS_MM):.2f}", flush=True)
