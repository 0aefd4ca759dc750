import json

import mne
import numpy as np
import pytest
from sensors import CAP, FIDUCIALS, NAMES, NUMBERS, positions

from dipolebench.errors import InputError
from dipolebench.head.build import geometry
from dipolebench.head.settings import HeadSettings

POSITIONS = dict(zip(NAMES, CAP, strict=True))
TO_CTF = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])


def table(
    separator=",", header=("name", "x", "y", "z"), place=lambda p: p, spell=lambda x: f"{x:.6f}", of=POSITIONS
):
    rows = [header, *([name, *map(spell, place(point))] for name, point in of.items())]
    return "".join(separator.join(row) + "\n" for row in rows)


def read(tmp_path, text, name="cap.csv", **settings):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return geometry(HeadSettings(eeg=str(tmp_path / name), **settings)).info


@pytest.mark.parametrize(
    "text",
    [
        table("\t") + "EOG\tn/a\tn/a\tn/a\n",
        table(";", spell=lambda x: f"{x:.6f}".replace(".", ",")),
        "\ufeff" + table().replace("\n", "\r\n"),
        table(", ", header=("Label", "X", "Y", "Z")) + "\n,,,\n",
        "sep=,\nCap of subject 3\n\n" + table(),
        table(place=lambda p: 1000 * p),
        table(place=lambda p: p @ TO_CTF),
        table(place=lambda p: p * [-1, 1, 1]),
        table(spell=lambda x: f"{x:.6f}".replace("-", "\N{MINUS SIGN}")),
        table() + "EOG,0,0,0\nECG,NaN,NaN,NaN\nEMG,,,\n",
    ],
    ids=["bids", "comma", "windows", "spaces", "title", "mm", "x-to-nose", "mirrored", "minus", "zeros"],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_table_as_people_save_it_gives_the_clean_positions(tmp_path, text):
    clean, found = read(tmp_path, table()), read(tmp_path, text)
    assert found.ch_names == NAMES
    np.testing.assert_allclose(positions(found), positions(clean), atol=1e-5)
    np.testing.assert_allclose(positions(found), CAP, atol=0.006)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table() + "Cz,0,0,0.09\n", "'Cz' is listed twice"),
        (table() + "Oz2,0,abc,0.09\n", "y of 'Oz2' is 'abc'"),
        (table(header=("a", "b", "c", "d")), "name, x, y and z"),
        (table() + "nasion,0,1,0\nlpa,0,2,0\nrpa,0,3,0\n", "on a line"),
        ("name,x,y,z\nCz,0,0,1\n", "at least 8"),
    ],
    ids=["twice", "text", "header", "fiducials", "few"],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "described",
    [
        {"EEGCoordinateSystem": "CTF", "EEGCoordinateUnits": "cm"},
        {"EEGCoordinateSystem": "EEGLAB", "EEGCoordinateUnits": "n/a"},
        {
            "EEGCoordinateSystem": "Other",
            "EEGCoordinateUnits": "cm",
            "AnatomicalLandmarkCoordinateUnits": "mm",
            "AnatomicalLandmarkCoordinates": dict(
                zip(("LPA", "NAS", "RPA"), (1000 * FIDUCIALS @ TO_CTF).tolist(), strict=True)
            ),
        },
    ],
)
def test_bids_gives_the_axes_of_numbered_electrodes(tmp_path, described):
    text = table("\t", place=lambda p: 100 * p @ TO_CTF, of=dict(zip(NUMBERS, CAP, strict=True)))
    name, sidecar = "sub-01_space-CTF_electrodes.tsv", tmp_path / "sub-01_space-CTF_coordsystem.json"
    (tmp_path / "sub-02_space-CTF_coordsystem.json").write_text(json.dumps(described))
    with pytest.raises(InputError, match="y to the nose"):
        read(tmp_path, text, name)
    sidecar.write_text(json.dumps(described))
    np.testing.assert_allclose(positions(read(tmp_path, text, name)), CAP, atol=0.008)
    assert sidecar in HeadSettings(eeg=str(tmp_path / name)).files


def test_a_brainvision_file_is_read(tmp_path):
    x, y, z = np.transpose(CAP - [0, 0.012, 0.042])
    side = np.where(x < 0, -1, 1)
    theta, phi = np.degrees([side * np.arctan2(np.hypot(x, y), z), np.arctan2(side * y, side * x)])
    rows = (
        f"<Electrode><Name>{name}</Name><Theta>{a}</Theta><Phi>{b}</Phi><Radius>1</Radius></Electrode>"
        for name, a, b in zip(NAMES, theta, phi, strict=True)
    )
    found = read(tmp_path, f"<Electrodes>{''.join(rows)}</Electrodes>", "cap.bvef")
    np.testing.assert_allclose(positions(found), CAP, atol=0.008)


@pytest.mark.parametrize("suffix", ["tsv", "sfp", "elc"])
def test_digitised_positions_are_kept_on_the_subjects_own_scalp(shared, tmp_path, suffix):
    data = shared / "data"
    found = mne.io.read_info(data / "sample_audvis-ave.fif.gz").get_montage().get_positions()
    cap = {name.replace(" ", ""): point for name, point in found["ch_pos"].items()}
    marks = ("FidNz", "FidT9", "FidT10") if suffix == "sfp" else ("Nz", "LPA", "RPA")
    points = dict(zip(marks, (found[name] for name in ("nasion", "lpa", "rpa")), strict=True)) | cap
    text = table("\t", place=lambda p: 1000 * p @ TO_CTF + 20, of=points)
    rows = [line.split("\t", 1) for line in text.splitlines()[1:]]
    if suffix == "sfp":
        text = text.partition("\n")[2]
    elif suffix == "elc":
        text = "\n".join(["UnitPosition mm", "Positions", *(row[1] for row in rows), "Labels", *points, ""])
    own = {
        "bem": str(data / "sample-1280-1280-1280-bem.fif"),
        "trans": str(data / "sample_audvis_trunc-trans.fif"),
    }
    np.testing.assert_allclose(
        positions(read(tmp_path, text, f"cap.{suffix}", **own)), list(cap.values()), atol=1e-5
    )
