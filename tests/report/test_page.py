"""The report, from its jobs to a real browser."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up_study import made_up_cube
from playwright.sync_api import sync_playwright
from scipy import stats

from dipolebench.analysis.claims.claim import Claim
from dipolebench.analysis.cube.format import read_cube, write_cube
from dipolebench.methods.interface.registry import meaning_of
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.page import write_claims, write_report
from dipolebench.pipeline.jobs.sections import describe_study
from dipolebench.pipeline.jobs.stored_text import save_json
from dipolebench.pipeline.jobs.tables import compare_methods, judge_study
from dipolebench.report.figures.style import add_numbers, new_figure, save_figure
from dipolebench.report.ranking import ranking
from dipolebench.report.section import Section, paragraph

pytestmark = pytest.mark.slow
TABLES = ("t_tests", "model_selection", "means", "example_sai")
DRAWN = ("sai_heatmaps", "sai_against_snr", "ppv_curves")
A4_PIXELS = 680  # between the margins
MARKUP = '</script><img src="x" onerror="document.title=1"> & {{ 1 + 1 }}'
QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


def build(folder, cube, meanings, others=()):
    """The study's jobs, with blank figures. `others` are further sections, each with a claim."""

    def run(job, outputs, settings=None, **inputs):
        paths = {role: [folder / name for name in names] for role, names in inputs.items()}
        job(Job(paths, {folder / name: "0" for name in outputs}, settings or {}))

    write_cube(cube, folder / "scores.nc", {"seed": 0, "head": {"eeg": MARKUP.replace("/", "")}}, "0")
    figure = new_figure(1, layout=None)
    save_figure(figure, [folder / "priors_and_correlation.png", folder / "priors_and_correlation.csv"])
    add_numbers(figure, name="=1+1", value=[0.25, -1])
    save_figure(figure, [folder / f"{name}.{suffix}" for name in DRAWN for suffix in ("png", "pdf", "csv")])
    extra = [Claim(MARKUP, "=1", "2", "partly", "elsewhere", "extra", 0.9895) for _ in others]
    run(lambda job: save_json(job, extra), ["extra.npz"])
    for i, section in enumerate(others):
        run(lambda job, section=section: save_json(job, section), [f"{i}.npz"])
    example, scores = {"configuration": "single", "snr_db": [0.0]}, ["scores.nc"]
    run(compare_methods, [f"{name}.csv" for name in TABLES], example, scores=scores)
    run(judge_study, ["claims.npz"], scores=scores)
    params = {"example": example, "changed": ["head"], "meanings": meanings}
    pngs = [f"{name}.png" for name in (*DRAWN, "priors_and_correlation")]
    run(describe_study, ["study.npz"], params, scores=scores, figures=pngs)
    claims, sections = ["claims.npz", "extra.npz"], ["study.npz", *(f"{i}.npz" for i in range(len(others)))]
    run(write_claims, ["claims.csv"], claims=claims)
    run(write_report, ["report.html"], sections=sections, claims=claims)
    return folder


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    cube = made_up_cube(["mnm", "ebb", "rap_music"], told=["rap_music"])
    lab = made_up_cube(["mnm", "mine"], ["single"], [5, 20]).rename(snr_db="amplitude_nam")
    lab = lab.expand_dims(scenario=["ideal", "mismatch"], head=["cap", MARKUP]).copy(deep=True)
    lab["source_vertex"] = lab["location"].expand_dims(source=1)
    for score in ("sai", "recall"):
        cube[score].loc["ebb", "three_low", 10] = 0.95
        lab[score].loc["mismatch", MARKUP, "mine", :, 20] = 0.9
    other = Section("Another target", [], [paragraph(MARKUP)], {}, MARKUP, ranking(lab, {"mine": MARKUP}))
    meanings = {name: meaning_of(name) for name in cube["method"].values.tolist()}
    return build(tmp_path_factory.mktemp("results"), cube, meanings, [other])


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def opened(browser, results, tmp_path):
    """Opens the page alone in a folder and offline. It may ask for nothing else, and complain of nothing."""
    alone, events, pages = Path(shutil.copy(results / "report.html", tmp_path)).as_uri(), [], []

    def open_page(**options):
        pages.append(page := browser.new_page(offline=True, **options))
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error.message))
        page.goto(alone)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert {event for event in events if not event.startswith("data:")} == {alone}


def pick(page, **choices):
    for name, title in choices.items():
        page.locator("#ranking").get_by_label(name).select_option(title)
    return [row.locator("[data-text]").all_inner_texts() for row in page.locator("#ranking tbody tr").all()]


def overflowing(page):
    """What sticks out of the page, other than within a box that scrolls."""
    return page.evaluate(
        """[...document.querySelectorAll("main *")].filter((e) => e.checkVisibility()
            && e.getBoundingClientRect().right > innerWidth + 1
            && getComputedStyle(e.closest(".wide") ?? e).overflowX != "auto").map((e) => e.tagName)"""
    )


def test_the_first_screen_says_what_was_run_and_found_and_ranks_the_methods(opened):
    page = opened(viewport={"width": 1280, "height": 720})
    findings = page.locator("#findings").inner_text()
    assert "3 methods on 420 simulated data sets" in findings
    assert "ebb (the empirical Bayesian beamformer) is best in 1, no method is good in 34." in findings
    assert page.locator("#ranking tbody tr").last.bounding_box()["y"] < 720
    assert "empirical Bayesian beamformer" in page.locator("#ranking tr", has_text="ebb").inner_text()
    shown = page.locator("#ranking, #section-1 table").all_inner_texts()[:2]
    assert all(text.count("rap_music") == text.count("rap_music†") > 0 for text in shown)
    assert "PLoS ONE 7(12): e51985" in page.locator("#settings").inner_text()
    assert np.__version__ in page.locator("#settings").text_content()


