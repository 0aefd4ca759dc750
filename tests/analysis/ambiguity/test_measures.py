from types import SimpleNamespace

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest, rankdata

from dipolebench.analysis.ambiguity.case import Case
from dipolebench.analysis.ambiguity.claims import lower, most, simulation_claims, toy_claims
from dipolebench.analysis.ambiguity.cube import modes_cube
from dipolebench.analysis.ambiguity.distance import distance_mm, spread_mm
from dipolebench.analysis.ambiguity.surveys import short_run, true_rank, twin_ratio
from dipolebench.analysis.claims.claim import verdict
from dipolebench.report.figures import modes_network, modes_starts
from dipolebench.report.figures.style import save_figure
from dipolebench.simulation.toy import toy_head
from dipolebench.sparse.scaling import scale_problem

LINE = np.outer(np.arange(20.0), [1, 0, 0])


def analysis(supports, **fields):
    return SimpleNamespace(modes=[SimpleNamespace(support=np.array(s, int)) for s in supports], **fields)


@pytest.mark.parametrize(
    ("found", "expected"), [([0, 10], 0), ([2, 10], 1), ([0], 2.5), ([0, 10, 16], 1), ([], np.inf)]
)
def test_moved_missed_and_spurious_sources_all_add_distance(found, expected):
    assert distance_mm(LINE, np.array(found, int), np.array([0, 10])) == expected


def test_the_spread_sees_chains_that_are_trapped_apart():
    supports = [[0], [8], []]
    assert spread_mm(LINE, analysis(supports, visits=[[0, 0, 0], [1, 1, 2]])) == 8
    assert spread_mm(LINE, analysis(supports, visits=[[0, 1, 0, 1], [0, 0, 1, 1]])) == 4
    assert spread_mm(LINE, analysis(supports, visits=[[2], [2]])) == 0


@given(st.lists(st.integers(0, 5), min_size=20, max_size=20))
def test_ranks_are_scipys(scores):
    assert true_rank(np.array(scores)) == rankdata(-np.array(scores))[[4, 14]].mean()


def test_a_twin_has_every_source_mirrored():
    run = analysis([[3, 12], [3, 2], [2, 13]], frequencies=np.array([0.5, 0.3, 0.2]), n_locations=20)
    assert twin_ratio(run) == pytest.approx(0.4)


@pytest.mark.parametrize(("count", "expected"), [(9, "reproduced"), (8, "not reproduced")])
def test_nine_of_ten_is_the_least_that_a_sign_test_accepts(count, expected):
    holds = np.arange(10) < count
    assert verdict([[most("", holds)]])[0] == expected
    ties = np.full(30, np.inf)
    check = lower("", np.r_[np.where(holds, 1, 3), ties], np.r_[np.full(10, 2), ties])
    assert verdict([[check]])[0] == expected


def test_a_share_has_the_exact_interval_and_the_stability_of_a_binomial():
    check, interval = most("", np.arange(10) < 9), binomtest(9, 10).proportion_ci()
    assert f"[{interval.low:.0%}, {interval.high:.0%}]" in check.text
    assert verdict([[check]])[1] == pytest.approx(binom.sf(8, 10, 0.9), abs=0.03)


@pytest.mark.parametrize(
    ("holds", "count", "expected"),
    [(True, 6, "reproduced"), (False, 6, "not reproduced"), (True, 5, "not run")],
)
def test_each_claim_follows_its_own_direction(holds, count, expected):
    low, high = (1, 9) if holds else (9, 1)
    toy = {
        "low_noise_sources": ("solver", [high, low]),
        "low_noise_misfit": ("solver", [high, low]),
        "path_has_truth": ("solver", [not holds] * 2),
        **dict.fromkeys(["best_objective", "rank_by_frequency", "gibbs_switch_steps"], low),
        **dict.fromkeys(["uniform_objective", "rank_by_z_score", "n_modes"], high),
        "commonest_is_true": holds,
        "uniform_is_true": not holds,
        "twin_ratio": high / 10,
    }
    meg = {
        "spread_mm": ("sensors", [high, 5, low]),
        **dict.fromkeys(["best_objective", "best_distance_mm"], low),
        **dict.fromkeys(["uniform_objective", "uniform_distance_mm", "n_samples"], high),
    }
    claims = [
        *toy_claims(xr.Dataset(toy, {"solver": ["l1", "l1/2"]}).expand_dims(problem=count)),
        *simulation_claims(
            xr.Dataset(meg, {"sensors": ["meg102", "meg306", "meg306_eeg"]}).expand_dims(draw=count)
        ),
    ]
    assert {claim.verdict for claim in claims} == {expected}
    np.testing.assert_equal([claim.stability for claim in claims], [1 if count == 6 else np.nan] * 12)


@pytest.mark.slow
@pytest.mark.parametrize("amplitude", [0, 1e7])
def test_no_source_and_a_single_mode_are_drawn(amplitude, tmp_path):
    gain, mesh = toy_head()
    case = Case(*scale_problem(gain, amplitude * gain[:, [27] * 30]), np.arange(30), mesh.positions_mm)
    cube = modes_cube(case, short_run(case.problem, 3, 0)).assign(
        inflated_mm=(("location", "axis"), mesh.positions_mm),
        triangles=(("triangle", "corner"), mesh.triangles),
        is_left=("location", mesh.positions_mm[:, 0] < 0),
    )
    cube.attrs["sensors"] = "meg"
    cube.to_netcdf(tmp_path / "modes.nc")
    network = modes_network.draw([cube])
    texts = [text.get_text() for axes in network.axes for text in axes.texts]
    assert ("No location is active" in texts) == (amplitude == 0)
    for figure in network, modes_starts.draw([cube]):
        save_figure(figure, [tmp_path / "figure.png"])
