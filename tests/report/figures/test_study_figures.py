import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_study import made_up_cube
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.text import Text

from dipolebench.analysis.statistics.scores import Scores
from dipolebench.head.head import Head
from dipolebench.methods.interface.registry import PAPER_METHODS, built_in
from dipolebench.report.figures import (
    against_snr,
    courses,
    free_energy,
    heatmaps,
    ppv_curves,
    priors_and_correlation,
    r2_curves,
    reconstructions,
)
from dipolebench.report.figures.style import (
    add_numbers,
    method_styles,
    new_figure,
    numbers_of,
    plain,
    save_figure,
)
from dipolebench.simulation.toy import toy_head

LONG_NAME = "a_method_of_my_own_with_the_longest_name"
GRIDS = {
    "paper": {},
    "smallest": {"methods": ["mine"], "configurations": ["single"], "snrs": [2.5], "locations": 1},
    "crowded": {
        "methods": [*built_in(), LONG_NAME],
        "configurations": ["single", "two_asym_high", "three_low"],
        "snrs": [-100, -30, -27.5, -25, -20, -15, -10, -5, 0, 5, 10],
        "locations": 2,
        "told": ["rap_music"],
    },
}


def examples(scores):
    ppv, image = np.linspace(0, 1, 30).reshape(10, 3), np.arange(128.0)
    shared = {"snr_db": [0, -20], "source_vertex": np.array([27, 90]), "0/image": image, "1/image": 0 * image}
    return [
        shared | {"label": label, "0/ppv": ppv[:, : i % 4]}
        for i, label in enumerate(scores.labels.values(), 1)
    ]


def flat_head():
    lead_field, mesh = toy_head()
    x, y, _ = mesh.positions_mm.T
    return Head(lead_field, None, None, mesh, np.column_stack([np.sign(x), y, 0.7 * abs(x)]), x < 0)


FIGURES = {
    "heatmaps": lambda scores: heatmaps.draw(scores, "tai"),
    "against_snr": lambda scores: against_snr.draw(scores, "tai"),
    "free_energy": free_energy.draw,
    "priors_and_correlation": priors_and_correlation.draw,
    "r2_curves": lambda scores: r2_curves.draw(scores, "single"),
    "ppv_curves": lambda scores: ppv_curves.draw(examples(scores)),
    "reconstructions": lambda scores: reconstructions.draw(flat_head(), examples(scores)),
    "courses": lambda scores: courses.draw(scores.configurations, 0, 161, 200.0),
}


def drawn_texts(figure, monkeypatch):
    """Each text that reaches the canvas, with its box in pixels."""
    figure.set_dpi(100)
    boxes, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            boxes[text] = text.get_window_extent(renderer)

    monkeypatch.setattr(Text, "draw", record)
    FigureCanvasAgg(figure).draw()
    return [(text.get_text(), box) for text, box in boxes.items()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("name", FIGURES)
@pytest.mark.slow
def test_no_label_is_clipped_or_overlaps_another(name, grid, monkeypatch):
    cube = made_up_cube(**GRIDS[grid])
    cube["tai"].loc[:, "single", cube["snr_db"][-1]] = np.nan
    cube["free_energy"][8:] = np.nan
    figure = FIGURES[name](Scores(cube))
    texts = drawn_texts(figure, monkeypatch)
    assert texts
    page = figure.bbox.padded(0.5)
    assert [text for text, box in texts if not (page.contains(*box.min) and page.contains(*box.max))] == []
    pairs = itertools.combinations([(text, box.padded(-0.5)) for text, box in texts], 2)
    assert [(a, b) for (a, first), (b, second) in pairs if first.overlaps(second)] == []
    if any("rap_music" in text for text, _ in texts):
        assert all("†" in text for text, _ in texts if "rap_music" in text)
        assert any("told the number of sources" in text for text, _ in texts)


def test_a_heatmap_cell_has_the_colour_of_its_mean_and_nan_has_no_such_colour():
    cube = made_up_cube(["mnm", "ebb"], ["single", "three_low"], [0, 10])
    cube["tai"].loc["ebb", "single", 0, :, 30], cube["tai"].loc["ebb", "single", 10] = 0, np.nan
    cube["tai"].loc["mnm", "three_low", 10, :, 3] = 1
    figure = heatmaps.draw(Scores(cube), "tai")
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1] / 255
    cells = figure.axes[0].transData.transform([(1, 20.5), (8, 0.5), (3, 20.5)]).astype(int)
    zero, one, missing = (pixels[y - 6 : y + 6, x - 6 : x + 6].mean(axis=(0, 1)) for x, y in cells)
    np.testing.assert_allclose([zero, one], [to_rgba("#440154"), to_rgba("#fde725")], atol=0.01)
    assert np.ptp(missing[:3]) < 0.01
    assert 0.8 < missing[0] < 0.97


