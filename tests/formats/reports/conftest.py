import runpy
import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright")
    if not (shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    script = Path(__file__).parents[3] / "benchmarks" / "screenshot.py"
    with runpy.run_path(str(script))["chromium"]() as started:
        yield started
