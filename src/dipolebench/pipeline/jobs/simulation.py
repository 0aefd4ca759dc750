"""Choose the source locations, and simulate and reduce data sets at them."""

from dataclasses import replace
from itertools import chain, islice

import numpy as np

from dipolebench.head.head import Head
from dipolebench.head.settings import HeadSettings
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_data import configuration_of, data_arrays
from dipolebench.pipeline.jobs.stored_head import load_centres, load_head, load_model
from dipolebench.reduction.model import HEAD_ERRORS
from dipolebench.simulation import locations, recorded_noise
from dipolebench.simulation.data_set import Simulator
from dipolebench.simulation.lab import Lab
from dipolebench.simulation.realistic import RealisticSimulator, draw_locations
from dipolebench.simulation.scenarios import Scenario
from dipolebench.store import Stored


def choose_locations(job: Job) -> None:
    head, centres = load_head(job.input("head")), load_centres(job.input("head"))
    count, seed, region = job.params["locations"], job.params["seed"], job.params["region"]
    if region:
        job.save([("pairs", locations.locations_in(region, head.mesh, count, seed)), ("region", region)])
    else:
        job.save([("pairs", locations.choose_locations(head, centres, count, seed)), ("region", [])])


def simulate(job: Job) -> None:
    path, params, level = job.input("head"), job.params, job.params["level"]
    pairs, count = Stored(job.input("locations"))["pairs"], params["locations"]
    study = Simulator.from_settings(load_head(path), load_model(path), load_centres(path), pairs, params)
    configurations, settings = list(map(configuration_of, job.pending)), HeadSettings(**params["head"])
    lab, scenario = _lab(job, study, settings), Scenario(job.wildcards["scenario"], params["sizes"])
    if params["pool"]:
        wanted = draw_locations(study, configurations, [level], count, same=lab.same_sources)
    else:
        wanted = [(name, level, location) for name in configurations for location in range(count)]
    data_sets = RealisticSimulator(study, settings, scenario, lab).data_sets(wanted)
    errors = []
    if lab.true_head or scenario.has("other_head"):  # as `invert` would assume
        is_own_cortex, has_meg = Stored(path)["is_own_cortex"].item(), any(study.head.channel_types != "eeg")
        errors = [("head_error", HEAD_ERRORS[is_own_cortex, has_meg])]
    for output in job.pending:
        job.save(chain(data_arrays(islice(data_sets, count)), errors), output)


def _lab(job: Job, study: Simulator, settings: HeadSettings) -> Lab:
    lab, path, places = Lab(**job.params["lab"]), job.input("sources"), Stored(job.input("locations"))
    head = study.head if path == job.input("head") else load_head(path)
    if lab.true_head:
        head = _as_seen(head, Stored(path), study, Stored(job.input("head")))
    region = places["region"] if len(places["region"]) else None
    return replace(
        lab,
        sources=replace(study, head=head, centres=load_centres(path), region=region),
        is_opm=Stored(job.input("head"))["is_opm"],
        noise=_noise(settings.noise, study) if settings.noise else None,
    )


def _as_seen(true: Head, stored: Stored, study: Simulator, own: Stored) -> Head:
    """The true head on the channels of the study's, and through head coordinates in its MRI coordinates."""
    from dipolebench.head.channels import partners  # imports MNE

    theirs = true.channel_names.tolist()
    rows = list(map(theirs.index, partners(study.head.channel_names.tolist(), theirs).values()))
    matrix = np.linalg.solve(own["mri_to_head"], stored["mri_to_head"])
    positions = true.mesh.positions_mm @ matrix[:3, :3].T + 1000 * matrix[:3, 3]
    gain = own["signal_projector"] @ true.lead_field[rows]
    return replace(true, lead_field=gain, mesh=replace(true.mesh, positions_mm=positions))


def _noise(path: str, study: Simulator) -> recorded_noise.RecordedNoise:
    import mne

    from dipolebench.head.channels import signal_projector
    from dipolebench.head.noise_file import NoiseFile

    file, names = NoiseFile.open(path), study.head.channel_names.tolist()
    reference = signal_projector([], names, study.head.channel_types)
    if isinstance(file.content, mne.Covariance):
        covariance = reference @ file.covariance(names) @ reference
        return recorded_noise.like_covariance(covariance, file.content["nfree"], study.model)
    resampling = study.timing.sfreq / file.content.info["sfreq"]
    return recorded_noise.like_recording(
        reference @ file.samples(names), study.model, resampling, study.n_samples
    )
