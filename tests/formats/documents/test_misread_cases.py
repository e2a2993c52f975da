"""Documents that were once misread, kept beside the corpora with a checker of their own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.external
@pytest.mark.parametrize("name", ["misread", "unmended"])
def test_every_case_is_read_rightly(name):
    corpora = os.environ.get("SAMEHAND_CORPORA")
    if not corpora or not (folder := Path(corpora).parent / name).is_dir():
        pytest.skip(f"there is no folder named {name} beside SAMEHAND_CORPORA")
    checker = folder.parent / "misread" / "check.py"
    done = subprocess.run(
        [sys.executable, checker, folder], capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
