import pytest

from dipolebench import InputError
from dipolebench.pipeline.config.load import load_config


def swept(*entries):
    config = load_config({"methods": list(entries)})
    assert load_config(config.model_dump()).methods == config.methods  # as a cube's settings are read again
    return {method.name: (method.options, method.loose) for method in config.methods}


def test_lists_give_one_method_for_each_combination():
    assert swept({"name": "lcmv", "options": {"reg": [0.05, "1e-6"], "modes": "band"}, "loose": [0, 1]}) == {
        f"lcmv-reg_{text}-loose_{loose}": ({"reg": reg, "modes": "band"}, loose)
        for text, reg in (("0p05", 0.05), ("1e-06", 1e-6))
        for loose in (0, 1)
    }


def test_an_option_that_takes_a_list_is_swept_only_by_a_list_of_lists():
    assert swept({"name": "bma", "options": {"schemes": ["mnm", "ebb"]}}) == {
        "bma": ({"schemes": ["mnm", "ebb"]}, None)
    }
    assert swept({"name": "bma", "options": {"schemes": [["mnm"], ["mnm", "ebb"]]}}) == {
        "bma-1": ({"schemes": ["mnm"]}, None),
        "bma-2": ({"schemes": ["mnm", "ebb"]}, None),
    }


def test_a_users_list_reaches_the_function_whole_if_asked(tmp_path):
    (tmp_path / "mine.py").write_text("def f(problem, band=(1, 40), other=None): ...")
    entry = {"function": f"{tmp_path}/mine.py:f"}
    assert swept(entry | {"options": {"band": [8, 12]}}) == {"f": ({"band": [8, 12]}, None)}
    assert swept(entry | {"options": {"other": [8, 12]}, "sweep": False}) == {"f": ({"other": [8, 12]}, None)}
    assert swept(entry | {"options": {"other": [[8, 12]]}}) == {"f-1": ({"other": [8, 12]}, None)}


def test_too_large_a_sweep_is_refused():
    with pytest.raises(InputError, match="more than 50"):
        swept({"name": "mne", "options": {"snr": list(range(1, 21)), "depth": [0, 0.5, 1]}})
