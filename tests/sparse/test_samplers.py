"""Each sampler against numerical integration of the posterior."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import integrate, special, stats

from dipolebench.sparse import collapsed
from dipolebench.sparse.chain import SAMPLERS, run_chain
from dipolebench.sparse.gibbs import draw_gamma, draw_truncated
from dipolebench.sparse.moments import posterior_moments
from dipolebench.sparse.problem import Problem
from dipolebench.sparse.scaling import scale_problem

pytestmark = pytest.mark.slow


def two_locations(d, t, lam, amplitude):
    rng = np.random.default_rng(d)
    first = rng.standard_normal((4, d))
    gain = np.hstack([first, 0.9 * first + 0.25 * rng.standard_normal((4, d))])
    return Problem(gain, amplitude * gain @ np.ones((2 * d, t)) + rng.standard_normal((4, t)), lam, d)


def quadrature(problem):
    """The posterior means of log gamma and of its square, from a grid over both locations' log v."""
    shape, scale, t = problem.block_size + 1, 4 / problem.lam**2, problem.data.shape[1]
    log_gamma = np.log(scale) + np.linspace(-7, 5, 300)[:, None]
    log_v = 2 * np.log(scale) + np.linspace(-14, 14, 140)
    joint = stats.gamma.pdf(np.exp(log_gamma), shape, scale=scale) * np.exp(log_gamma + log_v)
    joint *= stats.gamma.pdf(np.exp(log_v), shape / 2, scale=2 * np.exp(2 * log_gamma))
    first, second = (np.exp(log_v)[:, None, None] * (block.T @ block) for block in problem.blocks)
    covariance = np.eye(4) + first[:, None] + second
    fit = (problem.data * np.linalg.solve(covariance, problem.data)).sum(axis=(2, 3))
    likelihood = np.exp(-(t * np.linalg.slogdet(covariance)[1] + fit - fit.min()) / 2)
    prior = joint.sum(axis=0)
    marginals = np.array([joint @ likelihood @ prior, joint @ likelihood.T @ prior])
    marginals /= marginals.sum(axis=1, keepdims=True)
    return np.concatenate([marginals @ log_gamma[:, 0], marginals @ log_gamma[:, 0] ** 2])


def assert_matches_quadrature(problem, name, steps, relevance=(0.0, 0.0)):
    rng = np.random.default_rng(0)
    sampler = SAMPLERS[name](problem, SAMPLERS[name].start(problem, rng))
    sampler.attend(np.array(relevance))
    draws = np.empty((steps + 200, 2))
    for draw in draws:
        sampler.step(rng)
        draw[:] = np.log(sampler.gamma)
    batches = np.hstack([draws, draws**2])[200:].reshape(25, -1, 4).mean(axis=1)
    error = stats.sem(batches)
    assert error[:2].max() < 0.03
    np.testing.assert_array_less(abs(batches.mean(axis=0) - quadrature(problem)), 4 * error)


@pytest.mark.parametrize(("name", "steps"), [("collapsed", 3000), ("gibbs", 20000)])
@pytest.mark.parametrize(("d", "t", "lam"), [(1, 1, 3), (1, 3, 7), (3, 2, 12)])
def test_samplers_match_quadrature(name, steps, d, t, lam):
    assert_matches_quadrature(two_locations(d, t, lam, amplitude=1), name, steps)


@pytest.mark.parametrize(("d", "lam"), [(1, 12), (3, 24)])
def test_hops_and_uneven_visits_keep_the_posterior(monkeypatch, d, lam):
    monkeypatch.setattr(collapsed, "ALWAYS_VISITED", 0.4)
    monkeypatch.setattr(collapsed, "CHUNK_COLUMNS", d)
    monkeypatch.setattr(collapsed, "HOPS", 4)
    assert_matches_quadrature(two_locations(d, 2, lam, amplitude=1), "collapsed", 4000)


