"""The pages of cluster, segment and table in headless Chromium."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

from samehand.pipeline.jobs.cluster import cluster
from samehand.pipeline.jobs.segment import segment
from samehand.pipeline.jobs.table import table

pytestmark = pytest.mark.external

HOSTILE = "<img src=x onerror=window.hit=1>"


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright")
    if not (shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    script = Path(__file__).parents[3] / "benchmarks" / "screenshot.py"
    with runpy.run_path(str(script))["chromium"]() as started:
        yield started


@pytest.fixture(scope="module")
def folder(writers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    rows = [
        {"id": f"{n}.{work}{HOSTILE}", "author": f"{n}{HOSTILE}", "text": writers.text(n, work)}
        for n in range(3)
        for work in range(3)
    ]
    (folder / "texts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cluster(folder / "texts.jsonl", folder / "cluster")
    table(
        folder / "texts.jsonl",
        folder / "table",
        zeta=[rows[0]["author"], "*"],
        zeta_slice=100,
        consensus=(20, 60, 20),
    )
    text = f"Chapter 1\n\n{writers.text(1, 5)} {HOSTILE}\n\nChapter 2\n\n{writers.text(2, 5)}"
    (folder / f"{HOSTILE}.txt").write_text(text)
    segment(
        folder / f"{HOSTILE}.txt", folder / "segment", candidates=folder / "texts.jsonl", window=150
    )
    return folder


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("cluster", {"#groups tbody tr": 3, "figure img": 3}),
        ("segment", {".stretch": 2, ".sections tbody tr": 2, "figure img": 1}),
        ("table", {"#frequencies tbody tr": 9, "#zeta table": 2, "figure img": 4}),
    ],
)
def test_a_page_is_whole_quiet_offline_inert_and_fits(browser, folder, name, counts):
    page, complaints, requests = browser.new_page(), [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda found: complaints.append(found))
    page.on("request", lambda request: requests.append(request.url))
    address = (folder / name / "report.html").as_uri()
    page.goto(address, wait_until="networkidle")
    assert (complaints, requests) == ([], [address])
    shown = page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")
    assert (page.evaluate("window.hit"), shown) == (None, [True] * counts["figure img"])
    assert page.inner_text("main").count(HOSTILE) >= 2
    assert {selector: page.locator(selector).count() for selector in counts} == counts
    for media, width in (("screen", 1200), ("screen", 380), ("print", 690)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_saved_plot_opens_by_itself(browser, folder):
    page = browser.new_page()
    page.goto((folder / "cluster" / "tree.svg").as_uri())
    assert page.locator("parsererror").count() == 0
    assert page.locator("svg").text_content().count(HOSTILE) >= 9
