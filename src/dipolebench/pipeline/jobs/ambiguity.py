"""The jobs that write the cubes of the `uncertainty` target."""

from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from dipolebench.analysis.ambiguity.case import Case
from dipolebench.analysis.ambiguity.cube import modes_cube
from dipolebench.analysis.ambiguity.distance import distance_mm
from dipolebench.analysis.ambiguity.example import example_cube
from dipolebench.analysis.ambiguity.sensors import SIMULATED
from dipolebench.analysis.ambiguity.surveys import SOLVERS, survey_toy
from dipolebench.analysis.cube.format import write_cube
from dipolebench.errors import InputError
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_cases import load_case
from dipolebench.sparse.chain import Chain
from dipolebench.sparse.modes import AGREEMENT, ModeAnalysis
from dipolebench.sparse.sampling import ChainsDisagreeError, sample_until_agreement
from dipolebench.store import Stored


def solve_example(job: Job) -> None:
    params = job.params
    cube = example_cube(
        seed=params["seed"],
        n_samples=params["samples"],
        n_chains=params["chains"],
        # A stricter tolerance is meant for the M/EEG data, and must not make this illustration fail.
        tolerance=max(params["tolerance"], AGREEMENT),
    )
    write_cube(cube, job.output, params, job.key)


def survey_problems(job: Job) -> None:
    rows = [survey_toy(job.params["seed"], number) for number in range(job.params["problems"])]
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    variables = {name: (("problem", "solver")[: values.ndim], values) for name, values in columns.items()}
    write_cube(xr.Dataset(variables, {"solver": list(SOLVERS)}), job.output, job.params, job.key)


def collect_draws(job: Job) -> None:
    values = np.array([Stored(path)["values"] for path in job.inputs["draws"]])
    names = Stored(job.input("draws"))["names"].tolist()
    variables = {name: (("draw", "sensors"), values[:, :, i]) for i, name in enumerate(names)}
    write_cube(xr.Dataset(variables, {"sensors": list(SIMULATED)}), job.output, job.params, job.key)


def collect_modes(job: Job) -> None:
    settings = job.params.pop("origin") | job.params
    settings |= {"name": job.wildcards["data_set"], "sensors": job.wildcards["sensors"]}
    case, partial = (
        load_case(job.input("data"), settings["sensors"]),
        job.input("chains").with_name("partial.nc"),
    )
    try:
        analysis = sample_until_agreement(
            case.problem,
            n_samples=settings["samples"],
            chains=[Chain.from_arrays(Stored(path)) for path in job.inputs["chains"]],
            tolerance=settings["tolerance"],
            max_samples=settings["max_samples"],
        )
    except ChainsDisagreeError as error:
        _write_modes(job, settings, case, error.partial, partial)
        raise InputError(
            f"{settings['name']} ({settings['sensors']}): {error.finding}. Raise uncertainty.max_samples, "
            f"or a recording's strength to get fewer sources. The result so far is in {partial}"
        ) from None
    _write_modes(job, settings, case, analysis, job.output)
    partial.unlink(missing_ok=True)


def _write_modes(job: Job, settings: dict[str, Any], case: Case, analysis: ModeAnalysis, path: Path) -> None:
    stored = Stored(job.input("data"))
    cube = modes_cube(case, analysis).assign(
        inflated_mm=(("location", "axis"), stored["inflated_mm"]),
        triangles=(("triangle", "corner"), stored["triangles"]),
        is_left=("location", stored["is_left"]),
        to_mni=(("row", "column"), stored["to_mni"]),
    )
    if "true_locations" in stored:
        true = stored["true_locations"]
        uniform, *modes = (
            distance_mm(case.positions_mm, solution.support, true)
            for solution in (analysis.uniform, *analysis.modes)
        )
        cube = cube.assign(
            true_location=("source", true), distance_mm=("mode", modes), uniform_distance_mm=uniform
        )
    cube.attrs.update(data_set=settings["name"], sensors=settings["sensors"])
    write_cube(cube, path, settings, job.key)
