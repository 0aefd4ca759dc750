"""The schemes against the paper's equations, written out with full matrices and general optimisers."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

from dipolebench.head.patches import patch_patterns, spread_centres
from dipolebench.methods.ard_uni import ard_uni
from dipolebench.methods.ebb import ebb
from dipolebench.methods.gs_uni import gs_uni
from dipolebench.methods.mnm import mnm
from dipolebench.reduction.model import reduce_head
from dipolebench.reduction.reduce import reduce_trials
from dipolebench.reduction.temporal import Timing
from dipolebench.simulation.toy import toy_head
from dipolebench.solvers import gaussian, steps

PATCHES = 16


@pytest.fixture(scope="module", params=[1, 2], ids=["one sensor type", "two sensor types"])
def case(request):
    """A problem with two active patches, and the patterns of all (vertices, patches)."""
    lead_field, mesh = toy_head()
    types, rng = np.arange(60) % request.param, np.random.default_rng(0)
    model = reduce_head(lead_field, mesh, channel_types=types, spatial_modes=24)
    patterns = patch_patterns(mesh, spread_centres(mesh, PATCHES)).toarray()
    courses = np.sin(2 * np.pi * np.outer([10, 17], np.arange(64)) / 200)
    signal = lead_field @ patterns[:, [4, 25]] @ (1e-8 * courses)
    noise = signal.std() * (1 + types[:, None]) * rng.standard_normal((40, *signal.shape))
    return reduce_trials(model, model.projector @ (signal + noise), Timing(200.0)), patterns


def scaled(problem, source_covariances):
    """The noise components and each L R L' at the data's mean variance, and the factors that do that."""
    lead_field = problem.lead_field
    projected = [lead_field @ r @ lead_field.T for r in source_covariances]
    components = np.array([*problem.model.noise_components, *projected])
    factors = np.trace(problem.covariance) / np.trace(components, axis1=1, axis2=2)
    return factors[:, None, None] * components, factors


def free_energy(problem, components, h, floor, mean, variance):
    """Eq. 12, and the log posterior that is its part without the curvature."""
    covariance, n = problem.covariance, problem.n_samples
    parts = np.exp(h)[:, None, None] * components
    model = floor + parts.sum(axis=0)
    fit = np.trace(np.linalg.solve(model, covariance)) + np.linalg.slogdet(2 * np.pi * model)[1]
    posterior = -n / 2 * fit - np.sum((h - mean) ** 2) / (2 * variance)
    products = np.linalg.solve(model, parts)
    curvature = n / 2 * np.einsum("iab,jba->ij", products, products) + np.eye(len(h)) / variance
    return posterior - np.linalg.slogdet(variance * curvature)[1] / 2, posterior


def final_reml(problem, source_covariance):
    """The currents exp(h) R L' inv(S) Y, and F."""
    components, factors = scaled(problem, [source_covariance])
    floor = np.exp(-2) * np.mean(problem.covariance.diagonal()) * np.eye(len(problem.covariance))
    h = minimize(
        lambda h: -free_energy(problem, components, h, floor, -4, 16)[1],
        np.full(len(components), -1.0),
        method="Nelder-Mead",
    ).x
    filtered = np.linalg.solve(floor + np.tensordot(np.exp(h), components, 1), problem.reduced_mean)
    currents = np.exp(h[-1]) * factors[-1] * source_covariance @ problem.lead_field.T @ filtered
    return currents, free_energy(problem, components, h, floor, -4, 16)[0]


def relevance(problem, source_covariances):
    """Repeat w <- w tr(Q P C P) / tr(Q P) under h ~ N(-32, 256): the weights of the R, P, and F."""
    components, factors = scaled(problem, source_covariances)
    weights = np.full(len(components), 1 / len(components))
    for _ in range(500):
        precision = np.linalg.inv(np.tensordot(weights, components, 1))
        pull = 2 / problem.n_samples * (np.log(weights) + 32) / 256 / weights
        weights *= np.tensordot(components, precision @ problem.covariance @ precision)
        weights = np.maximum(weights / (np.tensordot(components, precision) + pull), 1e-13)
    on = weights > np.exp(-16)
    evidence, _ = free_energy(problem, components[on], np.log(weights[on]), 0, -32, 256)
    return (on * weights * factors)[-len(source_covariances) :], precision, evidence


def assert_same(estimate, expected, *, share, nats):
    currents, evidence = expected
    assert np.linalg.norm(estimate.currents - currents) < share * np.linalg.norm(currents)
    assert estimate.free_energy == pytest.approx(evidence, abs=nats)


def test_mnm_is_the_posterior_under_equal_variances(case):
    problem, _ = case
    assert_same(mnm(problem), final_reml(problem, np.eye(128)), share=1e-3, nats=0.05)


def test_ebb_is_the_posterior_under_the_beamformers_variances(case):
    problem, _ = case
    variances = [1 / (field @ np.linalg.solve(problem.covariance, field)) for field in problem.lead_field.T]
    assert_same(ebb(problem), final_reml(problem, np.diag(variances)), share=1e-3, nats=0.05)


def test_ard_reaches_the_fixed_point_of_one_weight_a_patch(case):
    problem, patterns = case
    weights, *_ = relevance(problem, [np.outer(q, q) for q in patterns.T])
    weights[weights < weights.max() / 128] = 0
    expected = final_reml(problem, patterns * weights @ patterns.T)
    assert_same(ard_uni(problem, patches=PATCHES), expected, share=0.02, nats=1)


def test_greedy_search_is_the_best_of_the_nested_halves(case):
    problem, patterns = case
    members, sets, tried = np.arange(2 * PATCHES), [], {}
    while len(members):
        sets.append(patterns[:, members] @ patterns[:, members].T)
        weights, precision, evidence = relevance(problem, sets)
        tried[evidence] = np.tensordot(weights, sets, 1)
        sets = [r for r, weight in zip(sets, weights, strict=True) if weight]
        filters = (problem.lead_field @ patterns[:, members]).T @ precision
        energies = np.diag(filters @ problem.covariance @ filters.T)
        members = members[np.argsort(-energies)[: len(members) // 2]]
    # The search leaves each of its six fits once a step gains under half a nat.
    assert_same(gs_uni(problem, patches=PATCHES), final_reml(problem, tried[max(tried)]), share=0.02, nats=3)


@pytest.mark.parametrize("method", [mnm, ebb, ard_uni, gs_uni])
def test_read_only_and_transposed_arrays_give_the_same_currents_from_the_same_machine_code(case, method):
    problem, _ = case

    def frozen(array):
        array = np.array(array, order="C" if array.flags.f_contiguous else "F")
        array.flags.writeable = False
        return array

    model = problem.model
    model = replace(
        model, lead_field=frozen(model.lead_field), noise_components=frozen(model.noise_components)
    )
    other = replace(problem, model=replace(model, memo={}), covariance=frozen(problem.covariance))
    expected = method(problem).currents
    np.testing.assert_allclose(method(other).currents, expected, atol=1e-6 * np.abs(expected).max())
    kernels = [f for module in (gaussian, steps) for f in vars(module).values() if hasattr(f, "signatures")]
    assert max(len(kernel.signatures) for kernel in kernels) == 1