@pytest.mark.parametrize(("d", "lam"), [(1, 5), (3, 10)])
def test_offers_that_are_declined_unseen_keep_the_posterior(monkeypatch, d, lam):
    monkeypatch.setattr(collapsed, "ALWAYS_VISITED", 0.01)  # so that the offers do nearly all the moving
    problem = two_locations(d, 2, lam, amplitude=0.3)
    typical = (problem.block_size + 1) * 4 / lam**2
    assert_matches_quadrature(problem, "collapsed", 6000, np.array([1.2, 0.8]) / typical)


def test_a_weak_source_is_drawn_anew_in_nearly_every_step():
    """Among many locations, one that seldom enters a mode must not stay for long once it has."""
    rng = np.random.default_rng(0)
    gain = np.sinc(np.subtract.outer(np.linspace(0, 20, 30), np.linspace(0, 20, 8000)))
    problem = scale_problem(gain, 7 * gain[:, [4000]] + rng.standard_normal((30, 1)))[0]
    chain = run_chain(problem, 200)
    supports = [set(chain.modes[visit].support) for visit in chain.visits]
    assert np.mean(list(map(len, supports))) > 0.9
    assert np.mean([bool(a & b) for a, b in pairwise(supports)]) < 0.15


def test_a_strong_source_hops_evenly_among_its_copies(monkeypatch):
    """No single-location move can do this. The copies' ranks as each other's neighbours are not symmetric."""
    rng = np.random.default_rng(0)
    monkeypatch.setattr(collapsed, "HOPS", 6)
    gain = np.hstack([np.tile(rng.standard_normal((8, 1)), 5), rng.standard_normal((8, 10))])
    problem = Problem(gain, 300 * gain[:, :1] * np.ones(3) + rng.standard_normal((8, 3)), lam=30)
    chain = run_chain(problem, 3000)  # Batch means put the standard error of each share at 0.014.
    np.testing.assert_allclose(np.bincount(chain.variances.argmax(axis=1)) / 3000, [0.2] * 5, atol=0.05)


@pytest.mark.parametrize("name", SAMPLERS)
def test_posterior_moments_match_integration_over_x(name):
    problem = two_locations(1, 1, 3, amplitude=1)
    x = np.stack(np.meshgrid(*[np.linspace(-12, 12, 600)] * 2)).reshape(2, -1)
    z = problem.lam * np.sqrt(abs(x))
    density = np.exp(-((problem.data - problem.gain @ x) ** 2).sum(axis=0) / 2) * (z * special.k1(z)).prod(
        axis=0
    )
    covariance = np.cov(x, aweights=density)
    moments = posterior_moments(problem, [run_chain(problem, 3000, sampler=name)], [0, 1], max_draws=3000)
    np.testing.assert_allclose(moments.mean.ravel(), x @ density / density.sum(), atol=0.1)
    np.testing.assert_allclose(moments.covariance, covariance, rtol=0.12)
    np.testing.assert_allclose(moments.variance.ravel(), np.diag(moments.covariance))


@pytest.mark.parametrize("norm", [0, 1e-4, 1, 1e3])
def test_gamma_has_its_conditional_distribution(norm):
    rng = np.random.default_rng(0)
    exact = (
        stats.geninvgauss(1, 2 * np.sqrt(norm / 2), scale=np.sqrt(2 * norm)) if norm else stats.expon(0, 2)
    )
    draws = [draw_gamma(float(norm), 2.0, rng) for _ in range(4000)]
    assert stats.ks_2samp(draws, exact.rvs(40000, random_state=rng)).pvalue > 1e-3


@pytest.mark.parametrize(
    ("a", "b", "limit"),
    [(0, 0, 2), (1, 0.3, 0.8), (1, -1.5, 0.9), (4, 1, 3), (1, 2.8, 2), (1, -40, 1), (1, 3, 0.1)],
)
def test_slice_draws_are_truncated_normal(a, b, limit):
    rng = np.random.default_rng(0)
    draws = [draw_truncated(float(a), float(b), float(limit), rng) for _ in range(4000)]
    grid = np.linspace(-limit, limit, 20001)
    mass = integrate.cumulative_trapezoid(np.exp(-a * grid**2 / 2 + b * grid), initial=0)
    assert stats.kstest(draws, lambda x: np.interp(x, grid, mass / mass[-1])).pvalue > 1e-3
