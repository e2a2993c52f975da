"""Flags that release e4bcf3e accepted and ignored."""

import pytest

from samehand.pipeline.cli.main import main

CASE = "verify --known set/EN001/known01.txt --questioned set/EN001/unknown.txt --json"


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        (f"{CASE} --config paper --reference set", "--reference"),
        (f"{CASE} --pan13", "--pan13"),
        (f"{CASE} --runner SparkRunner", "--runner"),
        ("fit set --out out --config paper --workers 1 --count 10", "--count"),
    ],
)
def test_an_idle_flag_warns_and_the_run_goes_on(
    command, flag, writers, tmp_path, monkeypatch, capsys, caplog
):
    monkeypatch.chdir(tmp_path)
    writers.pan_folder(tmp_path / "set", 24, known=1)
    assert main(command.split()) == 0
    lines = (capsys.readouterr().err + caplog.text).splitlines()
    assert any(f"warning: {flag} " in line and "no effect" in line for line in lines)
