"""Methods of the form (evoked, forward, noise_cov), and the array forms of MNE's sparse solvers."""

from dataclasses import replace

import mne
import numpy as np
import pytest
from mne.minimum_norm import apply_inverse, make_inverse_operator

import dipolebench
from dipolebench import InputError
from dipolebench.head.build import build_head, forward_of
from dipolebench.head.settings import HeadSettings
from dipolebench.methods.interface.entry import Entry
from dipolebench.methods.interface.run import call_method
from dipolebench.reduction.model import model_of
from dipolebench.reduction.reduce import reduce_trials
from dipolebench.reduction.temporal import Timing
from dipolebench.scoring.scores import SCORES, score
from dipolebench.simulation.truth import Truth

pytestmark = pytest.mark.slow


def eloreta(evoked, forward, noise_cov, *, loose="auto", pick_ori=None):
    operator = make_inverse_operator(
        evoked.info, forward, noise_cov, loose=loose, depth=None, verbose="error"
    )
    return apply_inverse(evoked, operator, 1e-3, "eLORETA", pick_ori=pick_ori, verbose="error")


def sparse(evoked, forward, noise_cov, *, pick_ori=None):
    return mne.inverse_sparse.gamma_map(
        evoked, forward, noise_cov, 0.06, loose=1, pick_ori=pick_ori, tol=1e-3
    )


@pytest.fixture(scope="module")
def simulated():
    """Three types of sensor, with fewer spatial modes than channels."""
    settings = HeadSettings(meg="neuromag306", eeg="biosemi32", spacing="oct4")
    head = build_head(settings)
    model = replace(model_of(head), read_forward=lambda: forward_of(settings, head))
    vertex, rng = int(np.argsort(model.column_power)[-40]), np.random.default_rng(0)
    truth = Truth(
        np.array([vertex]), head.mesh.positions_mm[[vertex]], 2e-8 * np.sin(np.arange(100) / 4)[None]
    )
    signal = model.lead_field[:, [vertex]] @ truth.courses
    trials = signal + 2 * signal.std() * rng.standard_normal((50, *signal.shape))
    return truth, reduce_trials(model, trials, Timing(200.0))


@pytest.fixture(scope="module")
def recorded():
    with mne.use_log_level("error"):
        info = mne.create_info(mne.channels.make_standard_montage("biosemi32").ch_names, 200.0, "eeg")
        forward = dipolebench.template_forward(info.set_montage("biosemi32"), spacing="oct3")
        data = forward["sol"]["data"][:, [40, 302]] @ [5e-8 * np.hanning(30), 4e-8 * np.sin(np.arange(30))]
        data += 2e-7 * np.random.default_rng(0).standard_normal(data.shape)
        evoked = mne.EvokedArray(data, info).set_eeg_reference(projection=True)
        return evoked, forward, mne.make_ad_hoc_cov(info)


def test_simulated_data_agree_with_their_covariance_and_with_the_other_methods_data(simulated):
    (truth, problem), got = simulated, []
    call_method(lambda e, f, c: got.extend([e, f, c]) or sparse(e, f, c), problem, {}, "pooled")
    evoked, forward, cov = got
    assert (evoked.nave, evoked.info["sfreq"], forward["sol"]["ncol"]) == (50, 200, 3 * 516)
    assert [p["active"] for p in evoked.info["projs"] if "verage" in p["desc"]] == [True]
    np.testing.assert_allclose(
        problem.model.projector @ evoked.data, problem.mean, 0, 1e-6 * problem.mean.std()
    )
    whitener = mne.cov.compute_whitener(cov, evoked.info, pca=True, verbose="error")[0]
    assert len(problem.mean) < len(whitener) == len(evoked.data) - 1
    fixed = mne.convert_forward_solution(forward, force_fixed=True, verbose="error")["sol"]["data"]
    noise = np.sqrt(evoked.nave) * whitener @ (evoked.data - fixed[:, truth.vertices] @ truth.courses)
    assert noise.var() == pytest.approx(1, abs=0.05)
    assert 0.5 < noise.var(axis=1).min() < noise.var(axis=1).max() < 1.7


@pytest.mark.parametrize(("method", "pick_ori"), [(eloreta, None), (sparse, None), (sparse, "vector")])
def test_dense_sparse_and_vector_estimates_are_scored_at_their_vertices(simulated, method, pick_ori):
    truth, problem = simulated
    estimate = call_method(method, problem, {"pick_ori": pick_ori}, "pooled")
    scores = score(estimate, problem, truth, SCORES)
    assert scores["localisation_error_mm"] == 0
    if pick_ori:
        assert min(scores["course_correlation"], scores["tai"][0]) > 0.9


def test_loose_lets_a_built_in_method_follow_a_turned_source(simulated):
    truth, problem = simulated
    field = problem.model.projector @ problem.model.read_forward()[0]["sol"]["data"][:, 3 * truth.vertices]
    turned = replace(problem, mean=problem.mean + 2 * field @ truth.courses).averaged()
    fixed, free = (
        score(Entry("m", "rap_music", {}, "pooled", loose).invert(turned, 1, "here"), turned, truth)
        for loose in (None, 0.5)
    )
    assert free["localisation_error_mm"] == 0
    assert free["tai"][0] > max(0.95, fixed["tai"][-1])


