"""The difference between the averages of two conditions."""

import mne
import numpy as np

from dipolebench.arrays import Array, taken
from dipolebench.errors import InputError
from dipolebench.head.channels import indices
from dipolebench.recordings.channels import MOST_RUNS, run_shares, trials_of
from dipolebench.recordings.window import baseline_samples


class Difference:
    """`first` less `second`, each without its baseline, from one pass over their trials."""

    def __init__(
        self, first: mne.Evoked | mne.BaseEpochs, second: mne.Evoked | mne.BaseEpochs, *, keep_baseline: bool
    ) -> None:
        pair, trials = (first, second), [trials_of(first), trials_of(second)]
        a, b = first.info, second.info
        if set(a.ch_names) != set(b.ch_names) or not np.array_equal(first.times, second.times):
            raise InputError("the two conditions must have the same channels and times")
        if a["dev_head_t"] != b["dev_head_t"] or len(a["projs"]) != len(b["projs"]):
            raise InputError(
                "the two conditions differ in head position or projectors; take both from one recording"
            )
        count = min(MOST_RUNS, *map(len, trials))
        self._runs = [run_shares(each, count) for each in trials]
        self._runs[1] = taken(self._runs[1], indices(b.ch_names, a.ch_names), axis=1)
        self._sizes = [
            np.array([len(run) / len(each) for run in np.array_split(each, count)]) for each in trials
        ]
        for each, runs in zip(pair, self._runs, strict=True):
            if not keep_baseline and (baseline := baseline_samples(each)):
                runs -= runs[..., baseline].mean(axis=2, keepdims=True)
        self.evoked = mne.EvokedArray(
            self._runs[0].sum(axis=0) - self._runs[1].sum(axis=0), a, first.times[0]
        )
        self.evoked.info["bads"] = sorted({*a["bads"], *b["bads"]})
        naves = [getattr(each, "nave", len(data)) for each, data in zip(pair, trials, strict=True)]
        self.evoked.nave = 1 / sum(1 / nave for nave in naves) if min(naves) > 0 else 0

    def runs(self, names: list[str]) -> Array:
        """(runs, channels, samples) between the means of runs of trials. A shared response cancels."""
        first, second = (
            runs / sizes[:, None, None] for runs, sizes in zip(self._runs, self._sizes, strict=True)
        )
        return taken(first - second, indices(self.evoked.ch_names, names), axis=1) / len(first)
