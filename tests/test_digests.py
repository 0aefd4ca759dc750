"""Which edits change the digest of a user's method."""

import pytest

from dipolebench.digests import content_digest
from dipolebench.methods.interface.registry import files_of

LAYOUTS = {
    "a file beside it": {"mine.py": "import helper", "helper.py": ""},
    "a folder with no __init__.py": {"mine.py": "from tools import helper", "tools/helper.py": ""},
    "such a folder with relative imports": {
        "mine.py": "import tools.first",
        "tools/first.py": "from .helper import x",
        "tools/helper.py": "",
    },
    "a package that imports a file beside the method": {
        "mine.py": "import package",
        "package/__init__.py": "import helper",
        "helper.py": "",
    },
    "an __init__.py beside the method": {"mine.py": "import helper", "__init__.py": "", "helper.py": ""},
    "a parent package": {"a/b/mine.py": "from ..helper import x", "a/b/__init__.py": "", "a/helper.py": ""},
    "an import in a function": {"mine.py": "def f():\n    with g():\n        import helper", "helper.py": ""},
    "import_module": {"mine.py": "importlib.import_module('helper')", "helper.py": ""},
}


def digest_of(folder, files, options=None):
    """Each call needs its own folder, as a process reads a file only once."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return content_digest(files_of(f"{folder / next(iter(files))}:mine", options or {}))


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_an_edit_to_a_helper_counts(tmp_path, files):
    helper = next(name for name in files if name.endswith("helper.py"))
    before = digest_of(tmp_path / "before", files)
    assert digest_of(tmp_path / "moved", files | {"unused.py": "x = 1"}) == before
    assert digest_of(tmp_path / "after", files | {helper: "x = 1"}) != before


def test_comments_docstrings_and_layout_do_not_count(tmp_path):
    plain = digest_of(tmp_path / "a", {"mine.py": "def mine(p):\n    return f(p, 'a')"})
    text = (
        '"""Mine."""\n# Why.\ndef mine(p):\n    """What."""\n\n    return f(\n        p, "a",\n    )  # How.'
    )
    assert digest_of(tmp_path / "b", {"mine.py": text}) == plain
    assert digest_of(tmp_path / "c", {"mine.py": text.replace('"a"', '"b"')}) != plain


def test_a_file_named_anywhere_in_the_options_counts(tmp_path):
    def with_weights(name, weights):
        options = {"priors": [{"file": str(tmp_path / name / "w.txt")}], "note": "x" * 5000}
        return digest_of(tmp_path / name, {"mine.py": "", "w.txt": weights}, options)

    assert with_weights("a", "1") == with_weights("b", "1") != with_weights("c", "2")