def test_a_significance_square_has_the_place_of_the_effect_and_the_colour_of_the_winner():
    cube = made_up_cube(["mnm", "ebb"], ["single"])
    cube["sai"].loc["ebb", "single", -10] += 0.3
    curves, squares = against_snr.draw(Scores(cube), "sai").axes
    np.testing.assert_allclose(curves.lines[1].get_ydata(), cube["sai"].values[1, 0, :, :, 6].mean(axis=1))
    marks = squares.collections[-1]
    assert marks.get_offsets().tolist() == [[-10, 0]]
    assert tuple(marks.get_facecolor()[0]) == to_rgba(curves.lines[1].get_color())


def test_a_wild_tai_does_not_flatten_the_other_curves():
    cube = made_up_cube(["ebb", "wild"], ["single"])
    cube["tai"].loc["wild"] = -1e20
    curves = against_snr.draw(Scores(cube), "tai").axes[0]
    assert curves.get_ylim() == pytest.approx((-1.08, 1.08))
    assert set(curves.lines[1].get_ydata()) == {-1}


def as_seen(colour):
    """CIELAB for full colour vision, protanopia and deuteranopia."""
    rgb = np.array(to_rgba(colour)[:3])
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    protan = [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]]
    deutan = [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]]
    to_xyz = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])
    x, y, z = np.cbrt(to_xyz @ (np.array([np.eye(3), protan, deutan]) @ linear).clip(0.009, 1).T)
    return np.array([116 * y, 500 * (x - y), 200 * (y - z)])


@given(st.lists(st.sampled_from(built_in()) | st.text(min_size=1), min_size=2, max_size=12, unique=True))
@settings(derandomize=True, max_examples=30, deadline=None)
def test_up_to_twelve_methods_have_colours_that_the_colour_blind_tell_apart(names):
    colours = [as_seen(style["color"]) for style in method_styles(names).values()]
    assert min(np.linalg.norm(a - b, axis=0).min() for a, b in itertools.combinations(colours, 2)) > 14


def test_no_two_methods_share_a_look_and_the_papers_keep_theirs_in_any_company():
    styles = method_styles([*(f"mine_{i}" for i in range(44)), *PAPER_METHODS])
    assert len({tuple(style.values()) for style in styles.values()}) == 50
    assert all(method_styles([name]) == {name: styles[name]} for name in PAPER_METHODS)


@pytest.mark.slow
@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_has_numbers(name):
    assert numbers_of(
        FIGURES[name](Scores(made_up_cube(configurations=["single", "two_sym_high"], snrs=[0])))
    )


def test_a_figures_numbers_are_the_means_that_it_draws(tmp_path):
    cube = made_up_cube(["mnm", "ebb"], ["single", "three_low"], [-10, 0])
    cube["sai"].loc["ebb", "single", -10] += 0.3
    save_figure(heatmaps.draw(Scores(cube), "sai"), [tmp_path / "map.csv"])
    table = pd.read_csv(tmp_path / "map.csv", index_col=[0, 1, 2, 3])["mean_sai"]
    np.testing.assert_allclose(
        table.to_xarray().sel({"method": cube["method"]}), cube["sai"].mean("location"), 1e-5
    )
    ahead = [
        row for row in numbers_of(against_snr.draw(Scores(cube), "sai")) if row["significantly_ahead_of"]
    ]
    assert [(row["method"], row["configuration"], row["snr_db"]) for row in ahead] == [("ebb", "single", -10)]


def test_a_users_text_in_the_numbers_is_no_formula(tmp_path):
    add_numbers(figure := new_figure(1, layout=None), name="=1+1", value=[-1.5, np.nan])
    add_numbers(figure, other='a,"b"')
    save_figure(figure, [tmp_path / "f.csv"])
    assert (tmp_path / "f.csv").read_text() == 'name,value,other\n\'=1+1,-1.5,\n\'=1+1,,\n,,"a,""b"""\n'


def test_the_same_figure_is_saved_as_the_same_bytes_and_dollars_stay_text(tmp_path, monkeypatch):
    for folder, epoch in (("a", "0"), ("b", "1000000")):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", epoch)
        figure = new_figure(1, 2)
        figure.add_subplot(title=plain(r"$\nonsense{$"))
        save_figure(figure, [tmp_path / folder / name for name in ("f.png", "f.pdf")])
    for name, start in (("f.png", b"\x89PNG"), ("f.pdf", b"%PDF")):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
        assert (tmp_path / "a" / name).read_bytes().startswith(start)
