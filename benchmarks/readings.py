"""Judge the paper's claims again under other readings of its methods.

    python benchmarks/readings.py [locations] [folder that keeps the scores for the next call]

Every reading uses the first locations of the default study, and the same noise unless it changes the spatial
modes. Compare each with `as run`, since fewer locations than 50 change some verdicts by themselves.
"""

import itertools
import sys
from collections import Counter, defaultdict
from functools import cache, partial
from pathlib import Path
from unittest import mock

import numpy as np
from scipy import ndimage
from threadpoolctl import threadpool_limits

from dipolebench.analysis.claims.claim import REPRODUCED, VERDICTS
from dipolebench.analysis.claims.verdicts import judge
from dipolebench.analysis.statistics.scores import Scores
from dipolebench.head.build import build_head
from dipolebench.head.patches import SMOOTHNESS
from dipolebench.methods.interface.registry import PAPER_METHODS, TRIAL_HANDLINGS
from dipolebench.methods.interface.run import call_method
from dipolebench.pipeline.config.load import load_config
from dipolebench.reduction.model import MODE_THRESHOLD
from dipolebench.scoring.accuracy import SEARCH_SIZES_MM, ppv_curves, spatial_accuracy
from dipolebench.scoring.peaks import PEAK_THRESHOLD, find_peaks, image
from dipolebench.scoring.scores import PAPER_SCORES, score
from dipolebench.simulation.data_set import Simulator
from dipolebench.solvers import reml

CONFIG = load_config({})
METHODS = (*PAPER_METHODS, "ebb_z")
VOXEL_MM, BORDER_MM = 3.0, 15.0
# Name: whether the image is amplitude, and the full width at half maximum of its smoothing in mm.
VOLUMES = {"volume": (False, 8), "wide volume": (False, 16), "amplitude volume": (True, 8)}
NEIGHBOURS = np.array(list(itertools.product((-1, 0, 1), repeat=3)))
PRINTED_HYPERPRIOR = reml.Hyperprior(mean=-32.0, variance=256.0)
# A patch then has 19 vertices above 60% of its peak, the centre and two rings: the nearest to the paper's 20.
PRINTED_SMOOTHNESS = 1.7
# The readings that need inversions of their own.
PRINTED = {
    "as printed": {
        "plain_eigenvalues": True,
        "hyperprior": PRINTED_HYPERPRIOR,
        "smoothness": PRINTED_SMOOTHNESS,
    },
    "printed patches": {"smoothness": PRINTED_SMOOTHNESS},
    "printed hyperprior": {"hyperprior": PRINTED_HYPERPRIOR},
}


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


def score_all_ways(method, problem, truth):
    for handling in TRIAL_HANDLINGS:
        estimate = call_method(method, problem, {}, handling)
        yield from ((f"{handling}/{k}", v) for k, v in score(estimate, problem, truth, PAPER_SCORES).items())
        if handling == "pooled":
            power, mesh, sources_mm = image(estimate.currents), problem.mesh, truth.positions_mm
            peaks = find_peaks(np.sqrt(power), mesh)
            gaps = mesh.distances_mm(sources_mm)[:, peaks].min(axis=0)
            yield "amplitude/sai", spatial_accuracy(np.sqrt(power[peaks]), gaps)
            for name, (amplitude, fwhm_mm) in VOLUMES.items():
                values = np.sqrt(power) if amplitude else power
                yield f"{name}/sai", volume_sai(values, mesh.positions_mm, sources_mm, fwhm_mm)


def score_pooled(method, problem, truth, smoothness):
    options = {"smoothness": smoothness} if method.startswith(("ard", "gs")) else {}
    estimate = call_method(method, problem, options, "pooled")
    return ((f"pooled/{k}", v) for k, v in score(estimate, problem, truth, PAPER_SCORES).items())


def measure(n_locations, methods, scores_of, spatial_modes=None):
    """Arrays (methods, configurations, SNRs, locations, ...) by `reading/score`."""
    settings = CONFIG.model_dump() | {"locations": n_locations, "spatial_modes": spatial_modes}
    simulator = Simulator.on(default_head(), settings)
    grid, rows = (CONFIG.configurations, CONFIG.snr_db, range(n_locations)), defaultdict(list)
    for place in itertools.product(*grid):
        truth, problem = simulator.data_set(*place)
        for method in methods:
            for name, value in scores_of(method, problem, truth):
                rows[name].append(value)
    shape = (*map(len, grid), len(methods))
    return {k: np.moveaxis(np.reshape(v, (*shape, *np.shape(v[0]))), 3, 0) for k, v in rows.items()}


def measure_printed(n_locations, plain_eigenvalues=False, hyperprior=reml.HYPERPRIOR, smoothness=SMOOTHNESS):
    values = np.linalg.svdvals(default_head().lead_field) ** 2
    modes = int(np.sum(values > MODE_THRESHOLD * values.mean())) if plain_eigenvalues else None
    with mock.patch.object(reml, "HYPERPRIOR", hyperprior):
        return measure(n_locations, PAPER_METHODS, partial(score_pooled, smoothness=smoothness), modes)


@cache
def default_head():
    return build_head(CONFIG.head.settings())


def cube(arrays, handling="pooled", stand_ins=None, **changes):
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


def readings(n_locations, folder=None):
    def kept(name, compute):
        if not folder:
            return compute()
        path = Path(folder, f"{name}, {n_locations} locations.npz")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            np.savez(path, **compute())
        return dict(np.load(path))

    printed = {
        name: cube(kept(name, partial(measure_printed, n_locations, **changes)))
        for name, changes in PRINTED.items()
    }
    arrays = kept("as run", partial(measure, n_locations, METHODS, score_all_ways))
    return {
        "as run": cube(arrays),
        **printed,
        "averaged": cube(arrays, "averaged"),
        **{name: cube(arrays, sai=arrays[f"{name}/sai"]) for name in ("amplitude", *VOLUMES)},
        "recall": cube(arrays, sai=arrays["pooled/recall"]),
        "pseudo-Z": cube(arrays, stand_ins={"ebb": "ebb_z"}),
        "F of one trial": cube(arrays, free_energy=arrays["pooled/free_energy"] / CONFIG.trials),
    }


def main(n_locations=20, folder=None):
    with threadpool_limits(1):
        claims = {name: judge(scores) for name, scores in readings(int(n_locations), folder).items()}
    print(f"{n_locations} locations")
    for name, rows in claims.items():
        counts = Counter(claim.verdict for claim in rows)
        print(f"{name}: {', '.join(f'{counts[verdict]} {verdict}' for verdict in VERDICTS)}")
    for first, *others in zip(*claims.values(), strict=True):
        if any(claim.verdict != REPRODUCED for claim in (first, *others)):
            print(f"\n{first.id}: {first.claim}")
            for name, claim in zip(claims, (first, *others), strict=True):
                if claim is first or claim != first:
                    print(f"  {name:20}{claim.verdict:15}{claim.measured}")


if __name__ == "__main__":
    main(*sys.argv[1:])
