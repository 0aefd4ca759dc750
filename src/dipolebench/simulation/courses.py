"""Source time courses: sinusoids whose frequency is drawn anew every 5 ms (the paper's section 9)."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.errors import InputError
from dipolebench.simulation.configurations import Configuration

MEAN_HZ, SD_HZ = 10.0, 3.0
HIGH_CORRELATION, LOW_CORRELATION = 0.8, 0.3
# The paper's sampling rate. At a higher one, a draw for each sample would keep sources in step for ever.
DRAWS_PER_SECOND = 200
BATCH = 16
MAX_BATCHES = 20_000


def draw_courses(
    configuration: Configuration, n_samples: int, sfreq: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Unit-amplitude courses and their frequencies in Hz, both (sources, samples).

    Draws are repeated until every pair has r > 0.8 (correlated) or |r| < 0.3.
    """
    k = configuration.n_sources
    first, second = np.triu_indices(k, 1)
    draw = (np.arange(n_samples) * DRAWS_PER_SECOND / sfreq).astype(int)
    for _ in range(MAX_BATCHES):
        frequencies = rng.normal(MEAN_HZ, SD_HZ, (BATCH, k, draw[-1] + 1)).take(draw, axis=2)
        phases = 2 * np.pi * (frequencies.cumsum(axis=2) / sfreq + rng.random((BATCH, k, 1)))
        centred = np.sin(phases.astype(np.float32))  # several times faster, and enough to accept or reject
        centred -= centred.mean(axis=2, keepdims=True)
        centred /= np.sqrt(np.vecdot(centred, centred))[..., None]
        r = (centred @ centred.mT)[:, first, second]
        accepted = (r > HIGH_CORRELATION if configuration.correlated else abs(r) < LOW_CORRELATION).all(
            axis=1
        )
        if accepted.any():
            return np.sin(phases[accepted.argmax()]), frequencies[accepted.argmax()]
    raise InputError(
        f"no set of time courses fits '{configuration.title}' in {n_samples} samples at {sfreq:g} Hz; "
        "choose an epoch nearer the paper's 0.8 s, or leave out this configuration"
    )
