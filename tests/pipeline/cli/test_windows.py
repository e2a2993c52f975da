"""What Excel, ``cmd.exe`` and Windows' code pages need."""

import codecs
import html
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(autouse=True)
def texts(writers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for writer, name in enumerate(("Zoë & Co", "Łucja")):
        Path("texts", name).mkdir(parents=True)
        for work in ("één", "two"):
            Path("texts", name, f"{work}.txt").write_text(writers.text(writer, work), "utf-8")


CASE = "--known", "texts/Zoë & Co", "--questioned", "texts/Łucja/één.txt"


@pytest.mark.parametrize("command", [("verify", *CASE), ("table", "texts"), ("cluster", "texts")])
def test_a_sheet_has_a_byte_order_mark_if_it_has_accents(command, samehand):
    assert samehand(*command, "--out", "out")[0] == 0
    sheets = [path.read_bytes() for path in Path("out").glob("*.csv")]
    # The loadings of `table` name features, and no text.
    named = [sheet for sheet in sheets if not sheet.startswith(b"feature,PC1")]
    assert named and all(sheet.startswith(codecs.BOM_UTF8) for sheet in named)
    assert all("één" in sheet.decode("utf-8-sig") for sheet in named)


def test_redirected_output_is_utf8_whatever_the_code_page():
    Path("Ł.txt").write_text("Łucja już wyszła, ale wróci. " * 20, "utf-8")
    done, failed = (
        subprocess.run(
            [sys.executable, "-m", "samehand.pipeline", "read", name],
            capture_output=True,
            env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        )
        for name in ("Ł.txt", "Żaden.txt")
    )
    assert "Łucja już wyszła" in done.stdout.decode() and "Żaden" in failed.stderr.decode()


def test_a_statement_s_command_is_quoted_for_cmd(samehand, monkeypatch):
    monkeypatch.setattr("samehand.formats.reports.page.sys", SimpleNamespace(platform="win32"))
    Path("case.yaml").write_text(
        "case_number: R1\nexaminer: E\npropositions: {same: One hand., different: Two.}\n"
    )
    assert samehand("verify", *CASE, "--case", "case.yaml", "--out", "out")[0] == 0
    page = html.unescape(Path("out/report.html").read_text("utf-8"))
    assert '--known "texts/Zoë & Co/two.txt"' in page and "--questioned texts/Łucja/één.txt" in page
