import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    import scipy.linalg  # noqa: F401  (loads the second BLAS, so that it is limited too)

    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder with reference values and recordings, which is not part of the project."""
    if "DIPOLEBENCH_SHARED" not in os.environ:
        pytest.skip("set DIPOLEBENCH_SHARED to the folder with reference/ and data/")
    return Path(os.environ["DIPOLEBENCH_SHARED"])