def test_a_picked_case_has_the_cubes_means_and_intervals(opened, results):
    page = opened()
    rows = pick(page, Sources="Three, low correlation", Noise="10 dB")
    assert page.locator("#answer").inner_text() == "Use ebb."
    assert [row[:2] for row in rows][:1] == [["ebb", "best"]]
    cell = read_cube(results / "scores.nc").sel(configuration="three_low", snr_db=10).loc[{"method": "mnm"}]
    values = (cell["sai"] + cell["recall"]).values[:, 6] / 2
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert [row[3:5] for row in rows if row[0] == "mnm"] == [
        [f"{values.mean():.2f}", f"{low:.2f} to {high:.2f}"]
    ]
    pick(page, Noise="0 dB")
    assert page.locator("#answer").inner_text().startswith("No method is good here.")


def test_a_scenario_offers_its_own_heads_and_amplitudes(opened):
    page = opened()
    rows = pick(page, Scenario="Mismatch", Head=MARKUP, Noise="20 nA m")
    assert rows[0][:4] == ["mine", "best", MARKUP, "0.90"]
    assert pick(page, Head="cap")[0][3] < "0.6"


def test_without_javascript_the_same_table_and_every_claim_show(opened):
    plain, scripted = opened(java_script_enabled=False), opened()
    assert pick(plain) == pick(scripted) != []
    assert plain.locator(".claim:visible").count() == scripted.locator(".claim").count() > 0


def test_the_page_has_the_tables_verdicts_with_thresholds_and_figures(opened, results):
    claims, page = pd.read_csv(results / "claims.csv"), opened()
    assert list(claims)[:4] == ["claim", "paper", "measured", "verdict"]
    judged = claims[claims["verdict"] != "not run"]
    assert claims["stability"].count() == len(judged) < len(claims)
    assert page.locator(".claim .verdict").all_inner_texts() == judged["verdict"].tolist()
    shown = [text.split(", ") for text in page.locator(".stability").all_inner_texts()]
    assert [(word == "firm", float(value)) for word, value in shown] == [
        (value >= 0.99, value) for value in judged["stability"]
    ]
    claim = page.locator("#claim-one_ebb_at_20")
    assert "(fails: needs a mean of 0.81 to 0.91)" in claim.inner_text()
    assert not page.locator("#figure-sai_against_snr img").is_visible()
    claim.get_by_role("link").click()
    assert page.locator("#figure-sai_against_snr img").is_visible()


def test_claims_are_filtered_by_verdict_source_and_words(opened):
    page = opened()
    page.get_by_label("not reproduced").uncheck()
    assert set(page.locator(".claim:visible .verdict").all_inner_texts()) == {"reproduced", "partly"}
    page.get_by_label("not reproduced").check()
    page.get_by_role("searchbox").fill("EBB 0.86")
    assert [claim.get_attribute("id") for claim in page.locator(".claim:visible").all()] == [
        "claim-one_ebb_at_20"
    ]
    page.get_by_role("searchbox").fill("")
    page.get_by_label("Source", exact=True).select_option("elsewhere")
    assert page.locator("#shown").inner_text().startswith("1 of ")


def test_a_figures_files_and_the_claims_download_from_the_page_alone(opened, results):
    page = opened()
    for name in ("sai_heatmaps.png", "sai_heatmaps.pdf", "sai_heatmaps.csv", "claims.csv"):
        with page.expect_download() as started:
            page.locator(f"a[download='{name}']").click()
        assert started.value.suggested_filename == name
        assert started.value.path().read_bytes() == (results / name).read_bytes()
    assert ",'=1," in (results / "claims.csv").read_text("utf-8")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [2160] * len(DRAWN)


def test_a_users_text_is_shown_as_it_was_typed(opened):
    page = opened()
    assert page.locator("body").inner_text().count(MARKUP) == 3
    assert page.title() == "dipolebench report"


def test_links_lead_somewhere_and_a_phone_shows_every_verdict_without_sideways_scrolling(opened):
    page = opened(viewport={"width": 390, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert overflowing(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".claim .verdict:visible").count() == page.locator(".claim").count()
    assert page.evaluate(
        "[...document.querySelectorAll('a[href^=\"#\"]')].every((a) => document.querySelector(a.hash))"
    )


def test_print_opens_every_fold_and_cuts_nothing_off(opened):
    page = opened(viewport={"width": A4_PIXELS, "height": 1000})
    page.emulate_media(media="print")
    assert page.pdf(format="A4").count(b"/Subtype /Image") > 0
    assert page.locator("img:visible").count() == len(DRAWN)
    assert overflowing(page) == []
    assert page.locator("nav:visible, .files a:visible, .filters:visible").count() == 0


def test_a_users_own_study_leaves_out_the_claims_and_the_terms_that_do_not_apply(tmp_path):
    cube = made_up_cube(["mine"], ["single"], [0], locations=1)
    page = (build(tmp_path, cube, {}) / "report.html").read_text("utf-8")
    assert "mine, the only method, is not good here." in page
    absent = ('id="claims"', "not run", "Symmetric", "figure-priors_and_correlation", ">nan", " nan")
    assert [text for text in absent if text in page] == []


def test_the_tables_are_tidy_and_say_which_method_was_told(results):
    for name in TABLES:
        table = pd.read_csv(results / f"{name}.csv")
        suffix = "" if "method" in table else "_b"
        assert not table.duplicated().any()
        assert table[f"told_n_sources{suffix}"].equals(table[f"method{suffix}"] == "rap_music")
