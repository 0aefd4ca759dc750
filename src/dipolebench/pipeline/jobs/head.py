"""Build a head, its spatial modes and the paper's patches."""

from itertools import chain

import mne

from dipolebench.head import build, template
from dipolebench.head.channels import signal_projector
from dipolebench.head.geometry import OPM_COILS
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
    names = head.channel_names.tolist()
    coils = {channel["ch_name"]: int(channel["coil_type"]) for channel in info["chs"]}
    about = {
        "is_opm": [coils[name] in OPM_COILS for name in names],
        "is_own_cortex": forward["src"][0].get("subject_his_id") != template.SUBJECT,
        "mri_to_head": forward["mri_head_t"]["trans"],
        "signal_projector": signal_projector(info["projs"], names, head.channel_types),
    }
    job.save(
        chain(arrays, about.items(), forward_arrays(forward, info) if job.params.get("keep_forward") else ())
    )
