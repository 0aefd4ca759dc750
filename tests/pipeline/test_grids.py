import pytest

from dipolebench import InputError
from dipolebench.pipeline import resources
from dipolebench.pipeline.config.load import load_config
from dipolebench.pipeline.grids import robustness_grid, study_grid


def study(**values):
    return study_grid(load_config(values))


def robustness(**values):
    return robustness_grid(load_config(values))


def test_by_default_every_method_runs_under_every_scenario_at_eight_locations():
    grid = robustness()
    assert grid.methods.keys() >= {"sbl", "gamma_map_fixed", "ard_tuned", "ard_bi"}
    assert all(grid.methods_under(name) == list(grid.methods) for name in grid.scenarios)
    assert (grid.config.locations, grid.levels) == (8, ["-20dB", "0dB"])


def test_a_variant_is_asked_for_by_name_and_its_options_can_be_changed():
    entry = study(methods=[{"name": "ard_tuned", "options": {"patches": 512}}]).methods["ard_tuned"]
    assert (entry["function"], entry["trial_handling"]) == ("ard_uni", "averaged")
    assert entry["options"] == {"patches": 512, "smoothness": 0}


def test_the_robustness_grid_follows_the_study_unless_it_is_set():
    small = {"configurations": "single", "snr_db": 0, "locations": 1, "methods": "mnm"}
    grid = robustness(**small)
    assert (grid.config.configurations, grid.levels, grid.config.locations) == (["single"], ["0dB"], 1)
    assert list(grid.methods) == ["mnm"]
    own = robustness(
        **small, robustness={"locations": 7, "methods": "rap_music", "scenarios": "jitter+unequal"}
    )
    assert (own.config.locations, own.methods_under("jitter+unequal")) == (7, ["rap_music"])


def test_scenarios_that_the_head_cannot_give_are_left_out_or_refused():
    head = {"meg": "ctf275", "spacing": "ico5"}
    assert "mismatch" not in robustness(head=head).scenarios
    with pytest.raises(InputError, match="'mismatch' needs a finer mesh"):
        robustness(head=head, robustness={"scenarios": "mismatch"})
    with pytest.raises(InputError, match="did you mean 'mismatch'"):
        robustness(robustness={"scenarios": "mismach"})


def test_an_effects_size_belongs_only_to_the_scenarios_that_have_it():
    before, after = robustness(), robustness(robustness={"coregistration_mm": 5})
    changed = {name for name in before.scenarios if before.sizes(name) != after.sizes(name)}
    assert changed == {"coregistration", "mismatch", "combined", "other_head"}


@pytest.mark.parametrize(
    ("settings", "configuration", "snrs"),
    [
        ({}, "two_asym_low", [0, -20]),
        ({"configurations": ["three_low"], "snr_db": [-12, 3, 30]}, "three_low", [3, -12]),
        ({"snr_db": [5]}, "two_asym_low", [5]),
    ],
)
def test_the_example_is_the_papers_or_the_nearest_on_the_grid(settings, configuration, snrs):
    assert study(**settings).example == {"configuration": configuration, "snr_db": snrs}


def test_the_report_is_told_which_settings_are_not_the_papers():
    assert study(locations=3).departures == []
    changed = study(trials=5, methods=["mnm", {"name": "ebb", "function": "ebb_z"}])
    assert changed.departures == ["trials", "the method ebb"]


@pytest.mark.parametrize("resource", ["mem_mb", "runtime"])
def test_requests_grow_with_the_config_and_with_each_retry(resource):
    small, large = (
        resources.request(resources.simulation(grid, "ideal"))[resource]
        for grid in (study(), study(trials=5000, locations=500))
    )
    assert small(None, 1) < small(None, 2) < large(None, 1)


@pytest.mark.parametrize(
    ("output", "cause"), [("a<b>", "angle brackets"), ("{a}", "brace"), (f"{__file__}/a", "is a file")]
)
def test_an_output_that_snakemake_cannot_use_is_refused(output, cause):
    with pytest.raises(InputError, match=f"output: .*{cause}"):
        study(output=output)
