import functools

import numpy as np
import pytest

import dipolebench

CASES = ["single", "two_low", "two_sym_high", "three_low"]


@pytest.fixture(scope="module")
def spm(shared):
    return dict(np.load(shared / "reference" / "spm12_inversions.npz"))


@pytest.fixture(scope="module")
def ours(spm):
    @functools.cache
    def invert(case, method):
        signal = spm["lead_field"][:, spm[f"{case}/vertices"]] @ spm[f"{case}/courses"]
        noise = np.random.RandomState(spm[f"{case}/seed"]).standard_normal((100, *signal.shape))
        estimate = dipolebench.invert_arrays(
            signal + spm[f"{case}/noise_sd"] * noise,
            spm["lead_field"],
            positions_mm=spm["positions_mm"],
            triangles=spm["triangles"],
            sfreq=200,
            method=method,
            patch_centres=spm["patch_centres"],
            spatial_modes=spm[f"{case}/modes"][0],
        )
        assert estimate.currents.shape == (8196, 161)
        return np.sum(estimate.currents**2, axis=1), estimate.free_energy

    return invert


def gains(spm, ours, case, method, scheme):
    theirs = spm[f"{case}/{scheme}/free_energy"] - spm[f"{case}/mnm/free_energy"]
    return ours(case, method)[1] - ours(case, "mnm")[1], theirs


@pytest.mark.parametrize("case", CASES)
def test_single_prior_schemes_give_spms_maps_and_free_energy(spm, ours, case):
    for method, scheme in [("mnm", "mnm"), ("ebb_z", "ebb")]:
        assert np.corrcoef(ours(case, method)[0], spm[f"{case}/{scheme}/power"])[0, 1] > 0.999
    gain, theirs = gains(spm, ours, case, "ebb_z", "ebb")
    assert gain == pytest.approx(theirs, abs=5)


@pytest.mark.parametrize("scheme", ["ard", "gs"])
@pytest.mark.parametrize("case", CASES)
def test_patch_schemes_reach_spms_evidence_and_peak(spm, ours, case, scheme):
    gain, theirs = gains(spm, ours, case, f"{scheme}_bi", scheme)
    assert gain >= 0.999 * theirs
    if case != "three_low":  # that one is near the noise floor
        assert ours(case, f"{scheme}_bi")[0].argmax() == spm[f"{case}/{scheme}/power"].argmax()
