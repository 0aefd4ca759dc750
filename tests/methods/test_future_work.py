import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax

from dipolebench import InputError
from dipolebench.methods._schemes import SCHEMES
from dipolebench.methods.all_priors import all_priors
from dipolebench.methods.bma import bma
from dipolebench.methods.gs_ebb import gs_ebb
from dipolebench.reduction.library import patches_of
from dipolebench.reduction.reduce import reduce_average
from dipolebench.reduction.temporal import Timing
from dipolebench.simulation.toy import toy_data_set
from dipolebench.solvers.greedy import greedy_prior
from dipolebench.solvers.priors import VertexPrior
from dipolebench.solvers.transients import from_local_cosines, local_cosines, transient_problem


def test_bma_weighs_the_schemes_by_their_evidence():
    problem, names = toy_data_set(amplitude=0), ["mnm", "ebb", "ebb_z"]
    parts = [SCHEMES[name](problem) for name in names]
    free_energies = [part.free_energy for part in parts]
    weights, estimate = softmax(free_energies), bma(problem, schemes=names)
    assert np.sort(weights)[-2] > 0.01, "the case must mix schemes"
    mean = sum(w * part.currents for w, part in zip(weights, parts, strict=True))
    squares = sum(
        w * (p.variance() + np.mean(p.currents**2, axis=1)) for w, p in zip(weights, parts, strict=True)
    )
    assert np.allclose(estimate.currents, mean, 1e-9, 1e-12 * abs(mean).max())
    assert np.allclose(estimate.variance(), squares - np.mean(mean**2, axis=1), 1e-6, 0)
    assert estimate.free_energy == pytest.approx(logsumexp(free_energies, b=1 / 3))


def test_bma_names_a_wrong_scheme():
    with pytest.raises(InputError, match="did you mean 'ard_uni'"):
        bma(toy_data_set(), schemes=["ard_un"])


def test_joint_priors_explain_the_data_as_well_as_their_parts(paper_simulator):
    # At 10 dB no set of patches adds anything to the beamformer's prior.
    for snr_db, least_gain in ((-20, 20), (10, -20)):
        problem = paper_simulator.data_set("two_asym_low", snr_db, 0)[1]
        alone = {name: SCHEMES[name](problem).free_energy for name in ("mnm", "ebb", "ard_uni", "gs_uni")}
        # Each further weight costs a few nats.
        assert all_priors(problem).free_energy > max(alone.values()) - 20
        assert gs_ebb(problem).free_energy > alone["ebb"] + least_gain


def test_a_prior_beside_the_sets_takes_over_what_it_explains():
    problem = toy_data_set()
    patches = patches_of(problem.model, 16, 0.6, bilateral=False)
    exact = VertexPrior(problem.lead_field, np.eye(128)[27])
    assert (
        greedy_prior(problem, patches, exact).variances.sum()
        < greedy_prior(problem, patches).variances.sum() / 100
    )


@given(st.integers(1, 60), st.integers(1, 20))
def test_local_cosines_are_a_tight_frame(n_samples, hop):
    spectra = local_cosines(np.eye(n_samples), hop, Timing(1.0))
    frame = spectra.reshape(n_samples, -1)
    assert np.allclose(frame @ frame.T, np.eye(n_samples))
    assert np.allclose(from_local_cosines(spectra, hop, Timing(1.0), n_samples), np.eye(n_samples))


def test_the_transient_basis_keeps_an_early_burst_and_drops_the_noise_after_it():
    model, times = toy_data_set().model, np.arange(161)
    burst = np.exp(-(((times - 15) / 5) ** 2) / 2) * np.sin(times / 2)
    signal = np.outer(model.lead_field[:, 27], burst)
    sd = 3 * signal.std()
    mean = signal + sd * np.random.default_rng(0).standard_normal(signal.shape)
    plain = reduce_average(model, mean, 1, Timing(200.0), sd**2 * np.eye(len(mean)))
    kept = [
        abs(burst @ p.temporal_modes[:, 0]) / np.linalg.norm(burst)
        for p in (plain, transient_problem(plain, 150))
    ]
    assert kept[0] < 0.5
    assert kept[1] > 0.9
