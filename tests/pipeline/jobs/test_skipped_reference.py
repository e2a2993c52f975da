import json
from pathlib import Path

import pytest

from samehand.pipeline.cli.main import main


@pytest.mark.parametrize(
    "command",
    [
        "verify --known set/EN001/known01.txt --questioned set/EN001/unknown.txt",
        "verify set --workers 1",
        "reevaluate set --state state --workers 1",
    ],
)
def test_a_skipped_reference_text_is_named_once_and_in_the_record(
    command, writers, tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    writers.pan_folder(tmp_path / "set", 2, known=1)
    writers.corpus_folder(tmp_path / "corpus", 2, words=200)
    Path("corpus/writer0/cut.docx").write_bytes(b"PK\x03\x04 cut short")
    Path("corpus/writer1/brief.txt").write_text("Too short.")
    assert main([*command.split(), "--reference", "corpus", "--out", "out"]) == 0
    skipped = json.loads(Path("out/run.json").read_text())["reference_skipped"]
    assert sorted(Path(each["path"]).name for each in skipped) == ["brief.txt", "cut.docx"]
    for name in ("brief.txt", "cut.docx"):
        assert len([line for line in caplog.messages if name in line]) == 1
