from dipolebench.head.channels import partners


def test_channels_are_paired_however_an_amplifier_spells_them():
    spelt = {
        "FC5": "Fc5.",
        "Cz": "EEG Cz-Ref",
        "Fp1": "FP1-A1",
        "MLC11-2908": "MLC11-4304",
        "EEG 001": "EEG001",
    }
    assert partners([*spelt, "Oz"], list(spelt.values())) == spelt


def test_a_name_that_could_be_either_of_two_has_no_partner():
    assert partners(["T7", "T7-1", "EEG-002"], ["T7-0", "T7-1", "EEG-001"]) == {"T7-1": "T7-1"}
