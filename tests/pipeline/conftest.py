import pytest
from harness import Study


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A finished study, under a path with spaces, accents and shell syntax. Copy it before changing it."""
    study = Study(tmp_path_factory.mktemp("study") / "mon étude $(x) 'a'")
    study.run()
    return study


@pytest.fixture
def study(finished, tmp_path):
    return finished.copy(tmp_path / "moved")
