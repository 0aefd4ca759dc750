import numpy as np
import pytest
from made_up_study import made_up_cube

from dipolebench.analysis.claims import checks
from dipolebench.analysis.claims.claim import verdict
from dipolebench.analysis.claims.verdicts import judge
from dipolebench.analysis.statistics.scores import Scores

WOBBLE = np.tile([-1.0, 1.0], 10)  # mean 0, standard error 0.229


def verdicts(cube):
    return {claim.id: claim.verdict for claim in judge(Scores(cube))}


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([True, True], "reproduced"),
        ([True, False], "partly"),
        ([True, False, False], "not reproduced"),
        ([False], "not reproduced"),
        ([True, None], "not run"),
        ([], "not run"),
    ],
)
def test_verdict_follows_the_share_of_checks_that_hold(results, expected):
    assert verdict(results) == expected


@pytest.mark.parametrize(
    ("check", "arguments", "holding", "failing"),
    [
        (checks.near, (0.7, 0.8), 0.61 + WOBBLE, 0.59 + WOBBLE),
        (checks.near, (0.7, 0.8), 0.89 + WOBBLE, 0.91 + WOBBLE),
        (checks.at_least, (), 1 + WOBBLE, 0.59 + WOBBLE),
        (checks.above, (), 0.49 + WOBBLE, 0.47 + WOBBLE),
        (checks.below, (), 0.21 + WOBBLE, 0.23 + WOBBLE),
        (checks.significant, (), 0.9 + WOBBLE, 0.8 + WOBBLE),
        (checks.significant, (), 2 + WOBBLE, -2 + WOBBLE),
        (checks.no_gain, (), -2 + WOBBLE, 0.11 + WOBBLE),
        (checks.no_difference, (), -0.09 + WOBBLE, -0.11 + WOBBLE),
        (checks.no_difference, (), 0.05 + WOBBLE, 0.05 + WOBBLE / 100),
        (checks.favoured, (), np.repeat([50.0, -50], [14, 6]), np.repeat([50.0, -50], [13, 7])),
        (checks.comparable, (), np.repeat([50.0, -50], [7, 13]), np.repeat([50.0, -50], [6, 14])),
        (checks.posterior_near, (0.5,), np.repeat([50.0, -50], [12, 8]), np.repeat([50.0, -50], [13, 7])),
    ],
)
def test_each_check_turns_at_its_stated_threshold(check, arguments, holding, failing):
    assert check("", holding, *arguments).holds
    assert not check("", failing, *arguments).holds


def test_the_full_grid_judges_every_claim_with_an_interval():
    claims = judge(Scores(made_up_cube()))
    assert len({claim.id for claim in claims}) == len(claims) > 20
    assert all(claim.verdict != "not run" and "[" in claim.measured for claim in claims)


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
        assert verdicts(cube)[claim] == expected


def test_a_claim_is_not_run_without_all_of_its_conditions():
    claims = {claim.id: claim for claim in judge(Scores(made_up_cube(["ebb"], ["single"], [-20])))}
    assert [name for name in claims if claims[name].verdict != "not run"] == [
        "one_ebb_at_20",
        "one_ebb_mesh_at_20",
    ]
    assert claims["one_ard_at_30"].measured == "needs ard_bi, \N{MINUS SIGN}30 dB"


@pytest.mark.parametrize("grid", [{"locations": 1}, {"methods": ["mine"]}, {"snrs": [5]}])
def test_no_claim_is_run_on_a_grid_that_cannot_test_any(grid):
    assert set(verdicts(made_up_cube(**grid)).values()) == {"not run"}


def test_claims_on_undefined_scores_are_not_run():
    cube = made_up_cube()
    cube["tai"][:] = cube["free_energy"][:] = np.nan
    judged = verdicts(cube)
    assert {judged[name] for name in judged if name.startswith(("tai", "evidence"))} == {"not run"}
