"""Judge the paper's claims again under other readings of its methods.

    python benchmarks/readings.py [locations] [file.npz that keeps the scores for the next call]

Every reading uses the same data sets: the first locations of the default study. Compare each with the
column `as run`, since fewer locations than 50 change some verdicts by themselves.
"""

import itertools
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy import ndimage
from threadpoolctl import threadpool_limits

from dipolebench.analysis.claims.claim import REPRODUCED
from dipolebench.analysis.claims.verdicts import judge
from dipolebench.analysis.statistics.scores import Scores
from dipolebench.head.build import build_head
from dipolebench.head.patches import spread_centres
from dipolebench.methods.interface.registry import PAPER_METHODS, TRIAL_HANDLINGS
from dipolebench.methods.interface.run import call_method
from dipolebench.pipeline.config.load import load_config
from dipolebench.reduction.model import model_of
from dipolebench.scoring.accuracy import SEARCH_SIZES_MM, ppv_curves, score, spatial_accuracy
from dipolebench.scoring.peaks import PEAK_THRESHOLD, image
from dipolebench.simulation.data_set import Simulator
from dipolebench.simulation.locations import choose_locations

CONFIG = load_config({})
METHODS = (*PAPER_METHODS, "ebb_z")
VOXEL_MM, BORDER_MM = 3.0, 15.0
# Name: whether the image is amplitude, and the full width at half maximum of its smoothing in mm.
VOLUMES = {"volume": (False, 8), "wide volume": (False, 16), "amplitude volume": (True, 8)}
NEIGHBOURS = np.array(list(itertools.product((-1, 0, 1), repeat=3)))


def volume_sai(values, positions_mm, sources_mm, fwhm_mm):
    """The SAI of the local maxima that `values` have once they are summed into voxels and smoothed."""
    corner = positions_mm.min(axis=0) - BORDER_MM
    voxels = np.rint((positions_mm - corner) / VOXEL_MM).astype(int)
    volume = np.zeros(voxels.max(axis=0) + int(BORDER_MM / VOXEL_MM) + 1, np.float32)
    np.add.at(volume, tuple(voxels.T), values / values.max())
    sd = fwhm_mm / np.sqrt(8 * np.log(2)) / VOXEL_MM
    volume = ndimage.gaussian_filter(volume, sd, mode="constant", truncate=3)
    peaks = np.argwhere(volume[1:-1, 1:-1, 1:-1] >= PEAK_THRESHOLD * volume.max()) + 1
    for step in NEIGHBOURS:
        peaks = peaks[volume[tuple(peaks.T)] >= volume[tuple((peaks + step).T)]]
    peaks = peaks[np.argsort(-volume[tuple(peaks.T)])]
    gaps = np.linalg.norm((corner + VOXEL_MM * peaks)[:, None] - sources_mm, axis=2).min(axis=1)
    return ppv_curves(volume[tuple(peaks.T)], gaps).mean(axis=1)


def score_all_ways(method, problem, sources_mm):
    for handling in TRIAL_HANDLINGS:
        estimate = call_method(method, problem, {}, handling)
        yield from ((f"{handling}/{k}", v) for k, v in score(estimate, problem, sources_mm).items())
        if handling == "pooled":
            power, mesh = image(estimate.currents), problem.mesh
            yield "amplitude/sai", spatial_accuracy(np.sqrt(power), mesh, mesh.distances_mm(sources_mm))[0]
            for name, (amplitude, fwhm_mm) in VOLUMES.items():
                values = np.sqrt(power) if amplitude else power
                yield f"{name}/sai", volume_sai(values, mesh.positions_mm, sources_mm, fwhm_mm)


def measure(n_locations):
    """Arrays (methods, configurations, SNRs, locations, ...) by `reading/score`."""
    head = build_head(CONFIG.head.settings())
    centres = spread_centres(head.mesh)
    locations = choose_locations(head, centres, n_locations, CONFIG.seed)
    simulator = Simulator.from_settings(head, model_of(head), centres, locations, CONFIG.model_dump())
    grid, rows = (CONFIG.configurations, CONFIG.snr_db, range(n_locations)), defaultdict(list)
    for place in itertools.product(*grid):
        truth, problem = simulator.data_set(*place)
        for method in METHODS:
            for name, value in score_all_ways(method, problem, truth.positions_mm):
                rows[name].append(value)
    shape = (*map(len, grid), len(METHODS))
    return {k: np.moveaxis(np.reshape(v, (*shape, *np.shape(v[0]))), 3, 0) for k, v in rows.items()}


def readings(arrays):
    def cube(handling="pooled", stand_ins=None, **changes):
        values = {name: arrays[f"{handling}/{name}"] for name in ("sai", "tai", "recall", "free_energy")}
        order = [METHODS.index((stand_ins or {}).get(name, name)) for name in PAPER_METHODS]
        coordinates = {
            "method": PAPER_METHODS,
            "told_n_sources": [False] * len(order),
            "configuration": CONFIG.configurations,
            "snr_db": CONFIG.snr_db,
            "search_size_mm": SEARCH_SIZES_MM,
        }
        return Scores(coordinates | {name: array[order] for name, array in (values | changes).items()})

    return {
        "as run": cube(),
        "averaged": cube("averaged"),
        **{name: cube(sai=arrays[f"{name}/sai"]) for name in ("amplitude", *VOLUMES)},
        "recall": cube(sai=arrays["pooled/recall"]),
        "pseudo-Z": cube(stand_ins={"ebb": "ebb_z"}),
        "F of one trial": cube(free_energy=arrays["pooled/free_energy"] / CONFIG.trials),
    }


def main(n_locations=20, kept=None):
    if kept and Path(kept).exists():
        arrays = dict(np.load(kept))
    else:
        with threadpool_limits(1):
            arrays = measure(int(n_locations))
        if kept:
            np.savez(kept, **arrays)
    claims = {name: judge(scores) for name, scores in readings(arrays).items()}
    print(f"{arrays['pooled/sai'].shape[3]} locations")
    for name, rows in claims.items():
        print(f"{name}: {sum(claim.verdict == REPRODUCED for claim in rows)} of {len(rows)} reproduced")
    for first, *others in zip(*claims.values(), strict=True):
        if any(claim.verdict != REPRODUCED for claim in (first, *others)):
            print(f"\n{first.id}: {first.claim}")
            for name, claim in zip(claims, (first, *others), strict=True):
                if claim is first or claim != first:
                    print(f"  {name:17}{claim.verdict:15}{claim.measured}")


if __name__ == "__main__":
    main(*sys.argv[1:])
