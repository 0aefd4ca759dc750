import mne
import numpy as np
import pytest

from dipolebench.errors import InputError
from dipolebench.head.electrodes import electrodes_on

POSITIONS = mne.channels.make_standard_montage("biosemi16").get_positions()["ch_pos"]
SCALP = np.array(list(mne.channels.make_standard_montage("biosemi64").get_positions()["ch_pos"].values()))


def table(separator=",", header=("name", "x", "y", "z"), place=lambda p: p, spell=lambda x: f"{x:.6f}"):
    rows = [header, *([name, *map(spell, place(point))] for name, point in POSITIONS.items())]
    return "".join(separator.join(row) + "\n" for row in rows)


def read(tmp_path, text):
    path = tmp_path / "cap.csv"
    path.write_text(text, encoding="utf-8", newline="")
    return electrodes_on(str(path), SCALP, own_scalp=False)


@pytest.mark.parametrize(
    "text",
    [
        table("\t") + "EOG\tn/a\tn/a\tn/a\n",
        table(";", spell=lambda x: f"{x:.6f}".replace(".", ",")),
        "\ufeff" + table().replace("\n", "\r\n"),
        table(", ", header=("Label", "X", "Y", "Z")) + "\n,,,\n",
        "sep=,\nCap of subject 3\n\n" + table(),
        table(place=lambda p: 1000 * p),
        table(place=lambda p: [p[1], -p[0], p[2]]),
        table(spell=lambda x: f"{x:.6f}".replace("-", "\N{MINUS SIGN}")),
    ],
    ids=["bids", "decimal-comma", "windows", "spaces", "title", "mm", "x-to-the-nose", "minus-sign"],
)
def test_a_table_as_people_save_it_gives_the_clean_positions(tmp_path, text):
    clean, found = read(tmp_path, table()), read(tmp_path, text)
    assert list(found) == list(POSITIONS)
    np.testing.assert_allclose(list(found.values()), list(clean.values()), atol=1e-5)
    np.testing.assert_allclose(found["Cz"], POSITIONS["Cz"], atol=0.005)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table() + "Cz,0,0,0.09\n", "'Cz' is listed twice"),
        (table() + "Oz2,0,abc,0.09\n", "y of 'Oz2' is 'abc'"),
        (table() + "Far,0,95,0\n", "check Far"),
        (table(header=("a", "b", "c", "d")), "name, x, y and z"),
        (table(place=lambda p: p * [-1, 1, 1]), "mirrored"),
        ("name,x,y,z\nCz,0,0,1\n", "at least 8"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
