"""Runs the commands of docs/collections.md."""

import json
import re
import shlex
import subprocess
from pathlib import Path

from samehand.pipeline.cli.main import main

ROOT = Path(__file__).parents[1]


def test_the_walk_through_a_collection(tmp_path, monkeypatch, capsys):
    (script,) = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/collections.md").read_text(), re.S)
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    monkeypatch.chdir(tmp_path)
    for line in script.splitlines():
        if line.startswith("samehand "):
            assert main(shlex.split(line)[1:]) == 0
        else:
            subprocess.run(line, shell=True, check=True)

    shown = capsys.readouterr().out
    assert "27 texts in" in shown
    assert "27 row(s) by 50 column(s)" in shown
    *_, last = Path("joins/segments.jsonl").read_text().splitlines()
    assert json.loads(last)["end_word"] == len(Path("joined.txt").read_text().split())
    for name in re.findall(
        r'[`"]((?:groups|joins|frequencies)/[\w.]+)', (ROOT / "docs/collections.md").read_text()
    ):
        assert Path(name).is_file()
