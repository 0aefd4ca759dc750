"""Build a head, its spatial modes and the paper's patches."""

from itertools import chain

import mne

from dipolebench.head import build
from dipolebench.head.patches import patch_patterns, spread_centres
from dipolebench.head.settings import HeadSettings
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_head import forward_arrays, head_arrays
from dipolebench.reduction.model import model_of


def build_head(job: Job) -> None:
    with mne.use_log_level("error"):
        forward, info = build.build_forward(HeadSettings(**job.params["head"]))
        head = build.head_of(forward, info)
    model, centres = model_of(head, job.params.get("spatial_modes")), spread_centres(head.mesh)
    arrays = head_arrays(head, model, centres, patch_patterns(head.mesh, centres))
    job.save(chain(arrays, forward_arrays(forward, info) if job.params.get("keep_forward") else ()))
