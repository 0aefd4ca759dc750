"""Build the head, its spatial modes and the paper's patches."""

from dipolebench.head.build import build_head
from dipolebench.head.patches import patch_patterns, spread_centres
from dipolebench.head.settings import HeadSettings
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_head import head_arrays
from dipolebench.reduction.model import model_of
from dipolebench.store import save


def run(job: Job) -> None:
    head = build_head(HeadSettings(**job.settings["head"]))
    model, centres = model_of(head, job.settings["spatial_modes"]), spread_centres(head.mesh)
    save(job.output, head_arrays(head, model, centres, patch_patterns(head.mesh, centres)))
