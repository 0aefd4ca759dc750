"""A lab's own background, from a recording or a covariance, on the channels of a head."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

import mne
import numpy as np

from dipolebench.arrays import Array, check_finite
from dipolebench.errors import InputError
from dipolebench.files import read_with
from dipolebench.head.channels import covariance_of, indices, partners

# Half of a recording is the noise, and the other half must give its covariance.
SHORTEST_S, SAMPLES_A_CHANNEL = 5.0, 4
# Of a longer recording, only the beginning is read.
MOST_VALUES = 50_000_000
# Variances under this share of the mean are rounding error. A covariance is stored with fewer digits.
NULL_IN_DATA, NULL_IN_COVARIANCE = 1e-8, 1e-5


@dataclass(frozen=True, eq=False)
class NoiseFile:
    path: str
    content: mne.io.BaseRaw | mne.BaseEpochs | mne.Covariance

    @classmethod
    def open(cls, path: str) -> "NoiseFile":
        with mne.use_log_level("error"):
            return cls(path, read_with(_read, path, "a recording, epochs or a covariance"))

    @property
    def names(self) -> list[str]:
        """Of the channels that are not marked bad."""
        bads = (self.content if isinstance(self.content, mne.Covariance) else self.content.info)["bads"]
        return [name for name in self.content.ch_names if name not in bads]

    def covariance(self, names: list[str]) -> Array:
        assert isinstance(self.content, mne.Covariance)
        return covariance_of(self.content, self._own(names), f"the covariance {self.path}")

    def samples(self, names: list[str]) -> Array:
        """(channels, samples), without the spans that are marked bad and those that are flat."""
        content, picks, most = (
            self.content,
            indices(self.content.ch_names, self._own(names)),
            MOST_VALUES // len(names),
        )
        with mne.use_log_level("error"):
            if isinstance(content, mne.BaseEpochs):
                trials = content[: most // len(content.times) + 2].get_data(picks)
                data = np.hstack(list(trials - trials.mean(axis=0)))  # without any response
            else:
                assert isinstance(content, mne.io.BaseRaw)
                data = read_with(
                    lambda _: content.get_data(picks, 0, min(most, content.n_times), "omit"),
                    self.path,
                    "data",
                )
        check_finite(f"the recording {self.path}", data, names)
        data = data[:, :-1][:, np.diff(data).any(axis=0)]
        self.check_length(len(names), data.shape[1])
        return data

    def check_length(self, n_channels: int, n_samples: int | None = None) -> None:
        content = self.content
        if isinstance(content, mne.Covariance):
            return
        if n_samples is None:
            n_samples = len(content.times) * (
                len(content.events) if isinstance(content, mne.BaseEpochs) else 1
            )
        sfreq = content.info["sfreq"]
        if n_samples < (needed := max(SHORTEST_S * sfreq, SAMPLES_A_CHANNEL * n_channels)):
            raise InputError(
                f"{self.path} has {n_samples / sfreq:.1f} s that are neither flat nor marked bad, and "
                f"`noise` needs {needed / sfreq:.1f} s; give a longer recording, or a covariance"
            )

    def projectors(self, names: list[str], types: Array) -> list[mne.Projection]:
        """What SSP, SSS, ICA or a dead channel took out of the noise. It must leave the signal too."""
        if isinstance(self.content, mne.Covariance):
            covariance, null = self.covariance(names), NULL_IN_COVARIANCE
        else:
            covariance, null = np.cov(np.diff(self.samples(names))), NULL_IN_DATA
        scale = np.ones(len(names))
        found: list[mne.Projection] = []
        for kind in np.unique(types):
            if not (power := covariance.diagonal()[types == kind].mean()) > 0:
                raise InputError(f"the noise in {self.path} is zero on the {kind} channels")
            scale[types == kind] = power**-0.5
        for group in filter(np.any, (types == "eeg", types != "eeg")):
            values, vectors = np.linalg.eigh((scale * covariance * scale[:, None])[np.ix_(group, group)])
            columns = np.array(names)[group].tolist()
            for vector in np.linalg.qr(scale[group, None] * vectors[:, values < null])[0].T:
                data = {"nrow": 1, "ncol": len(vector), "row_names": None, "col_names": columns}
                found.append(
                    mne.Projection(data=data | {"data": vector[None]}, desc=f"no noise {len(found)}")
                )
        return found

    def _own(self, names: list[str]) -> list[str]:
        own = partners(names, self.names)
        return [own[name] for name in names]


def _read(path: Path) -> mne.io.BaseRaw | mne.BaseEpochs | mne.Covariance:
    if path.name.lower().endswith((".fif", ".fif.gz")):
        with contextlib.suppress(ValueError):  # what MNE raises for a FIF file that holds something else
            return mne.read_cov(path)
        with contextlib.suppress(ValueError):
            return mne.read_epochs(path, preload=False)
    return mne.io.read_raw(path)
