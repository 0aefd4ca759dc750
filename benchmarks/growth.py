"""How many times the CPU time and memory a call takes when one of its sizes is ten times the usual."""

import warnings

import mne
from recordings import recording
from timing import peak_mb, seconds

import dipolebench
from dipolebench.head.settings import HeadSettings

# 64 electrodes, with the grid, trials and samples of each size.
USUAL = ("oct5", 100, 300)
TENFOLD = {"vertices": ("ico5", 100, 300), "trials": ("oct5", 1000, 300), "samples": ("oct5", 100, 3000)}


def calls(spacing, n_trials, n_samples):
    given = recording(HeadSettings(eeg="biosemi64", spacing=spacing), n_trials, n_samples, 2, seed=1)
    middle, result = given[0].times[-1] / 2, dipolebench.invert(*given)

    def invert(**options):
        return lambda: dipolebench.invert(*given, **options)

    return {
        **{
            name: invert(method=name)
            for name in ("sbl", "mnm", "ard_bi", "gs_bi", "eloreta", "gamma_map", "irmxne")
        },
        "ebb_z, pooled": invert(method="ebb_z", trial_handling="pooled"),
        "contrast": invert(contrast=given[0][::2]),
        "induced": invert(activity="induced", band=(8, 30), baseline=(0, 0.99 * middle), tmin=1.01 * middle),
        "apply": lambda: result.apply(given[0]),
        "sample_modes": lambda: dipolebench.sample_modes(*given, n_samples=100, tolerance=1, progress=False),
    }


def main():
    mne.set_log_level("error")
    warnings.simplefilter("ignore")
    usual, *larger = (
        {name: (seconds(call), peak_mb(call)) for name, call in calls(*size).items()}
        for size in (USUAL, *TENFOLD.values())
    )
    print(f"{'':15}{'usual':>16}", *(f"{size:>16}" for size in TENFOLD))
    for name, (time, memory) in usual.items():
        ratios = (f"{each[name][0] / time:9.1f}x{each[name][1] / memory:5.1f}x" for each in larger)
        print(f"{name:15}{time:6.3f} s{memory:5.0f} MB", *ratios, flush=True)


if __name__ == "__main__":
    main()
