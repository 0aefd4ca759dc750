"""Recorded trials about their mean, for pooling."""

import numpy as np

from dipolebench.arrays import Array
from dipolebench.recordings.channels import Trials
from dipolebench.recordings.window import less_baseline
from dipolebench.reduction.reduce import StoredResiduals

# The temporal modes are chosen from the mean and at most this many trials, evenly spaced. The paper has 100.
MOST_TRIALS = 128


class RecordedResiduals:
    """The `Residuals` of a `window` of the trials, each less its `baseline`, in the modes of `projector`."""

    def __init__(self, trials: Trials, projector: Array, window: slice, baseline: slice | None) -> None:
        self.trials, self.projector, self.window, self.baseline = trials, projector, window, baseline
        some = trials.read(slice(None, None, -(-len(trials) // MOST_TRIALS)))
        self.factor = StoredResiduals(projector @ less_baseline(some, baseline)[..., window]).factor

    def project(self, basis: Array) -> Array:
        """Of all trials, in one pass over them."""
        whole = self.trials.whole
        weights = np.zeros((whole.shape[2], basis.shape[1]))
        weights[self.window] = basis
        if self.baseline:
            weights[self.baseline] -= basis.sum(axis=0) / len(weights[self.baseline])
        with np.errstate(invalid="ignore"):  # a bad channel may hold anything
            projected = (whole @ weights)[:, self.trials.picks]
        return StoredResiduals(self.projector @ projected).contrasts.transpose(2, 0, 1)
