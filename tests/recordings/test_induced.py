import mne
import numpy as np
import pytest
from scipy.stats import kstest

import dipolebench
from dipolebench import InputError, invert
from dipolebench.head.sources import sources_of
from dipolebench.recordings.induced import oscillations

TIMES = np.arange(-60, 80) / 100
AFTER = 1 / (1 + np.exp(-(TIMES - 0.1) / 0.02))
INDUCED = {"activity": "induced", "band": (8, 13), "tmin": 0.25}

pytestmark = pytest.mark.slow


class Lab:
    def __init__(self):
        self.info = mne.pick_info(mne.channels.read_meg_canonical_info("neuromag"), range(2, 306, 6))
        with self.info._unlock():
            self.info.update(sfreq=100.0, lowpass=50.0)
        forward, self.cov = (
            dipolebench.template_forward(self.info, spacing="oct4"),
            mne.make_ad_hoc_cov(self.info),
        )
        self.gain = sources_of(forward).gain[:, :, 0]
        parts = np.array_split(np.arange(forward["nsource"]), 4)
        self.places = [part[np.sum(self.gain[:, part] ** 2, axis=0).argmax()] for part in parts]
        self.head = dipolebench.prepare(self.epochs(0), forward, self.cov)

    def epochs(self, envelope, seed=0, count=60):
        """A rhythm with this envelope, beside a stronger evoked wave and a stronger, steady rhythm."""
        rng = np.random.default_rng(seed)
        rhythms = np.sin(
            2 * np.pi * (rng.uniform(9.5, 11.5, (count, 2, 1)) * TIMES + rng.random((count, 2, 1)))
        )
        data = self.gain[:, self.places[:2]] @ (1e-8 * rhythms * [envelope + 0 * TIMES, 2 + 0 * TIMES])
        data += np.outer(self.gain[:, self.places[3]], 3e-8 * AFTER * np.sin(2 * np.pi * 10 * TIMES))
        data += np.sqrt(self.cov.data)[:, None] * rng.standard_normal(data.shape)
        return mne.EpochsArray(data, self.info, tmin=TIMES[0])


@pytest.fixture(scope="module")
def lab():
    with mne.use_log_level("error"):
        yield Lab()


@pytest.mark.parametrize("method", ["sbl", "ebb_z", "gs_uni"])
@pytest.mark.parametrize(("envelope", "sign"), [(AFTER, 1), (1 - AFTER, -1)])
def test_a_rise_or_fall_in_power_is_found_with_its_sign(lab, method, envelope, sign):
    result = invert(lab.epochs(envelope), lab.head, method=method, **INDUCED)
    assert result.p_value < 0.01
    assert result.stc.shape[1] == 1
    assert np.abs(result.stc.data).argmax() == result.focal.locations[0] == lab.places[0]
    assert np.sign(result.stc.data[lab.places[0], 0]) == sign
    if method == "sbl":  # a sine of 10 nA m has a root mean square of 7.1
        assert result.stc.data[lab.places[0], 0] == pytest.approx(sign * 7.1e-9, rel=0.25)


def test_without_a_change_p_values_are_uniform_and_the_estimate_is_empty(lab):
    results = [invert(lab.epochs(1, seed, 30), lab.head, **INDUCED) for seed in range(40)]
    assert kstest([result.p_value for result in results], "uniform").pvalue > 0.01
    assert all(result.p_value < 0.05 or not result.stc.data.any() for result in results)


def test_two_conditions_differ_only_by_what_is_not_common(lab):
    strong, weak = lab.epochs(AFTER), lab.epochs(0.3 * AFTER, seed=1, count=45)
    result = invert(weak, lab.head, contrast=strong, **INDUCED)
    assert result.stc.data.argmin() == lab.places[0]
    assert len(result.sources) == 1
    powers = [np.var(result.apply(each)[:, 0, -50:], axis=0).mean() for each in (weak, strong)]
    assert powers[1] > 3 * powers[0]

    other = lab.epochs(0, seed=2).average()
    other.data += np.outer(lab.gain[:, lab.places[2]], 1e-8 * AFTER)
    result = invert(other, lab.head, contrast=lab.epochs(0, seed=3), band=(0, 5))
    assert result.focal.locations[0] == lab.places[2]
    assert result.courses[0, -30:].mean() == pytest.approx(1e-8, rel=0.25)


def test_filtered_white_noise_has_one_variance_up_to_the_ends_of_the_epoch():
    variances = oscillations(np.random.default_rng(0).standard_normal((200, 50, 140)), 100, (8, 13)).var(
        axis=(0, 1)
    )
    assert np.ptp(variances) < 0.1 * variances.mean()


def test_what_cannot_be_measured_is_refused(lab):
    epochs = lab.epochs(0)
    for recording, changes, message in [
        (epochs.average(), {}, "single trials"),
        (epochs[:5], {}, "at least 8 trials"),
        (epochs, {"band": None}, "needs a band"),
        (epochs, {"band": (10, 10.2)}, "widen the band"),
        (epochs, {"baseline": (0, 0.5)}, "do not overlap"),
        (epochs.copy().crop(0.1), {}, "baseline outside the window"),
        (epochs, {"contrast": epochs.copy().crop(-0.3)}, "same times"),
        (epochs, {"activity": "induce"}, "did you mean 'induced'"),
        (epochs, {"activity": "evoked", "baseline": (None, 0)}, "apply_baseline"),
    ]:
        with pytest.raises(InputError, match=message):
            invert(recording, lab.head, **INDUCED | changes)


def test_a_response_that_two_conditions_share_is_no_difference(lab):
    response = np.outer(lab.gain[:, lab.places[2]], 1e-7 * AFTER)

    def condition(seed, gain=1):
        return lab.epochs(0, seed=seed).apply_function(lambda x: x + gain * response, channel_wise=False)

    results = [
        invert(condition(seed), lab.head, contrast=condition(seed + 50)[:-7], tmin=0) for seed in range(8)
    ]
    assert sum(result.p_value < 0.05 for result in results) <= 2
    assert invert(condition(0, 1.2), lab.head, contrast=condition(50), tmin=0).p_value < 1e-3
