"""Build a head, its spatial modes and the paper's patches."""

from dipolebench.head import build
from dipolebench.head.patches import patch_patterns, spread_centres
from dipolebench.head.settings import HeadSettings
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_head import head_arrays
from dipolebench.reduction.model import model_of


def build_head(job: Job) -> None:
    head = build.build_head(HeadSettings(**job.params["head"]))
    model, centres = model_of(head, job.params.get("spatial_modes")), spread_centres(head.mesh)
    job.save(head_arrays(head, model, centres, patch_patterns(head.mesh, centres)))
