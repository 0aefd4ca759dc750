import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize, nnls
from scipy.stats import multivariate_normal

from dipolebench.simulation.toy import toy_data_set
from dipolebench.solvers.gaussian import Dense, Mixture, Observed, inverse_cholesky, weighted_sum
from dipolebench.solvers.priors import localise, uniform_prior
from dipolebench.solvers.reml import FLOOR, reml
from dipolebench.solvers.steps import non_negative

U, N = 6, 80
seeds = st.integers(0, 1000)


def example(seed):
    rng = np.random.default_rng(seed)
    factor = rng.standard_normal((U, 2))
    samples = rng.standard_normal((N, U)) + rng.standard_normal((N, 2)) @ factor.T
    return samples, np.array([np.eye(U), factor @ factor.T]), rng


@pytest.mark.slow
@pytest.mark.parametrize("full", ["white", "white and other", "two types"])
@pytest.mark.parametrize("n_rows", [0, 3, 9])
@given(seed=seeds, sets=st.booleans(), floor=st.sampled_from([0.0, 0.1]), level=st.sampled_from([1e-3, 1.0]))
def test_likelihood_and_derivatives_are_those_of_the_gaussian_density(full, n_rows, seed, sets, floor, level):
    samples, (white, other), rng = example(seed)
    types = np.repeat(2 * np.eye(2), U // 2, axis=1)[:, None] * white
    components = np.array(
        {"white": [white], "two types": types}.get(full, [white, other * U / other.trace()])
    )
    rows, probes = rng.standard_normal((n_rows, U)), rng.standard_normal((4, U))
    shares = rng.random((2, n_rows)) if sets and n_rows else None
    outer = rows[:, :, None] * rows[:, None]
    every = np.concatenate([components, outer if shares is None else np.tensordot(shares, outer, 1)])
    weights = rng.uniform(0.5, 2, len(every))
    weights[0] *= level
    covariance = samples.T @ samples / N
    at = Dense(Mixture(Observed(covariance, N), components, rows, shares, floor), weights)

    def density(w):
        return multivariate_normal(cov=floor * white + np.tensordot(w, every, 1)).logpdf(samples).sum()

    gradient, information = at.derivatives()
    assert at.value == pytest.approx(density(weights))
    differences = [density(weights + step) - density(weights - step) for step in 1e-3 * np.diag(weights)]
    np.testing.assert_allclose(gradient * weights, np.array(differences) / 2e-3, rtol=1e-4, atol=1e-2)
    precision = np.linalg.inv(floor * white + np.tensordot(weights, every, 1))
    products = precision @ every
    expected = N / 2 * np.einsum("iab,jba->ij", products, products)
    scales = np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))
    np.testing.assert_allclose(information / scales, expected / scales, atol=1e-8)
    filters = probes @ precision
    np.testing.assert_allclose(at.traces(probes), np.vecdot(filters, probes))
    np.testing.assert_allclose(at.energies(probes), np.vecdot(filters @ covariance, filters))


@given(seeds, st.integers(1, 13))
def test_the_inverse_cholesky_factor_is_numpys_or_nan(seed, size):
    factor = np.random.default_rng(seed).standard_normal((size, size))
    expected = np.linalg.inv(np.linalg.cholesky(factor @ factor.T + 0.5 * np.eye(size)))
    inverse, log_det = inverse_cholesky(factor @ factor.T, 0.5)
    np.testing.assert_allclose(inverse, expected, atol=1e-12)
    assert log_det == pytest.approx(-2 * np.linalg.slogdet(expected)[1])
    assert np.isnan(inverse_cholesky(-factor @ factor.T, 0)[1])


@given(seeds, st.sampled_from([1e-13, 1.0, 1e6]), st.sampled_from([None, 2, U]))
def test_the_free_energy_is_that_of_the_directly_optimised_density(seed, unit, rank):
    samples, components, _ = example(seed)
    samples *= unit
    scale = np.mean(samples**2)
    scaled = scale * components / np.trace(components, axis1=1, axis2=2)[:, None, None] * U

    def model(h):
        return scale * FLOOR * np.eye(U) + weighted_sum(np.exp(h), scaled)

    def cost(h):
        return np.sum((h + 4) ** 2) / 32 - multivariate_normal(cov=model(h)).logpdf(samples).sum()

    best = minimize(cost, [-1, -1], method="Nelder-Mead", options={"xatol": 1e-6, "fatol": 1e-8})
    products = np.linalg.solve(model(best.x), np.exp(best.x)[:, None, None] * scaled)
    curvature = N / 2 * np.einsum("iab,jba->ij", products, products) + np.eye(2) / 16
    values, vectors = np.linalg.eigh(components[1])
    fit = reml(samples.T @ samples / N, N, components, (values[-rank:], vectors[:, -rank:]) if rank else None)
    assert fit.free_energy == pytest.approx(-best.fun - np.linalg.slogdet(16 * curvature)[1] / 2, abs=0.05)
    np.testing.assert_allclose(fit.precision @ model(best.x), np.eye(U), atol=0.03)


def test_currents_and_variance_are_the_gaussian_posterior():
    problem = toy_data_set()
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
        non_negative(matrix.T @ matrix, matrix.T @ target), nnls(matrix, target)[0], atol=1e-9
    )
