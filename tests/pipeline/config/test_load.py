import re
import runpy
from pathlib import Path

import pytest
import yaml

from dipolebench.errors import InputError
from dipolebench.head.settings import HeadSettings
from dipolebench.pipeline.config.load import has_settings, head_size, load_config
from dipolebench.pipeline.config.model import Config
from dipolebench.pipeline.config.reference import commented_yaml

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"location": 3}, "unknown key 'location'; did you mean 'locations'?"),
        ({"methods": ["mnm", "ard_un"]}, "methods: unknown method 'ard_un'; did you mean 'ard_uni'?"),
        ({"methods": [{"name": "gs_bi", "options": {"patch": 3}}]}, "did you mean 'patches'?"),
        ({"methods": [{"name": "=cmd()", "function": "mnm"}]}, "must be a letter"),
        ({"methods": ["mnm", {"name": "MNM", "function": "ebb"}]}, "different methods are called 'mnm'"),
        ({"methods": ["absent.py:f"]}, "does not exist"),
        ({"methods": []}, "methods: "),
        ({"configurations": ["singel"]}, "did you mean 'single'?"),
        ({"trial_handling": "average"}, "did you mean 'averaged'?"),
        ({"head": "ctf257"}, "did you mean 'ctf275'?"),
        ({"head": {"eg": "biosemi64"}}, "head: unknown key 'eg'"),
        ({"locations": 0}, "locations: should be greater than or equal to 1 (it is 0)"),
        ({"locations": 10**6}, "locations: should be less than or equal to 2000"),
        ({"locations": True}, "not yes or no"),
        ({"seed": None}, "it is empty"),
        ({"snr_db": [float("nan")]}, "snr_db: "),
        ({"snr_db": "-10,5"}, "snr_db: "),
        ({"spatial_modes": 300}, "more than the number of channels, 274"),
        ({"temporal_modes": 200}, "more than the number of samples, 161"),
        ({"trials": 10_000, "samples": 4000}, "more than the limit"),
        ({"output": "a{b}"}, "brace"),
    ],
)
def test_a_mistake_gives_one_short_line_that_names_it(values, message):
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        head_size(load_config(values))
    assert "\n" not in str(caught.value)


def test_a_file_of_comments_holds_no_settings_and_a_tab_is_located(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("# seed: 1\n")
    assert not has_settings(path)
    path.write_text("head:\n\tmeg: ctf275\n")
    with pytest.raises(InputError, match="line 2"):
        has_settings(path)


def test_all_mistakes_are_reported_at_once():
    with pytest.raises(InputError, match=r"(?s)seed.*trials"):
        load_config({"seed": -1, "trials": "many"})


def test_spelling_and_order_do_not_matter():
    clean = {"snr_db": [-10, 0], "methods": ["mnm", "ebb"], "configurations": ["single"], "seed": 3}
    typed = {"snr_db": ["-0.0", -1e1, 0], "methods": "ebb, mnm", "configurations": "single", "seed": "3"}
    assert load_config(typed).model_dump_json() == load_config(clean).model_dump_json()


def test_an_option_that_yaml_read_as_text_is_a_number():
    values = yaml.safe_load("methods: [{name: gs_bi, options: {smoothness: 6e-1}}]")
    assert load_config(values).methods[0].options == {"smoothness": 0.6}


@pytest.mark.parametrize(
    ("head", "settings"),
    [
        ({}, HeadSettings(meg="ctf275")),
        ("standard_1020", HeadSettings(eeg="colin27_1020")),
        (["biosemi64", "neuromag306"], HeadSettings(meg="neuromag306", eeg="biosemi64")),
    ],
)
def test_short_forms_of_a_head(head, settings):
    assert load_config({"head": head}).head.settings() == settings


def test_the_commented_config_holds_the_defaults():
    assert load_config(yaml.safe_load(commented_yaml())).model_dump() == Config().model_dump()


def test_config_yaml_and_the_docs_follow_the_model():
    for path, text in runpy.run_path(ROOT / "docs" / "generate.py")["generated"]().items():
        assert path.read_text(encoding="utf-8") == text, "run: python docs/generate.py"


def test_the_conda_environment_has_the_locked_versions():
    pins = yaml.safe_load((ROOT / "envs" / "dipolebench.yaml").read_text())["dependencies"][-1]["pip"]
    assert set(pins) <= {
        line.split(" ;")[0] for line in (ROOT / "requirements.lock").read_text().splitlines()
    }
