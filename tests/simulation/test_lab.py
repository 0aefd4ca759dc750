import mne
import numpy as np
import pytest
from scipy.signal import lfilter, welch

from dipolebench.errors import InputError
from dipolebench.head import template
from dipolebench.head.atlas import anatomy_of
from dipolebench.head.build import build_forward, build_head, cortex, sensors
from dipolebench.head.channels import locations
from dipolebench.head.mesh import Mesh
from dipolebench.head.placement import Placement
from dipolebench.head.settings import HeadSettings
from dipolebench.pipeline.config.load import load_config
from dipolebench.pipeline.grids import robustness_grid
from dipolebench.pipeline.jobs import head as head_job
from dipolebench.pipeline.jobs import simulation
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_data import data_sets
from dipolebench.pipeline.jobs.stored_head import load_model
from dipolebench.reduction.model import HeadError, Model
from dipolebench.simulation.person import smooth_field
from dipolebench.simulation.recorded_noise import like_covariance, like_recording
from dipolebench.store import Stored

pytestmark = pytest.mark.slow
CHANNELS = Model(np.eye(2), np.eye(2), np.eye(2)[None], Mesh(np.zeros((2, 3)), np.zeros((0, 3), int)))
CAP = {"eeg": "biosemi32", "spacing": "oct4"}


def simulated(folder, head, **lab):
    """What the rules make of one condition."""
    grid = robustness_grid(load_config({"head": head, "robustness": {"amplitude_nam": 20} | lab}))
    (name, settings), folder = grid.head_under("ideal"), folder / str(len(list(folder.iterdir())))
    for each, its in dict([grid.source_head, (name, settings)]).items():
        head_job.build_head(Job({}, {folder / f"{each}.npz": ""}, {"head": vars(its)}))
    sources, places, data = (
        folder / f"{each}.npz" for each in (grid.source_head[0], "places", "single/x/data")
    )
    params = grid.config.model_dump() | {"locations": 4, "region": grid.region, "pool": 4, "sizes": {}}
    simulation.choose_locations(Job({"head": [sources]}, {places: ""}, params))
    inputs = {"head": [folder / f"{name}.npz"], "sources": [sources], "locations": [places]}
    params |= {"head": vars(settings), "level": 20.0, "lab": grid.simulated_lab}
    simulation.simulate(Job(inputs, {data: ""}, params, {"scenario": "ideal"}))
    return list(data_sets(Stored(data), load_model(inputs["head"][0])))


@pytest.mark.parametrize("offset", [6, 40])
def test_opm_sensors_lie_at_their_offset_and_have_their_noise(tmp_path, offset):
    points = locations(sensors(HeadSettings(opm=32, opm_offset_mm=offset))["chs"])[:, :3]
    assert 1000 * Placement().surface(template.scalp()).heights(points) == pytest.approx(offset, abs=1.5)
    _, problem = simulated(tmp_path, {"opm": 32, "opm_offset_mm": offset, "spacing": "oct4"})[0]
    assert 1e15 * np.sqrt(problem.noise_cov.diagonal().mean()) == pytest.approx(15 * np.sqrt(100), rel=0.05)


def test_nearer_opm_sensors_get_more_signal():
    near, far = (build_head(HeadSettings(opm=32, opm_offset_mm=mm, spacing="oct4")) for mm in (6, 40))
    assert np.median(np.linalg.norm(near.lead_field, axis=0) / np.linalg.norm(far.lead_field, axis=0)) > 2


def test_noise_keeps_the_spectrum_and_pattern_of_one_half_and_takes_its_covariance_from_the_other():
    rng, mixing = np.random.default_rng(0), np.array([[1.0, 0], [1, 1]])
    data = mixing @ lfilter([1], [1, -1.2, 0.5], rng.standard_normal((2, 40_000)))
    first = data[:, :20_000].copy()
    data[:, 20_000:] *= 3
    noise, covariance = like_recording(data, CHANNELS, 0.5, 400).draw((200, 2, 400), rng)
    wanted, found = welch(first, 400, nperseg=80)[1], welch(noise, 200, nperseg=40)[1].mean(axis=0)
    assert found[:, 2:18] == pytest.approx(wanted[:, 2:18], rel=0.2)
    assert np.corrcoef(np.hstack(noise))[0, 1] == pytest.approx(0.5**0.5, abs=0.03)
    assert covariance == pytest.approx(9 * np.cov(np.hstack(noise)), rel=0.15)
    assert np.var(noise.mean(axis=0)) == pytest.approx(np.var(noise) / 200, rel=0.35)


