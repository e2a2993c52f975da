"""Remakes docs/images/report.png, the top of the demo's case report, and app.png beside it.

Needs the playwright package, and chromium on the PATH.
"""

import argparse
import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "report.png"
_WIDTH = 980
_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextlib.contextmanager
def chromium() -> Iterator[Any]:
    """A headless browser that makes no connection of its own."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        with contextlib.closing(browser):
            yield browser


def picture_app(picture: Path) -> None:
    """The sample class's shortlist."""
    from app_pages import serving

    with tempfile.TemporaryDirectory() as home, serving(Path(home)), chromium() as browser:
        page = browser.new_page(viewport={"width": _WIDTH, "height": 720})
        page.goto(Path(home, "link.txt").read_text("utf-8"))
        page.get_by_role("button", name="Try a sample class").click()
        page.locator("#shortlist").wait_for(timeout=300_000)
        page.screenshot(path=picture)


def main() -> None:
    from samehand.pipeline.jobs.demo import run_demo

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=PICTURE)
    picture = parser.parse_args().out
    with tempfile.TemporaryDirectory() as folder:
        _, case = run_demo(folder)
        with chromium() as browser:
            page = browser.new_page(viewport={"width": _WIDTH, "height": 600})
            page.goto(Path(case.report).as_uri())
            last = page.locator("#contributions").bounding_box()
            top = {"x": 0, "y": 0, "width": _WIDTH, "height": last["y"] + last["height"] + 12}
            page.screenshot(path=picture, clip=top, full_page=True)
    picture_app(picture.with_name("app.png"))
    print(f"{picture}: {picture.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
