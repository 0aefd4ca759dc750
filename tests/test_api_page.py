import runpy
from pathlib import Path

import pytest

import dipolebench
from dipolebench.methods.interface.registry import built_in

DOCS = Path(__file__).parents[1] / "docs"


@pytest.mark.slow
def test_the_api_page_is_current_and_has_every_public_name_and_method():
    page = (DOCS / "api.md").read_text(encoding="utf-8")
    assert page == runpy.run_path(DOCS / "generate.py")["api"](), "run: python docs/generate.py"
    assert [name for name in (*dipolebench.__all__, *built_in()) if f"### `{name}`" not in page] == []
