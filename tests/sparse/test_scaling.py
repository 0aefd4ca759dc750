import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dipolebench.errors import InputError
from dipolebench.sparse.scaling import compress, noise_ceiling, noise_level, scale_problem, to_currents
from dipolebench.sparse.solvers import irmxne, mxne

COURSE = np.sin(np.linspace(0, 3, 10))


def smooth_gain(n=300, m=60):
    """Sources under a line of sensors, at depths that make their fields differ widely in size."""
    depth = np.random.default_rng(0).uniform(0.05, 0.3, n)
    offset = np.linspace(0, 1, m)[:, None] - np.linspace(0, 1, n)
    return offset / (offset**2 + depth**2) ** 1.5


def noisy_data(gain, noise=1.0):
    field = gain[:, 100] / np.linalg.norm(gain[:, 100])
    return 200 * np.outer(field, COURSE) + noise * np.random.default_rng(1).standard_normal((len(gain), 10))


def currents(gain, data, **options):
    problem, factors = scale_problem(gain, data, **options)
    return to_currents(irmxne(problem), factors)


@pytest.mark.slow
def test_a_noise_free_source_is_found_at_every_location():
    gain = smooth_gain()
    for location in range(gain.shape[1]):
        amplitude = 1e4 / np.linalg.norm(gain[:, location]) * COURSE
        found = currents(gain, np.outer(gain[:, location], amplitude))
        assert np.flatnonzero(found.any(axis=1)).tolist() == [location]
        np.testing.assert_allclose(found[location], amplitude, rtol=1e-3)


@given(exponent=st.integers(-30, 30), depth=st.sampled_from([0, 0.8, 1]), alpha=st.sampled_from([None, 30]))
def test_the_unit_of_the_gain_only_scales_the_currents(exponent, depth, alpha):
    gain = smooth_gain()
    data, options = noisy_data(gain), {"depth": depth, "alpha": alpha, "n_orient": 3, "loose": 0.5}
    expected = currents(gain, data, **options)
    assert expected.any()
    found = currents(gain * 10.0**exponent, data, **options) * 10.0**exponent
    np.testing.assert_allclose(found, expected, atol=1e-5 * abs(expected).max())


def test_depth_and_loose_weights_follow_their_formula():
    gain = smooth_gain()
    problem, factors = scale_problem(gain, noisy_data(gain), n_orient=3, depth=0.8, loose=0.25, alpha=20)
    np.testing.assert_allclose(problem.gain, gain * factors.ravel())
    norms = np.linalg.norm(gain.reshape(60, -1, 3) * [0.5, 0.5, 1], axis=(0, 2))
    expected = np.outer(norms**-0.8, [0.5, 0.5, 1])
    np.testing.assert_allclose(factors / factors[0, 0], expected / expected[0, 0])
    assert (problem.lam, problem.lam_max) == pytest.approx((20, 100))


def test_silent_locations_stay_silent():
    gain = smooth_gain()
    data = noisy_data(gain)
    gain[:, 0], gain[:, 1] = 0, 1e-12 * gain[:, 100]
    with np.errstate(divide="raise", invalid="raise"):
        found = currents(gain, data)
    assert found.any()
    assert not found[:2].any()


@pytest.mark.parametrize("d", [1, 3])
def test_noise_seldom_passes_its_ceiling_but_comes_near(d):
    rng = np.random.default_rng(2)
    blocks = rng.standard_normal((100, d, 30))
    peaks = np.linalg.norm(blocks @ rng.standard_normal((400, 1, 30, 10)), axis=(2, 3)).max(axis=1)
    ratios = peaks / noise_ceiling(blocks, 10)
    assert (ratios > 1).mean() < 0.05
    assert np.median(ratios) > 0.55


@pytest.mark.parametrize("level", [0, 1, 5])
def test_pure_noise_gives_no_source_even_if_it_is_louder_than_stated(level):
    problem, factors = scale_problem(smooth_gain(), np.random.default_rng(3).normal(0, level, (60, 10)))
    assert not to_currents(mxne(problem), factors).any()


def test_the_noise_level_is_measured_beside_a_strong_source():
    gain = smooth_gain()
    assert noise_level(gain, noisy_data(gain, noise=3)) == pytest.approx(3, rel=0.1)
    assert noise_level(np.eye(60), noisy_data(gain, noise=3)) == 1
    size = np.linalg.norm(gain @ currents(gain, noisy_data(gain, noise=3)))
    assert size == pytest.approx(200 * np.linalg.norm(COURSE), rel=0.1)


@pytest.mark.parametrize(
    "options", [{"depth": 2}, {"loose": 0}, {"alpha": -1}, {"strength": 0}, {"strength": 2, "alpha": 10}]
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        scale_problem(smooth_gain(), np.ones((60, 2)), **options)


def test_compression_keeps_the_solution():
    rng = np.random.default_rng(0)
    turn = np.linalg.qr(rng.standard_normal((40, 40)))[0]
    gain = turn * np.repeat([1, 1e-3], 20) @ rng.standard_normal((40, 60))
    data = gain[:, [3, 7]] @ (3 * rng.standard_normal((2, 5))) + rng.standard_normal((40, 5))
    whole = scale_problem(gain, data)[0]
    small = compress(whole)
    assert len(small.data) == 20
    assert irmxne(small).support.tolist() == [3, 7]
    np.testing.assert_allclose(irmxne(small).amplitudes, irmxne(whole).amplitudes, atol=1e-3)
