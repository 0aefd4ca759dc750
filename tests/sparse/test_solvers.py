from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mne.inverse_sparse.mxne_optim import iterative_mixed_norm_solver, mixed_norm_solver

from dipolebench.errors import InputError
from dipolebench.sparse.hierarchy import hyperprior
from dipolebench.sparse.problem import Problem
from dipolebench.sparse.solvers import Landmark, irmxne, mxne
from dipolebench.sparse.toy import toy_problem


def random_problem(seed, n=400, d=1, t=4, m=20, share=0.2):
    """Neighbouring locations have similar fields, as on a cortex."""
    rng = np.random.default_rng(seed)
    gain = rng.standard_normal((m, n, d))
    for i in range(1, n):
        gain[:, i] = 0.95 * gain[:, i - 1] + 0.3 * gain[:, i]
    gain = gain.reshape(m, -1)
    data = gain[:, rng.integers(n * d, size=3)] @ rng.normal(0, 3, (3, t)) + rng.standard_normal((m, t))
    problem = Problem(gain, data, 1, d)
    return replace(problem, lam=share * problem.lam_max)


def dense(problem, solution):
    x = np.zeros((problem.n_locations, *solution.amplitudes.shape[1:]))
    x[solution.support] = solution.amplitudes
    return x


def objective(problem, x, power):
    misfit = problem.data - problem.gain @ x.reshape(problem.gain.shape[1], -1)
    norms = np.linalg.norm(x.reshape(problem.n_locations, -1), axis=1)
    return (misfit**2).sum() / 2 + problem.lam * (norms**power).sum()


@given(
    seed=st.integers(0, 10**6),
    n=st.sampled_from([1, 7, 400]),
    d=st.sampled_from([1, 3]),
    t=st.sampled_from([1, 4, 30]),
    share=st.sampled_from([0.01, 0.1, 0.6]),
)
def test_mxne_closes_the_duality_gap_of_the_whole_problem(seed, n, d, t, share):
    problem = random_problem(seed, n, d, t, share=share)
    weights = problem.lam * np.random.default_rng(seed).uniform(0.7, 1.4, n)
    solution = mxne(problem, weights)
    x = dense(problem, solution)
    residual = problem.data - problem.gain @ x.reshape(n * d, t)
    primal = (residual**2).sum() / 2 + weights @ np.linalg.norm(x.reshape(n, -1), axis=1)
    pressure = np.linalg.norm((problem.gain.T @ residual).reshape(n, -1), axis=1) / weights
    point = residual / max(1, pressure.max())
    gap = primal - (point * (problem.data - point / 2)).sum()
    assert solution.objective == pytest.approx(primal)
    assert solution.gap == pytest.approx(gap, abs=1e-11 * primal)
    assert gap < 2e-9 * primal


def test_orthonormal_columns_give_the_shrinkage_formula():
    rng = np.random.default_rng(0)
    gain, data = np.linalg.qr(rng.standard_normal((30, 24)))[0], rng.standard_normal((30, 5))
    problem = Problem(gain, data, 3.8, 3)
    projected = (gain.T @ data).reshape(8, 3, 5)
    shrink = (1 - 3.8 / np.linalg.norm(projected, axis=(1, 2), keepdims=True)).clip(min=0)
    assert 0 < np.count_nonzero(shrink) < 8
    np.testing.assert_allclose(dense(problem, mxne(problem)), shrink * projected, atol=1e-9)


@pytest.mark.parametrize(("d", "share"), [(1, 0.1), (1, 0.4), (3, 0.2)])
@pytest.mark.slow
def test_objectives_are_no_higher_than_those_of_mne(d, share):
    problem = random_problem(1, n=200, d=d, share=share)
    options = {"n_orient": d, "debias": False, "tol": 1e-8, "solver": "bcd", "verbose": "error"}
    arguments = problem.data, problem.gain, problem.lam
    for ours, theirs, power in [
        (mxne(problem), mixed_norm_solver(*arguments, **options), 1),
        (irmxne(problem), iterative_mixed_norm_solver(*arguments, 20, **options), 0.5),
    ]:
        x = np.zeros((problem.gain.shape[1], 4))
        x[theirs[1]] = theirs[0]
        assert ours.objective == pytest.approx(objective(problem, dense(problem, ours), power))
        assert ours.objective <= objective(problem, x, power) * (1 + 1e-6)


