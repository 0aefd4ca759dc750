"""Whether a window holds more than noise.

A noise covariance seldom has the right level to within the few per cent that a test of power resolves, and a
drift adds power that grows with the time since the baseline. So the main test asks whether the field changes
more in the window than it did in the baseline, which no stationary noise biases. A rough test of the power
itself catches a large response that stays flat. Where the trials are at hand, their agreement is tested
instead, which a blink in one of them does not mislead.
"""

import math

import numpy as np
from scipy.special import fdtrc, gammaincc

from dipolebench.arrays import Array
from dipolebench.reduction.noise import samples_per_dof
from dipolebench.reduction.problem import Problem
from dipolebench.reduction.temporal import spectrum_of

# Under this p-value there is a response.
SIGNIFICANT = 0.05
# Only this many of the loudest noise patterns are whitened. Whitening the quiet ones would favour the samples
# from which the covariance came, which are usually those of the baseline.
WHITENED = 30
# A change is the difference between the means of two stretches this long, in seconds.
STRETCH_S = 0.012
# The noise's level counts as known from this many degrees of freedom: with a covariance, from which real
# noise can differ threefold, and with a baseline alone.
COVARIANCE_DOF, BASELINE_DOF = 8, 3
# The share of the false alarms that is left to the rough test.
ROUGH_LEVEL = 0.002
# A short baseline blurs the peaks of a spectrum, so its degrees of freedom are cut to this share.
BLURRED = 0.9
# A frequency with under this share of the mean power lies in a filter's stop band, and stays small.
STOPPED = 1e-3


def response_p_value(problem: Problem, without: Array | None = None) -> float:
    """The chance of such data in noise alone, once the fields `without` (any, modes) are taken out.

    It is uniform in stationary noise if the problem has a baseline, and conservative otherwise. With neither
    a baseline nor a known noise level it is NaN.
    """
    if problem.p_value is not None and without is None:
        return problem.p_value
    window, baseline = problem.mean[:, problem.n_before :], problem.baseline

    def seen(whitener: Array) -> Array:
        if without is None or not len(without):
            return whitener
        return np.linalg.qr(whitener @ without.T, "complete")[0][:, len(without) :].T @ whitener

    if problem.parts is not None:
        return agreement_p_value(seen(problem.whitener) @ problem.parts)
    if problem.noise_is_known:
        whitener = seen(problem.whitener)
        rough = float(fdtrc(len(whitener), COVARIANCE_DOF, np.mean((whitener @ window) ** 2)))
    if baseline is None:
        return rough if problem.noise_is_known else math.nan
    whitener = seen(_mild_whitener(problem))
    window, baseline = whitener @ window, whitener @ baseline
    if not (level := np.mean(np.var(baseline, axis=1))) > 0:
        return float(not np.any(window - baseline[:, :1]))
    excess = np.mean((window - baseline.mean(axis=1, keepdims=True)) ** 2) / level
    by_baseline = float(
        fdtrc(len(window), COVARIANCE_DOF if problem.noise_is_known else BASELINE_DOF, excess)
    )
    rough = max(rough, by_baseline) if problem.noise_is_known else by_baseline
    if window.shape[1] < 3:
        return rough
    stretch = max(1, min(round(STRETCH_S * problem.sfreq), window.shape[1] // 4, baseline.shape[1] // 6))
    return either(_f_test(_changes(window, stretch), _changes(baseline, stretch)), rough, ROUGH_LEVEL)


def agreement_p_value(parts: Array) -> float:
    """The chance that `parts` (parts, any, samples) add up as well with random signs.

    Every scaling here is blind to those signs. The sum's energy is a quadratic form in them, whose tail is
    that of the gamma distribution with its first three moments.
    """
    spectra, tiny = spectrum_of(parts), np.finfo(float).tiny
    for axes in ((0, 1), (0, 2)):  # by frequency, and then by row
        levels = np.mean(spectra**2, axis=axes, keepdims=True)
        spectra /= np.sqrt(levels + STOPPED * levels.mean() + tiny)
    spectra /= np.sqrt(np.arange(1, spectra.shape[2] + 1))  # each octave counts alike
    rows = spectra.reshape(len(parts), -1)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + tiny
    cosines = rows @ rows.T
    np.fill_diagonal(cosines, 0)
    if not (sd := math.sqrt(2 * np.sum(cosines**2))) > 0:
        return 1.0
    shape = 4 / max(8 * np.vdot(cosines @ cosines, cosines) / sd**3, 0.01) ** 2
    return float(gammaincc(shape, max(0, shape + math.sqrt(shape) * cosines.sum() / sd)))


def either(main: float, other: float, level: float) -> float:
    """One p-value from a uniform one and a conservative one, which counts only under `level`.

    Down there it is Bonferroni's. Above, it rises with `main` to 1.
    """
    least = float(np.fmin(main, other))
    return 2 * least if least < level else 2 * level + (1 - 2 * level) * (main - level) / (1 - level)


def _mild_whitener(problem: Problem) -> Array:
    model = problem.model

    def whitener() -> Array:
        if model.sensor_noise is None:
            return np.eye(len(model.lead_field))
        values, vectors = np.linalg.eigh(model.sensor_noise)
        return (vectors / np.sqrt(np.maximum(values, values[min(WHITENED, len(values) - 1)]))).T

    return model.once("mild whitener", whitener)


def _changes(data: Array, stretch: int) -> Array:
    sums = np.pad((data - data[:, :1]).cumsum(axis=1), ((0, 0), (1, 0)))
    return sums[:, 2 * stretch :] - 2 * sums[:, stretch:-stretch] + sums[:, : -2 * stretch]


def _f_test(window: Array, baseline: Array) -> float:
    """The degrees of freedom come from the baseline's spectrum and from its spread over space."""
    spectrum = spectrum_of(baseline).T
    power = np.vecdot(spectrum, spectrum)
    # Nearby frequencies are uncorrelated but alike: their mean squared cosine is 1 over the dimensions.
    shared = sum(np.sum(np.vecdot(spectrum[step:], spectrum[:-step]) ** 2) for step in (1, 2, 3))
    most = sum(power[step:] @ power[:-step] for step in (1, 2, 3))
    dimensions = 1 / np.clip(shared / most if most else 1, 1 / len(baseline), 1)
    stride = samples_per_dof(power) / (1 + 2 / dimensions)
    dofs = [BLURRED * dimensions * max(1, part.shape[1] / stride) for part in (window, baseline)]
    return float(fdtrc(*dofs, np.mean(window**2) / np.mean(baseline**2)))
