"""Draw figures. Each `draw` gets the rule's inputs and params that it names."""

import importlib
import inspect
from functools import cache
from pathlib import Path
from typing import Any

from dipolebench.analysis.cube.format import read_cube
from dipolebench.analysis.labels import method_label
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_head import load_head
from dipolebench.pipeline.jobs.stored_scores import load_scores
from dipolebench.pipeline.jobs.stored_text import load_json
from dipolebench.report.figures.style import save_figure
from dipolebench.scoring.accuracy import ppv_curves
from dipolebench.scoring.peaks import find_peaks
from dipolebench.store import Stored


def draw_figures(job: Job) -> None:
    @cache
    def value(name: str) -> Any:
        if name in job.params:
            return job.params[name]
        match name:
            case "head":
                return load_head(job.input(name))
            case "maps":
                return list(map(load_head, job.inputs[name]))
            case "scores":
                return load_scores(job.input(name))
            case "locations":
                return Stored(job.input(name))["pairs"]
            case "examples":
                return _examples(job.inputs[name], value("head"), job.params["snr_db"])
            case "group":
                return load_json(job.input(name))
            case "cubes":
                return list(map(read_cube, job.inputs[name]))
        return read_cube(job.input(name))

    for name in dict.fromkeys(path.stem for path in job.pending):
        module, options = job.params["figures"][name.partition("-")[0]]
        draw = importlib.import_module(f"dipolebench.report.figures.{module}").draw
        arguments = {name: value(name) for name in inspect.signature(draw).parameters if name not in options}
        save_figure(draw(**arguments, **options), [path for path in job.outputs if path.stem == name])


def _examples(paths: list[Path], head: Any, snrs_db: list[float]) -> list[dict[str, Any]]:
    """For each method, its image and PPV curves of the first location at each SNR."""
    examples: list[dict[str, Any]] = []
    for number, path in enumerate(paths):
        stored, i = Stored(path), number % len(snrs_db)
        if i == 0:
            label = method_label(path.stem.removeprefix("scores-"), bool(stored["told_n_sources"]))
            examples.append({"label": label, "snr_db": snrs_db, "source_vertex": stored["source_vertex"][0]})
        power = stored["first_image"]
        peaks, gaps = find_peaks(power, head.mesh), head.mesh.distances_mm(stored["source_position_mm"][0])
        examples[-1] |= {f"{i}/image": power, f"{i}/ppv": ppv_curves(power[peaks], gaps.min(axis=0)[peaks])}
    return examples
