"""Join the chains of one data set, lengthen them until they agree, and write the cube."""

from pathlib import Path

from dipolebench.analysis.ambiguity.case import Case
from dipolebench.analysis.ambiguity.cube import modes_cube
from dipolebench.analysis.ambiguity.distance import distance_mm
from dipolebench.analysis.cube.format import write_cube
from dipolebench.errors import InputError
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_cases import load_case
from dipolebench.sparse.chain import Chain
from dipolebench.sparse.modes import ModeAnalysis
from dipolebench.sparse.sampling import ChainsDisagreeError, sample_until_agreement
from dipolebench.store import Stored


def run(job: Job) -> None:
    settings = job.settings
    case = load_case(job.input("cases"), settings["sensors"])
    partial = job.input("chains").with_name("partial.nc")
    try:
        analysis = sample_until_agreement(
            case.problem,
            n_samples=settings["samples"],
            chains=[Chain.from_arrays(Stored(path)) for path in job.inputs["chains"]],
            tolerance=settings["tolerance"],
            max_samples=settings["max_samples"],
        )
    except ChainsDisagreeError as error:
        _write(job, case, error.partial, partial)
        raise InputError(
            f"{settings['name']} ({settings['sensors']}): {error.finding}. Raise uncertainty.max_samples, "
            f"or a recording's strength to get fewer sources. The result so far is in {partial}"
        ) from None
    _write(job, case, analysis, job.output)
    partial.unlink(missing_ok=True)


def _write(job: Job, case: Case, analysis: ModeAnalysis, path: Path) -> None:
    stored = Stored(job.input("cases"))
    cube = modes_cube(case, analysis).assign(
        inflated_mm=(("location", "axis"), stored["inflated_mm"]),
        triangles=(("triangle", "corner"), stored["triangles"]),
        is_left=("location", stored["is_left"]),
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
    cube.attrs.update(data_set=job.settings["name"], sensors=job.settings["sensors"])
    write_cube(cube, path, job.settings, job.key)
