"""A method from another package, installed with pip, works with no edit to samehand."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[1] / "examples" / "word_length"


def run(*command, **environment):
    done = subprocess.run(
        list(map(str, command)), env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_it_has_under_60_lines():
    files = [EXAMPLE / "pyproject.toml", *(EXAMPLE / "word_length").glob("*.*")]
    assert sum(len(file.read_text().splitlines()) for file in files) < 60


@pytest.mark.external
def test_it_runs_on_one_worker_and_two_and_in_fit(tmp_path, writers):
    source, site = shutil.copytree(EXAMPLE, tmp_path / "source"), tmp_path / "site"
    run(sys.executable, "-m", "venv", tmp_path / "env")
    run(tmp_path / "env/bin/pip", "install", "--target", site, source)
    writers.pan_folder(tmp_path / "problems", 16)

    def samehand(command, out, *options):
        start = sys.executable, "-m", "samehand.pipeline", command, tmp_path / "problems"
        run(*start, "--out", tmp_path / out, *options, PYTHONPATH=str(site))

    def verdicts(out):
        lines = (tmp_path / out / "verdicts.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    chosen = "--set", "methods=word_length"
    samehand("verify", "one", *chosen, "--workers", 1)
    samehand("verify", "two", *chosen, "--workers", 2)
    assert verdicts("one") == verdicts("two")
    assert [list(each["methods"]) for each in verdicts("one")] == [["word_length"]] * 16
    assert [each["warnings"] for each in verdicts("one")] == [[]] * 16

    samehand("fit", "model", *chosen, "--set", "method_settings.word_length.longest=4")
    samehand("verify", "fitted", "--model", tmp_path / "model")
    for before, after in zip(verdicts("one"), verdicts("fitted"), strict=True):
        assert after["methods"]["word_length"]["questioned.commonest"] <= 4
        assert after["log10_lr"] != before["log10_lr"]
