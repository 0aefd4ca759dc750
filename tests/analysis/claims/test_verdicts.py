import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from made_up_study import made_up_cube
from scipy import stats

from dipolebench.analysis.claims import checks
from dipolebench.analysis.claims.claim import Check, resamples, verdict
from dipolebench.analysis.claims.verdicts import STATEMENTS, judge
from dipolebench.analysis.statistics.scores import Scores

WOBBLE = np.tile([-1.0, 1.0], 10)  # mean 0, standard error 0.229
BY_ID = {statement.id: statement for statement in STATEMENTS}
TWO = ["two_sym_low", "two_sym_high", "two_asym_low", "two_asym_high"]
THREE = ["three_low", "three_high"]


def verdicts(cube):
    return {claim.id: claim.verdict for claim in judge(Scores(cube))}


def judged(name, cube):
    return BY_ID[name].judge(Scores(cube))


def wins(count, of):
    return np.repeat([50.0, -50], [count, of - count])


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([[True, True], [True]], "reproduced"),
        ([[True, False]], "partly"),
        ([[True, False], [True]], "partly"),
        ([[True, False, False]], "not reproduced"),
        ([[False], [True] * 9], "not reproduced"),
    ],
)
def test_the_weakest_part_of_a_claim_gives_its_verdict(parts, expected):
    assert verdict([[Check("", np.full(3, holds)) for holds in part] for part in parts]) == (expected, 1)


@pytest.mark.parametrize(
    ("check", "arguments", "holding", "failing"),
    [
        (checks.near, (0.7, 0.8), 0.66 + WOBBLE, 0.64 + WOBBLE),
        (checks.near, (0.7, 0.8), 0.84 + WOBBLE, 0.86 + WOBBLE),
        (checks.at_least, (), 0.66 + WOBBLE, 0.64 + WOBBLE),
        (checks.at_least, (), 0.71 + WOBBLE / 100, 0.69 + WOBBLE / 100),
        (checks.above, (), 0.49 + WOBBLE, 0.47 + WOBBLE),
        (checks.poor, (), 0.21 + WOBBLE, 0.23 + WOBBLE),
        (checks.poor, (), 0.64 + WOBBLE / 100, 0.66 + WOBBLE / 100),
        (checks.significant, (), 0.9 + WOBBLE, 0.8 + WOBBLE),
        (checks.significant, (), 2 + WOBBLE, -2 + WOBBLE),
        (checks.no_gain, (), -2 + WOBBLE, 0.02 + WOBBLE / 100),
        (checks.no_gain, (1,), 0.28 + WOBBLE, 0.30 + WOBBLE),
        (checks.no_difference, (), -0.48 + WOBBLE, -0.50 + WOBBLE),
        (checks.no_difference, (), 0.04 + WOBBLE, 0.04 + WOBBLE / 100),
        (checks.similar, (), 0.04 + WOBBLE / 100, 0.06 + WOBBLE / 100),
        (checks.similar, (), 0.48 + WOBBLE, 0.50 + WOBBLE),
        (checks.favoured, (), wins(14, 20), wins(13, 20)),
        (checks.comparable, (), wins(20, 50), wins(19, 50)),
        (checks.comparable, (), wins(4, 10), wins(3, 10)),
        (checks.posterior_near, (0.5,), wins(11, 20), wins(12, 20)),
    ],
)
def test_each_check_turns_at_its_stated_threshold(check, arguments, holding, failing):
    assert check("", holding, *arguments).holds[0]
    assert not check("", failing, *arguments).holds[0]


@given(st.floats(0.55, 0.8), st.floats(0, 1), st.floats(0, 1))
def test_no_mean_is_both_good_and_poor_whatever_its_spread(mean, first, second):
    good = checks.at_least("", mean + first * WOBBLE).holds[0]
    good |= checks.near("", mean + first * WOBBLE, 0.7, 0.8).holds[0]
    assert not (good and checks.poor("", mean + second * WOBBLE).holds[0]) or mean == pytest.approx(0.65)


def test_a_claim_without_its_effect_is_not_saved_by_its_other_half():
    cube = made_up_cube()
    assert judged("mnm_only_single", cube).verdict == "not reproduced"
    cube["sai"].loc["mnm", "single"] += 0.3
    assert judged("mnm_only_single", cube).verdict == "reproduced"