@pytest.mark.parametrize("options", [{}, {"loose": 0.0}, {"pick_ori": "vector"}])
def test_invert_gives_what_the_method_gives_on_the_recording(recorded, options):
    evoked, forward, cov = recorded
    theirs = eloreta(evoked.copy().crop(0.02, 0.1), forward, cov, **options)
    theirs = theirs.magnitude() if "pick_ori" in options else theirs
    bare = mne.EvokedArray(
        evoked.data - evoked.data[:2].mean(axis=0), evoked.copy().del_proj().info
    )  # another reference
    result = dipolebench.invert(bare, forward, cov, method=eloreta, tmin=0.02, tmax=0.1, **options)
    np.testing.assert_allclose(result.stc.data, theirs.data, atol=1e-5 * abs(theirs.data).max())
    assert result.stc.tmin == pytest.approx(0.02)
    assert len(result.sources)


def test_a_statistic_is_told_from_currents_and_gets_no_amplitudes(recorded):
    def dspm(evoked, forward, noise_cov):
        return apply_inverse(evoked, make_inverse_operator(evoked.info, forward, noise_cov), verbose="error")

    result, currents = (dipolebench.invert(*recorded, method=method) for method in (dspm, eloreta))
    np.testing.assert_allclose(result.stc.data, dspm(*recorded).data, rtol=1e-4)
    assert np.isnan(result.dipoles[0].amplitude).all()
    assert -1 < result.explained_variance < 1
    assert np.isfinite(currents.dipoles[0].amplitude).all()


def test_invert_takes_a_volume_estimate_and_makes_a_covariance_where_none_is_given(recorded):
    evoked, _, _ = recorded
    sphere = mne.make_sphere_model("auto", "auto", evoked.info, verbose="error")
    space = mne.setup_volume_source_space(pos=25.0, sphere=sphere, verbose="error")
    forward, got = mne.make_forward_solution(evoked.info, None, space, sphere, verbose="error"), []
    result = dipolebench.invert(
        evoked, forward, method=lambda e, f, c: got.append(eloreta(e, f, c)) or got[0]
    )
    np.testing.assert_allclose(result.stc.data, got[0].data)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda stc: stc.data, "ndarray, not an MNE source estimate"),
        (lambda stc: stc.crop(0, 0.05), "11 samples"),
        (lambda stc: stc * np.nan, "NaN"),
        (lambda stc: mne.SourceEstimate(stc.data[:1], [[10**6], []], 0, 1), "not in the forward model"),
    ],
)
def test_a_wrong_estimate_is_refused(recorded, spoil, message):
    with pytest.raises(InputError, match=message):
        dipolebench.invert(*recorded, method=lambda e, f, c: spoil(eloreta(e, f, c)))


def test_check_method_takes_this_form():
    dipolebench.check_method(eloreta, pick_ori="vector")
    with pytest.raises(AssertionError, match="two calls"):
        dipolebench.check_method(lambda e, f, c: eloreta(e, f, c) * np.random.default_rng().random())


def test_a_solver_from_invertmeeg_keeps_the_contract():
    invert = pytest.importorskip("invert", reason="invertmeeg is GPL, and no dependency")

    def champagne(evoked, forward, noise_cov):
        solver = invert.Solver("Champagne")
        solver.make_inverse_operator(forward, evoked, noise_cov=noise_cov)
        return solver.apply_inverse_operator(evoked)

    dipolebench.check_method(champagne)


@pytest.mark.parametrize(("loose", "update_mode"), [(0, 1), (0, 2), (1, 1), (1, 2)])
def test_gamma_map_equals_mnes(recorded, loose, update_mode):
    evoked, forward, cov = recorded
    # The second update is not the same in every frame, so both get MNE's tangents.
    forward = mne.convert_forward_solution(forward, surf_ori=True, verbose="error")
    shared = {"loose": loose, "update_mode": update_mode, "alpha": 3.0}
    theirs = mne.inverse_sparse.gamma_map(evoked, forward, cov, depth=None, verbose="error", **shared)
    head = dipolebench.prepare(evoked, forward, cov, spatial_modes=31)
    ours = dipolebench.invert(
        evoked, head, method="gamma_map", depth=0, model_error=0, modes="band", **shared
    )
    theirs = theirs.expand(ours.stc.vertices).data
    np.testing.assert_allclose(ours.stc.data, theirs, atol=2e-3 * abs(theirs).max())


@pytest.mark.parametrize("truncate", [False, True])
@pytest.mark.parametrize("loose", [0, 1])
def test_rap_music_equals_mnes(recorded, loose, truncate):
    evoked, forward, cov = recorded
    given = mne.convert_forward_solution(forward, force_fixed=not loose, verbose="error")
    scan = mne.beamformer.trap_music if truncate else mne.beamformer.rap_music
    expected = np.zeros((forward["nsource"], len(evoked.times)))
    for dipole in scan(evoked, given, cov, 4, verbose="error"):
        expected[np.linalg.norm(forward["source_rr"] - dipole.pos[0], axis=1).argmin()] = dipole.amplitude
    head = dipolebench.prepare(evoked, forward, cov, spatial_modes=31)
    ours = dipolebench.invert(evoked, head, method="rap_music", loose=loose, n_sources=4, truncate=truncate)
    np.testing.assert_allclose(abs(ours.stc.data), abs(expected), atol=1e-4 * abs(expected).max())