def test_a_covariance_is_estimated_anew_with_its_own_error():
    rng, true = np.random.default_rng(0), np.array([[2.0, 1], [1, 3]])
    draws = [like_covariance(true, 50, CHANNELS).draw((1, 2, 20), rng) for _ in range(1000)]
    estimates = np.array([estimate for _, estimate in draws])
    assert np.cov(np.hstack([noise[0] for noise, _ in draws])) == pytest.approx(true, rel=0.08)
    assert estimates.mean(axis=0) == pytest.approx(true, rel=0.05)
    assert estimates[:, 0, 0].std() == pytest.approx(2 * np.sqrt(2 / 50), rel=0.1)


@pytest.mark.parametrize("kind", ["raw", "epo", "cov"])
def test_what_was_taken_out_of_the_noise_leaves_the_signal_too(tmp_path, kind):
    rng, names = np.random.default_rng(0), mne.channels.make_standard_montage("biosemi32").ch_names[:30]
    removed = np.linalg.qr(rng.standard_normal((30, 3)))[0]
    data = 1e-5 * (np.eye(30) - removed @ removed.T) @ rng.standard_normal((30, 6000))
    raw = mne.io.RawArray(data, mne.create_info([f"{name.upper()}." for name in names], 200.0, "eeg"))
    content = {"epo": mne.make_fixed_length_epochs, "cov": mne.compute_raw_covariance}.get(kind, lambda x: x)(
        raw
    )
    content.save(path := tmp_path / f"rest-{kind}.fif")
    _, problem = simulated(tmp_path, CAP, noise=str(path))[0]
    assert len(problem.mean) == 30 - 3 - 1
    assert 1e5 * np.sqrt(np.linalg.eigvalsh(problem.noise_cov)) == pytest.approx(1, abs=0.2)


def test_a_true_head_is_scored_in_head_coordinates(tmp_path):
    forward = build_forward(HeadSettings(**CAP, sphere=False))[0]
    forward["mri_head_t"]["trans"][:3, 3] += 0.02  # the same head, with other MRI coordinates
    forward.save(tmp_path / "true-fwd.fif")
    for truth, problem in simulated(
        tmp_path, CAP, true_head=str(tmp_path / "true-fwd.fif"), sensor_noise={"eeg_uv": 1e-4}
    ):
        assert problem.mesh.positions_mm[truth.vertices] == pytest.approx(truth.positions_mm, abs=0.01)
        error = problem.mean - problem.lead_field[:, truth.vertices] @ truth.courses
        assert np.linalg.norm(error) < 0.01 * np.linalg.norm(problem.mean)
        assert 1e9 * np.abs(truth.courses).max() == pytest.approx(20, rel=0.01)
        assert problem.model.head_error.sd_mm > HeadError().sd_mm


def test_sources_lie_in_their_region(tmp_path):
    anatomy = anatomy_of(cortex(HeadSettings(**CAP)))
    for truth, _ in simulated(tmp_path, CAP, region="Left Precentral"):
        assert anatomy.region(truth.positions_mm[0]) == "left precentral"
    for truth, _ in simulated(tmp_path, CAP, region=[50, -20, 10]):
        assert np.linalg.norm(truth.positions_mm[0] - [50, -20, 10]) <= 15


def test_a_smooth_field_has_its_size_and_length():
    rng = np.random.default_rng(0)
    values = np.hstack([smooth_field(2, 5, rng)(np.array([[0.0, 0, 0], [3, 4, 0]])) for _ in range(1000)])
    assert np.cov(values)[0] == pytest.approx([4, 4 * np.exp(-0.5)], rel=0.1)


@pytest.mark.parametrize(
    ("lab", "message"),
    [
        ({"amplitude_nam": 10, "snr_db": 0}, "only one"),
        ({"amplitude_nam": 1e-8}, "the unit is nA m"),
        ({"sensor_noise": {"opm_ft": 10}}, "needs `amplitude_nam`"),
        ({"amplitude_nam": 10, "sensor_noise": {"opm_ft": 1e-14}}, "SI units"),
        ({"heads": {"a/b": "ctf275"}}, "goes into paths"),
        ({"heads": {"a": "ctf275", "A": "ctf151"}}, "differ only in case"),
        ({"heads": {"a": "ctf275", "b": CAP}}, "one subject and one grid"),
        ({"heads": {"a": {"opm_offset_mm": 9}}}, "needs `opm`"),
        ({"true_head": CAP}, "lacks the head's"),
        ({"true_head": "ctf275", "scenarios": "off_grid"}, "`true_head` gives"),
        ({"noise": "none.edf"}, "does not exist"),
        ({"noise": __file__}, "cannot read"),
        ({"noise": __file__, "scenarios": "brain_noise"}, "`noise` is one"),
        ({"region": "left precentrl"}, "precentral"),
        ({"region": [0.05, 200, 0]}, "the nearest is"),
    ],
)
def test_a_bad_combination_is_refused_before_any_job(lab, message):
    def plan():
        grid = robustness_grid(load_config({"robustness": lab}))
        return grid.heads, grid.region

    with pytest.raises(InputError, match=message):
        plan()
