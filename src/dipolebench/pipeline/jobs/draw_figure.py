"""Call `draw` of a module in `figures/`, with each input and setting as a keyword argument."""

import importlib
from pathlib import Path
from typing import Any

from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_head import load_head
from dipolebench.pipeline.jobs.stored_scores import load_scores
from dipolebench.report.figures.style import save_figure
from dipolebench.store import Stored


def run(job: Job) -> None:
    module = importlib.import_module(f"dipolebench.report.figures.{job.settings['module']}")
    inputs = {
        role: [_load(role, path) for path in paths]
        if role in job.settings["lists"]
        else _load(role, paths[0])
        for role, paths in job.inputs.items()
        if role != "stamp"
    }
    save_figure(module.draw(**inputs, **job.settings["options"]), job.outputs)


def _load(role: str, path: Path) -> Any:
    if path.suffix == ".nc":
        from dipolebench.analysis.cube.format import read_cube  # xarray is slow to import

        return read_cube(path)
    if role == "scores":
        return load_scores(path)
    return load_head(path) if role == "head" else Stored(path)
