"""A test for a response that takes its noise from the trials themselves.

A covariance from the baseline of the same few trials makes that baseline look quieter than any window, and
knows no blink or drift. Tests that rest on it find a response in a resting EEG up to 9 times in 10. Flipping
the signs of whole trials assumes only that their noise is independent and as often negative as positive.
"""

from dataclasses import replace

import mne
import numpy as np

from dipolebench.recordings.channels import indices
from dipolebench.recordings.observation import Observation
from dipolebench.recordings.window import baseline_samples
from dipolebench.reduction.temporal import to_band

# The `method` of a covariance that comes from the baseline of the trials with which it is used.
OWN_BASELINE = "own baseline"
FLIPS = 1999
# Fewer have too few patterns of signs for a small p-value.
FEWEST_TRIALS = 8


def tested_by_trials(observation: Observation, *conditions: mne.Evoked | mne.BaseEpochs) -> Observation:
    """With the p-value of the mean, or of the difference of two, if the covariance is the trials' own."""
    noise_cov, problem = observation.head.noise_cov, observation.problem
    is_own = noise_cov is not None and noise_cov.get("method") == OWN_BASELINE
    if not is_own or any(isinstance(each, mne.Evoked) or len(each) < FEWEST_TRIALS for each in conditions):
        return observation
    in_window, parts = np.isin(observation.epoch_times, observation.times), []
    for epochs in conditions:
        picks, data = indices(epochs.ch_names, observation.reduced.white.names), epochs.get_data(copy=False)
        window = data[:, :, in_window][:, picks]
        if not observation.keep_baseline and (offset := baseline_samples(epochs)):
            window -= data[:, :, offset].mean(axis=2, keepdims=True)[:, picks]
        parts.append(to_band(problem.model.projector @ window, problem.timing).reshape(len(data), -1))
    trials = np.vstack(parts)
    trials -= trials.mean(axis=0) * (len(parts) - 1)  # the response that two conditions share
    trials /= np.linalg.norm(trials, axis=1, keepdims=True) + np.finfo(float).tiny  # a blink is one vote
    weights = np.concatenate([np.full(len(part), (-1) ** i / len(part)) for i, part in enumerate(parts)])
    flipped = np.vstack([weights, weights * np.random.default_rng(0).choice([-1, 1], (FLIPS, len(weights)))])
    energies = np.vecdot(flipped @ (trials @ trials.T), flipped)
    p_value = float(np.mean(energies >= energies[0] * (1 - 1e-9)))
    return replace(observation, problem=replace(problem, p_value=p_value))
