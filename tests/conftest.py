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


@pytest.fixture(scope="session")
def paper_head():
    from dipolebench.head.build import build_head
    from dipolebench.head.settings import HeadSettings

    return build_head(HeadSettings(meg="ctf275"))


@pytest.fixture(scope="session")
def paper_simulator(paper_head):
    from dipolebench.pipeline.config.model import Config
    from dipolebench.simulation.data_set import Simulator

    return Simulator.on(paper_head, Config().model_dump())


@pytest.fixture(scope="session")
def small_forward():
    """Free-orientation MEG and EEG on 516 vertices, with its info."""
    import mne

    from dipolebench.head.build import build_forward
    from dipolebench.head.settings import HeadSettings

    with mne.use_log_level("error"):
        return build_forward(HeadSettings(meg="neuromag306", eeg="biosemi32", spacing="oct4"))