@pytest.mark.parametrize("name", ["ex1", "ex1raw", "ex2"])
def test_examples_and_their_solutions_match_the_reference(shared, name):
    reference = np.load(shared / "reference" / "toy_1d.npz")
    problem, truth = toy_problem(name)
    np.testing.assert_allclose(problem.gain, reference[f"{name}_G"], atol=1e-9)
    np.testing.assert_allclose(problem.data, reference[f"{name}_M"], atol=1e-9)
    np.testing.assert_array_equal(truth, reference[f"{name}_x_true"][:, 0])
    assert mxne(problem).objective == pytest.approx(reference[f"{name}_mxne_obj"], rel=1e-6)
    assert irmxne(problem).objective == pytest.approx(reference[f"{name}_irmxne_obj"], rel=1e-6)


def negative_log_posterior(problem, x, gamma):
    """-log p(X, gamma | M), up to a constant."""
    norms = np.linalg.norm(x, axis=(1, 2))
    residual = problem.residual(np.arange(len(x)), x)
    prior = np.sum(norms[norms > 0] / gamma[norms > 0]) + gamma.sum() / hyperprior(problem)[1]
    return np.sum(residual**2) / 2 + prior


@pytest.mark.parametrize("d", [1, 3])
def test_alternating_maximisation_of_the_posterior_is_mm(d):
    problem = random_problem(2, d=d, share=0.05)
    gamma, previous = np.full(problem.n_locations, 1 / problem.lam), np.inf
    for passes in range(1, 5):
        x = dense(problem, mxne(problem, 1 / gamma.clip(min=1e-30)))
        gamma = np.sqrt(hyperprior(problem)[1] * np.linalg.norm(x, axis=(1, 2)))
        value = negative_log_posterior(problem, x, gamma)
        assert value == pytest.approx(irmxne(problem, passes=passes).objective, rel=1e-7)
        assert value < min(previous, *(negative_log_posterior(problem, x, c * gamma) for c in (0.99, 1.01)))
        previous = value


def test_a_landmark_does_not_change_the_solution():
    problem = random_problem(3, n=1000)
    plain = mxne(problem)
    for residual in problem.residual(plain.support, plain.amplitudes), np.zeros_like(problem.data):
        guided = mxne(problem, landmark=Landmark.at(problem, residual))
        np.testing.assert_array_equal(guided.support, plain.support)


@pytest.mark.parametrize("unit", [1e-60, 1.0, 1e60])
def test_single_precision_bounds_are_tight_and_safe_in_any_unit(unit):
    base = random_problem(4, d=3)
    problem = replace(base, gain=unit * base.gain)
    ratio = problem.correlation_bounds(unit * base.data) / problem.correlations(unit * base.data)
    assert 1 <= ratio.min() <= ratio.max() < 1.001


@pytest.mark.parametrize("solver", [mxne, irmxne])
def test_a_penalty_that_leaves_no_source_gives_an_empty_solution(solver):
    problem = random_problem(5, share=1.001)
    solution = solver(problem)
    assert solution.amplitudes.shape == (0, 1, 4)
    assert solution.objective == pytest.approx((problem.data**2).sum() / 2)
    assert len(mxne(replace(problem, lam=0.999 * problem.lam_max)).support) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data": np.ones((3, 2))}, "20 rows"),
        ({"data": np.ones(20)}, "matrix"),
        ({"data": np.where(np.eye(20, k=-7), np.nan, 1)}, "data has NaN or infinity in row 7"),
        ({"n_orient": 3}, "divide"),
        ({"lam": 0}, "positive"),
    ],
)
def test_bad_problems_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        replace(random_problem(0), **change)
