"""Documents that were once misread, kept beside the corpora with a checker of their own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.external
def test_every_case_is_read_rightly():
    corpora = os.environ.get("SAMEHAND_CORPORA")
    if not corpora or not (folder := Path(corpora).parent / "misread").is_dir():
        pytest.skip("there is no folder named misread beside SAMEHAND_CORPORA")
    done = subprocess.run(
        [sys.executable, folder / "check.py", folder], capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
