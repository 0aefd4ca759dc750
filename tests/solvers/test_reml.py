import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, minimize, nnls
from scipy.stats import multivariate_normal

from dipolebench.simulation.toy import toy_problem
from dipolebench.solvers.gaussian import Dense, mixture
from dipolebench.solvers.priors import localise, uniform_prior
from dipolebench.solvers.relevance import _non_negative
from dipolebench.solvers.reml import FLOOR, reml

U, N = 6, 80
seeds = st.integers(0, 1000)


def example(seed):
    rng = np.random.default_rng(seed)
    factor = rng.standard_normal((U, 2))
    samples = rng.standard_normal((N, U)) + rng.standard_normal((N, 2)) @ factor.T
    return samples, np.array([np.eye(U), factor @ factor.T]), rng


@given(seeds)
def test_likelihood_and_derivatives_match_the_gaussian_density_and_finite_differences(seed):
    samples, components, rng = example(seed)
    rows, weights = rng.standard_normal((3, U)), rng.uniform(0.5, 2, 5)
    everything = np.concatenate([components, rows[:, :, None] * rows[:, None]])

    def at(w, observed=samples.T @ samples / N):
        return Dense(mixture(w, everything), components, observed, N, rows)

    def density(w):
        return multivariate_normal(cov=mixture(w, everything)).logpdf(samples).sum()

    gradient, information = at(weights).derivatives()
    assert at(weights).value == pytest.approx(density(weights))
    np.testing.assert_allclose(gradient, approx_fprime(weights, density, 1e-7), rtol=1e-4, atol=1e-3)
    # The information is the negative Hessian where the data's covariance is the model's.
    exact = mixture(weights, everything)
    hessian = approx_fprime(weights, lambda w: at(w, exact).derivatives()[0], 1e-7)
    np.testing.assert_allclose(information, -hessian, rtol=1e-4, atol=1e-3)


@given(seeds, st.sampled_from([1e-13, 1.0, 1e6]), st.booleans())
def test_the_free_energy_is_that_of_the_directly_optimised_density(seed, unit, diagonalised):
    samples, components, _ = example(seed)
    samples *= unit
    scale = np.mean(samples**2)
    scaled = scale * components / np.trace(components, axis1=1, axis2=2)[:, None, None] * U

    def model(h):
        return scale * FLOOR * np.eye(U) + mixture(np.exp(h), scaled)

    def cost(h):
        return np.sum((h + 4) ** 2) / 32 - multivariate_normal(cov=model(h)).logpdf(samples).sum()

    best = minimize(cost, [-1, -1], method="Nelder-Mead", options={"xatol": 1e-6, "fatol": 1e-8})
    products = np.linalg.solve(model(best.x), np.exp(best.x)[:, None, None] * scaled)
    curvature = N / 2 * np.einsum("iab,jba->ij", products, products) + np.eye(2) / 16
    fit = reml(
        samples.T @ samples / N, N, components, np.linalg.eigh(components[1]) if diagonalised else None
    )
    assert fit.free_energy == pytest.approx(-best.fun - np.linalg.slogdet(16 * curvature)[1] / 2, abs=0.05)
    np.testing.assert_allclose(fit.precision @ model(best.x), np.eye(U), atol=0.03)


def test_currents_and_variance_are_the_gaussian_posterior():
    problem = toy_problem()
    lead_field, prior = problem.lead_field, uniform_prior(problem.model)
    fit = reml(problem.covariance, problem.n_samples, np.array([np.eye(len(lead_field)), prior.projected]))
    noise = fit.weights[0] + FLOOR * np.trace(problem.covariance) / len(lead_field)
    posterior = np.linalg.inv(lead_field.T @ lead_field / noise + np.eye(128) / fit.weights[1])
    estimate = localise(problem, prior)
    expected = posterior @ lead_field.T @ problem.reduced_mean / noise
    np.testing.assert_allclose(estimate.currents, expected, atol=1e-6 * np.abs(expected).max())
    np.testing.assert_allclose(estimate.variance(), posterior.diagonal() / problem.n_trials, rtol=1e-6)


@given(seeds, st.integers(1, 12))
def test_block_pivoting_solves_non_negative_least_squares(seed, size):
    rng = np.random.default_rng(seed)
    matrix, target = rng.standard_normal((20, size)), rng.standard_normal(20)
    np.testing.assert_allclose(
        _non_negative(matrix.T @ matrix, matrix.T @ target), nnls(matrix, target)[0], atol=1e-9
    )
