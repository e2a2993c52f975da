"""The pages of cluster, segment and table in headless Chromium."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

from samehand.formats.reports.segment import excerpted, segment_report
from samehand.pipeline.jobs.cluster import cluster
from samehand.pipeline.jobs.table import table
from samehand.stylometry.segmenting.segmentation import Segmented, Stretch, Window
from samehand.stylometry.segmenting.units import layout_of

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
    table(folder / "texts.jsonl", folder / "table", zeta=[rows[0]["author"], "*"], zeta_slice=100)
    layout = layout_of(f"{writers.text(1)} {HOSTILE} {writers.text(2)}", "en")
    stretches = [
        Stretch(0, 400, 0, None, 1.2, "same"),
        Stretch(400, layout.words, 1, -1.1, -0.9, "different"),
    ]
    rolling = [Window(word, word - 100, word + 100, 2 - word / 200) for word in (200, 400, 600)]
    found = Segmented(HOSTILE, "", "en", stretches, rolling, [f"short text: {HOSTILE}"])
    (folder / "segment").mkdir()
    page = segment_report([(found, excerpted(layout, stretches))], [HOSTILE], [])
    (folder / "segment" / "report.html").write_bytes(page)
    return folder


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("cluster", {"#groups tbody tr": 3, "#tree circle": 9, "#map circle": 9, "#key span": 3}),
        ("segment", {".stretch": 2, "svg rect": 2}),
        ("table", {"#frequencies tbody tr": 9, "#zeta table": 2}),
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
    assert page.evaluate("[window.hit, document.images.length]") == [None, 0]
    assert page.inner_text("main").count(HOSTILE) >= 2
    assert {selector: page.locator(selector).count() for selector in counts} == counts
    for media, width in (("screen", 1200), ("screen", 380), ("print", 690)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_saved_plot_opens_by_itself(browser, folder):
    page = browser.new_page()
    page.goto((folder / "cluster" / "tree.svg").as_uri())
    assert (page.locator("parsererror").count(), page.locator("circle").count()) == (0, 9)
