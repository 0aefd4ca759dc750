"""The report, from its jobs to a real browser."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from made_up_study import made_up_cube
from playwright.sync_api import sync_playwright

from dipolebench.analysis.claims.claim import Claim
from dipolebench.analysis.cube.format import write_cube
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.page import write_claims, write_report
from dipolebench.pipeline.jobs.sections import describe_study
from dipolebench.pipeline.jobs.stored_text import save_json
from dipolebench.pipeline.jobs.tables import compare_methods, judge_study
from dipolebench.report.figures.catalogue import DESIGN, STUDY
from dipolebench.report.figures.style import new_figure, save_figure
from dipolebench.report.section import Section, paragraph

pytestmark = pytest.mark.slow
TABLES = ("t_tests", "model_selection", "means", "example_sai")
MARKUP = '<img src="x" onerror="document.title=1"> & {{ 1 + 1 }}'
QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")

    def run(job, outputs, settings=None, **inputs):
        paths = {role: [folder / name for name in names] for role, names in inputs.items()}
        job(Job(paths, {folder / name: "0" for name in outputs}, settings or {}))

    cube = made_up_cube(["mnm", "ebb", "rap_music"], told=["rap_music"])
    for score in ("sai", "recall"):
        cube[score].loc["ebb", "three_low", 10] = 0.95
    write_cube(cube, folder / "scores.nc", {"seed": 0, "head": MARKUP}, "0")
    pngs = [f"{name}.png" for name in STUDY | DESIGN]
    save_figure(new_figure(1, layout=None), [folder / name for name in pngs])
    extra = Claim(MARKUP, "1", "2", "partly", "elsewhere", "extra", 0.9895)
    run(lambda job: save_json(job, Section("Another target", [], [paragraph(MARKUP)], {})), ["other.0.npz"])
    run(lambda job: save_json(job, [extra]), ["extra.npz"])

    example, scores, claims = (
        {"configuration": "single", "snr_db": [0.0]},
        ["scores.nc"],
        ["claims.0.npz", "extra.npz"],
    )
    run(compare_methods, [f"{name}.csv" for name in TABLES], example, scores=scores)
    run(judge_study, claims[:1], scores=scores)
    run(
        describe_study,
        ["study.0.npz"],
        {"example": example, "changed": ["head"]},
        scores=scores,
        figures=pngs,
    )
    run(write_claims, ["claims.csv"], claims=claims)
    run(write_report, ["report.html"], sections=["study.0.npz", "other.0.npz"], claims=claims)
    return folder


@pytest.fixture(scope="module")
def opened(results, tmp_path_factory):
    """The page, alone in a folder and offline, with all that it asked for and complained of."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    alone = tmp_path_factory.mktemp("alone") / "report.html"
    shutil.copy(results / "report.html", alone)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page, events = browser.new_page(offline=True), []
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(alone.as_uri())
        yield page, events
        browser.close()


def test_the_page_needs_no_other_file_and_shows_every_figure(opened):
    page, events = opened
    assert [event for event in events if not event.startswith("data:")] == [page.url.partition("#")[0]]
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [2160] * len(
        STUDY | DESIGN
    )


def test_the_page_opens_with_the_method_to_use_and_goes_on_in_order(opened):
    page, _ = opened
    titles = ["Summary", "Claims", "The study", "Another target", "Settings and versions"]
    assert page.locator("h2").all_inner_texts() == titles
    cells = page.locator("table").first.locator("tr", has_text="Three, low").locator("td").all_inner_texts()
    assert [cell.splitlines()[0] for cell in cells] == ["none is good"] * 4 + ["ebb"]
    summary = page.locator("#summary").inner_text()
    assert summary.count("rap_music") == summary.count("rap_music†") > 0
    assert np.__version__ in page.locator("#settings").inner_text()


def test_the_page_and_the_table_hold_the_same_verdicts(opened, results):
    claims = pd.read_csv(results / "claims.csv")
    assert list(claims)[:4] == ["claim", "paper", "measured", "verdict"]
    assert opened[0].locator("#claims td .verdict").all_inner_texts() == claims["verdict"].tolist()
    judged = claims[claims["verdict"] != "not run"]
    assert claims["stability"].count() == len(judged)
    shown = [text.split(", ") for text in opened[0].locator("#claims .stability").all_inner_texts()]
    assert [(word == "firm", float(value)) for word, value in shown] == [
        (value >= 0.99, value) for value in judged["stability"]
    ]


def test_a_users_text_is_shown_as_it_was_typed(opened):
    page, _ = opened
    assert page.locator("body").inner_text().count(MARKUP) == 3
    assert page.title() == "dipolebench report"


def test_links_lead_somewhere_and_a_phone_needs_no_sideways_scrolling(opened):
    page, _ = opened
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    for link in page.locator("nav a").all():
        assert page.locator(link.get_attribute("href")).count() == 1


def test_the_tables_are_tidy_and_say_which_method_was_told(results):
    for name in TABLES:
        table = pd.read_csv(results / f"{name}.csv")
        suffix = "" if "method" in table else "_b"
        assert not table.duplicated().any()
        assert table[f"told_n_sources{suffix}"].equals(table[f"method{suffix}"] == "rap_music")
