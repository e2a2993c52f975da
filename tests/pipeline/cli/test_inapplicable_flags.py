import pytest

from samehand.pipeline.cli.main import main

CASE = "verify --known set/EN001/known01.txt --questioned set/EN001/unknown.txt --json"


@pytest.fixture(autouse=True)
def problems(writers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    writers.pan_folder(tmp_path / "set", known=1)


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        (f"{CASE} --pan13", "--pan13"),
        (f"{CASE} --runner SparkRunner", "--runner"),
        ("fit set --out out --config paper --count 10", "--count"),
    ],
)
def test_a_flag_that_cannot_apply_is_refused(command, flag, capsys):
    assert main(command.split()) == 2
    assert f"samehand: {flag} " in capsys.readouterr().err


def test_one_reference_can_serve_a_sweep_over_configs(caplog):
    assert main(f"{CASE} --config paper --reference set".split()) == 0
    assert "--reference will have no effect" in caplog.text