@pytest.mark.parametrize(
    ("claim", "score", "place", "change"),
    [
        ("two_mnm_worst", "sai", ("ebb", "two_sym_low", -30), -0.4),
        ("three_mnm_worst", "sai", ("ebb", THREE, -30), -0.4),
        ("three_no_harder", "sai", ("ard_bi", THREE, -30), -0.3),
        ("tai_three_high_snr", "tai", ("ebb", THREE, 0), -0.24),
        ("two_ard_equals_gs", "sai", ("gs_bi", "two_sym_low", -20), -0.1),
        ("evidence_mnm_least", "free_energy", ("mnm", "single", 0), 200),
    ],
)
def test_a_failure_in_one_condition_is_not_pooled_away(claim, score, place, change):
    cube = made_up_cube()
    for name in ("sai", "tai"):
        cube[name].loc[:, THREE] += 0.2
        cube[name] += 0.3 * (cube["method"] != "mnm")
    cube["sai"].loc["gs_bi"] = cube["sai"].loc["ard_bi"].values
    cube["tai"].loc[:, THREE] = cube["tai"].loc[:, TWO[2:]].values + 0.2
    cube["free_energy"].loc["mnm"] -= 100
    assert judged(claim, cube).verdict == "reproduced"
    cube[score].loc[place] += change
    assert judged(claim, cube).verdict == "partly"


def test_stability_is_the_binomial_chance_that_a_resample_agrees():
    cube = made_up_cube(["ebb"], ["single"], [-30], locations=40)
    cube["sai"][:] = 0
    cube["sai"][:, :, :, :2] = 1  # 0.05; a third such location takes the mean over 0.07
    claim = judged("one_ebb_at_30", cube)
    assert (claim.verdict, claim.is_firm) == ("reproduced", False)
    assert claim.stability == pytest.approx(stats.binom.cdf(2, 40, 2 / 40), abs=0.03)


@pytest.mark.parametrize("name", ["tai_crossover", "three_no_harder", "evidence_level_if_correlated"])
def test_a_resample_is_checked_as_a_study_of_those_locations_would_be(name):
    cube, statement = made_up_cube(), BY_ID[name]
    cube["tai"][:, :, :, 3] = np.nan
    together = np.array([check.holds for check in statement.first(Scores(cube))])
    assert 0 < together.mean() < 1
    for row, counts in enumerate(resamples(12)[:15]):
        again = Scores(cube.isel(location=np.repeat(np.arange(12), counts.astype(int))))
        assert [check.holds[0] for check in statement.first(again)] == together[:, row].tolist()


@pytest.mark.slow
def test_the_stored_study_does_not_bear_out_what_its_numbers_contradict(shared):
    found = verdicts(xr.load_dataset(shared / "released" / "scores.nc"))
    assert found["mnm_only_single"] == "not reproduced"
    doubtful = "tai_ard_70", "tai_three_high_snr", "three_no_harder", "two_mnm_worst", "three_mnm_worst"
    assert {found[name] for name in doubtful} == {"partly"}


@pytest.mark.slow
def test_the_full_grid_judges_every_claim_with_an_interval():
    claims = judge(Scores(made_up_cube()))
    assert len({claim.id for claim in claims}) == len(claims) > 20
    assert all(claim.verdict != "not run" and "[" in claim.measured for claim in claims)
    assert all(0 < claim.stability <= 1 for claim in claims)


@pytest.mark.parametrize(
    ("claim", "score", "place", "change"),
    [
        ("one_ebb_at_20", "sai", ("ebb", "single", -20), 0.36),
        ("one_mnm_robust", "sai", ("mnm", "single"), 0.25),
        ("two_ebb_correlation", "sai", ("ebb", ["two_sym_high", "two_asym_high"]), -0.2),
        ("three_harder_for_ebb", "sai", ("ebb", ["three_low", "three_high"]), -0.2),
        ("two_ebb_falls_faster", "sai", ("ebb", slice(None), -30), -0.3),
        ("tai_ard_leads_gs", "tai", "ard_bi", 0.2),
        ("evidence_ebb_if_uncorrelated", "free_energy", ("ebb", slice(None), 10), 100),
    ],
)
def test_a_planted_effect_is_reproduced_and_its_opposite_is_not(claim, score, place, change):
    for sign, expected in ((1, "reproduced"), (-1, "not reproduced")):
        cube = made_up_cube()
        cube[score].loc[place] += sign * change
        assert judged(claim, cube).verdict == expected


def test_a_claim_is_not_run_without_all_of_its_conditions():
    claims = {claim.id: claim for claim in judge(Scores(made_up_cube(["ebb"], ["single"], [-20])))}
    assert [name for name in claims if claims[name].verdict != "not run"] == [
        "one_ebb_at_20",
        "one_ebb_mesh_at_20",
    ]
    assert claims["one_ard_at_30"].measured == "needs ard_bi, \N{MINUS SIGN}30 dB"
    assert np.isnan(claims["one_ard_at_30"].stability)


@pytest.mark.parametrize("grid", [{"locations": 1}, {"methods": ["mine"]}, {"snrs": [5]}])
def test_no_claim_is_run_on_a_grid_that_cannot_test_any(grid):
    assert set(verdicts(made_up_cube(**grid)).values()) == {"not run"}


def test_claims_on_undefined_scores_are_not_run():
    cube = made_up_cube()
    cube["tai"][:] = cube["free_energy"][:] = np.nan
    names = [name for name in BY_ID if name.startswith(("tai", "evidence"))]
    assert {judged(name, cube).verdict for name in names} == {"not run"}
