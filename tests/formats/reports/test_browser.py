"""The reports in headless Chromium."""

import json
from pathlib import Path

import pytest

from samehand.pipeline.case.explaining import explain
from samehand.pipeline.jobs.verify import verify_corpus

pytestmark = pytest.mark.external

HOSTILE = '</td></title></script><img src=x onerror="window.hit=1"><script>window.hit=1</script>'


@pytest.fixture(scope="module")
def pages(writers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    problems = list(writers.problems(24, known=1, words=1300))
    pairs = [
        {
            "id": f"{id}{HOSTILE * (id == 'EN001')}",
            "pair": [f"{HOSTILE} {t}" for t in (*known, text)],
        }
        for id, known, text, _ in problems
    ]
    truth = [{"id": p["id"], "same": each[3]} for p, each in zip(pairs, problems, strict=True)]
    pairs.append({"id": f"short {HOSTILE}", "pair": ["a", "b"]})
    for name, lines in (("pairs", pairs), ("truth", truth)):
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    found = {}
    for preset in ("default", "paper"):
        keep = {"cleaning.markup": False, "cleaning.formulas": False, "cleaning.non_words": False}
        keep["own_prose"] = False  # Else the hostile text, which every text has, is left out.
        verify_corpus(folder / "pairs.jsonl", folder / preset, config=preset, overrides=keep)
        found[f"{preset} batch"] = folder / preset / "report.html"
        found[f"{preset} case"] = Path(explain(folder / preset, pairs[0]["id"]).report)
    return found


@pytest.mark.parametrize("name", ["default batch", "default case", "paper batch", "paper case"])
def test_a_page_is_quiet_offline_inert_and_fits(browser, pages, name):
    page, complaints, requests = browser.new_page(), [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda found: complaints.append(found))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(pages[name].as_uri(), wait_until="networkidle")
    assert (complaints, requests) == ([], [pages[name].as_uri()])
    assert page.evaluate("[window.hit, document.images.length, document.scripts.length]") == [
        *(None, 0, 1)
    ]
    assert page.inner_text("main").count(HOSTILE) >= 2
    for media, width in (("screen", 1200), ("screen", 380), ("print", 690)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_heading_sorts_its_column_both_ways(browser, pages):
    page = browser.new_page()
    page.goto(pages["default batch"].as_uri())

    def column(number):
        return page.locator(f"#verdicts tbody td:nth-child({number})").all_inner_texts()

    ids, ratios = column(1), sorted(map(float, column(4)))
    assert ratios[0] < 0 < ratios[-1]
    for expected in (ratios, ratios[::-1]):
        page.get_by_role("button", name="LR").click()
        assert list(map(float, column(4))) == expected
    page.locator("#verdicts").get_by_role("button", name="Problem").press("Enter")
    assert column(1) == ids


def test_a_problem_of_a_batch_opens_its_summary(browser, pages):
    page = browser.new_page()
    page.goto(pages["default batch"].as_uri())
    assert page.locator(".card:visible").count() == 0
    page.get_by_role("link", name="EN002").click()
    assert "samehand explain -- . EN002" in page.locator(".card:visible").inner_text()
