import pickle
from dataclasses import replace

import numpy as np
import pytest

from dipolebench.errors import InputError
from dipolebench.sparse.chain import SAMPLERS, Chain, extend_chain, run_chain
from dipolebench.sparse.modes import combine_chains
from dipolebench.sparse.problem import Problem
from dipolebench.sparse.sampling import ChainsDisagreeError, sample_until_agreement
from dipolebench.sparse.scaling import scale_problem
from dipolebench.sparse.toy import toy_problem

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def problem():
    return toy_problem()[0]


@pytest.mark.parametrize(
    ("name", "sampler"),
    [("ex1", "collapsed"), ("ex1raw", "collapsed"), ("ex2", "collapsed"), ("ex1", "gibbs")],
)
def test_frequencies_match_the_reference(shared, name, sampler):
    reference = np.load(shared / "reference" / "toy_1d.npz")
    result = sample_until_agreement(toy_problem(name)[0], n_samples=4000, sampler=sampler)
    # The Gibbs sampler's draws are correlated over several steps; the collapsed sampler's hardly are.
    independent = result.n_samples / (8 if sampler == "gibbs" else 1.5)
    found = {tuple(mode.support): share for mode, share in zip(result.modes, result.frequencies, strict=True)}
    shares = [found.get(tuple(np.flatnonzero(row)), 0) for row in reference[f"{name}_mode_support"]]
    for ours, key in [
        (shares, "mode_freq"),
        (result.support_frequency, "support_freq"),
        (result.coactivation.toarray(), "coact"),
    ]:
        exact = reference[f"{name}_{key}"]
        np.testing.assert_array_less(
            abs(ours - exact), 4 * np.sqrt((exact * (1 - exact) + 1e-3) / independent)
        )
    assert result.best.objective == pytest.approx(reference[f"{name}_best_obj"], rel=1e-6)


def test_summaries_are_those_of_the_table_of_supports(problem):
    chains = [run_chain(problem, 60 + 20 * number, number=number) for number in range(3)]
    tables = [
        np.array([np.isin(range(20), chain.modes[visit].support) for visit in chain.visits], float)
        for chain in chains
    ]
    pooled, result = np.vstack(tables), combine_chains(problem, chains)
    counts = np.unique(pooled, axis=0, return_counts=True)[1]
    np.testing.assert_allclose(result.frequencies, np.sort(counts)[::-1] / 240)
    np.testing.assert_allclose(result.support_frequency, pooled.mean(axis=0))
    np.testing.assert_allclose(result.coactivation.toarray(), pooled.T @ pooled / 240)
    assert result.disagreement == pytest.approx(
        np.ptp([table.mean(axis=0) for table in tables], axis=0).max()
    )
    assert result.switch_steps == 237 / sum(np.diff(table, axis=0).any(axis=1).sum() for table in tables)
    assert result.best.objective == min(chain.objectives.min() for chain in chains)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_saved_chain_goes_on_as_if_it_had_not_stopped(problem, sampler, tmp_path):
    ticks = []
    whole = run_chain(problem, 50, seed=3, number=2, sampler=sampler, progress=ticks.append)
    np.savez(tmp_path / "chain.npz", **run_chain(problem, 20, seed=3, number=2, sampler=sampler).to_arrays())
    with np.load(tmp_path / "chain.npz") as file:
        resumed = extend_chain(problem, Chain.from_arrays(file), 30)
    assert sum(ticks) == 50
    for name, array in whole.to_arrays().items():
        np.testing.assert_array_equal(resumed.to_arrays()[name], array)


def test_the_run_goes_on_until_the_chains_agree(problem):
    short = [run_chain(problem, 10, number=number) for number in range(4)]
    assert not combine_chains(problem, short).converged
    result = sample_until_agreement(problem, n_samples=40, chains=short)
    assert result.disagreement <= 0.1
    np.testing.assert_array_equal(result.chains[3].objectives[:10], short[3].objectives)
    np.testing.assert_array_equal(
        result.frequencies, sample_until_agreement(problem, n_samples=40).frequencies
    )


def test_trapped_chains_are_an_error_that_carries_the_partial_result():
    rng = np.random.default_rng(0)
    gain = np.tile(rng.standard_normal((10, 3)), 2)
    twins = Problem(gain, 300 * gain[:, :1] * np.ones(5), lam=30)
    options = {"n_samples": 200, "max_samples": 400, "n_chains": 8}
    with pytest.raises(ChainsDisagreeError, match="after 400 samples") as caught:
        sample_until_agreement(twins, sampler="gibbs", **options)
    assert pickle.loads(pickle.dumps(caught.value)).partial.disagreement > 0.5
    result = sample_until_agreement(twins, n_samples=600)
    np.testing.assert_allclose(result.support_frequency, [0.5, 0, 0, 0.5, 0, 0], atol=0.07)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_no_signal_and_a_silent_location_give_the_empty_mode(sampler):
    gain = np.random.default_rng(0).standard_normal((10, 30)) * (np.arange(30) > 2)
    problem = scale_problem(gain, np.zeros((10, 2)), n_orient=3)[0]
    result = sample_until_agreement(problem, n_samples=20, sampler=sampler)
    assert [len(mode.support) for mode in result.modes] == [0]
    assert not result.support_frequency.any()
    assert result.coactivation.nnz == 0
    assert result.switch_steps == np.inf
    assert Chain.from_arrays(result.chains[0].to_arrays()).modes[0].amplitudes.shape == (0, 3, 2)


def test_chains_that_cannot_be_compared_are_refused(problem):
    chain = run_chain(problem, 2)
    with pytest.raises(InputError, match="at least two"):
        combine_chains(problem, [chain])
    with pytest.raises(InputError, match="same seed"):
        combine_chains(problem, [chain, chain])
    for change in {"lam": 1}, {"data": problem.data[::-1]}, {"gain": problem.gain[:, ::-1]}:
        with pytest.raises(InputError, match="another problem"):
            extend_chain(replace(problem, **change), chain, 1)
    with pytest.raises(InputError, match="did you mean 'gibbs'"):
        run_chain(problem, 2, sampler="gibs")


def test_merged_modes_are_near_their_leader_and_keep_every_sample():
    problem = toy_problem()[0]
    exact = sample_until_agreement(problem, n_samples=400, tolerance=1)
    line = np.outer(np.arange(problem.n_locations), [1.0, 0, 0])
    merged = exact.merged(line, 1.5)
    assert 1 < len(merged.modes) < len(exact.modes)
    assert (np.diff(merged.frequencies) <= 1e-12).all()
    assert np.array_equal(merged.support_frequency, exact.support_frequency)
    assert merged.best is exact.best
    for own, leader in zip(np.concatenate(exact.visits), np.concatenate(merged.visits), strict=True):
        gaps = np.abs(exact.modes[own].support[:, None] - merged.modes[leader].support)
        assert gaps.shape[0] == gaps.shape[1]
        assert not gaps.size or max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) <= 1
