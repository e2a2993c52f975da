import pytest

from samehand.pipeline.cli import score
from samehand.pipeline.version import VERSION
from samehand.stylometry.core.errors import RunError


@pytest.mark.parametrize("command", [[], ["verify"], ["score"], ["problems"]], ids=str)
def test_help_imports_neither_numpy_nor_beam(in_new_process, command):
    done = in_new_process(*command, "--help")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and done.stdout.startswith("usage: samehand")
    assert "argparse" in imported
    assert not imported & {"numpy", "apache_beam"}


def test_a_local_job_imports_no_database_client_and_can_still_write_parquet(
    in_new_process, writers, tmp_path
):
    writers.pan_folder(tmp_path / "set", 2)
    flags = "--out", tmp_path / "out", "--set", "output.formats=parquet"
    done = in_new_process("verify", tmp_path / "set", *flags)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and (tmp_path / "out/verdicts.parquet").is_file()
    assert "apache_beam.io" in imported
    assert not imported & {"pymongo", "apache_beam.io.gcp.bigquery_tools"}


def test_version(in_new_process):
    assert in_new_process("--version").stdout == f"samehand {VERSION}\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "COMMAND"),
        (["verfy"], "verfy"),
        (["verify", "in"], "--out"),
        (["score", "a"], "--truth"),
        (["score", "a", "--truth", "t", "--jso"], "--jso"),
    ],
)
def test_wrong_usage(refusal, arguments, cause):
    assert cause in refusal(*arguments)


@pytest.mark.parametrize("error", [RunError("disk full"), OSError("disk full")])
def test_a_failed_run_is_one_line_and_status_1(samehand, monkeypatch, error):
    def fail(_):
        raise error

    monkeypatch.setattr(score, "run", fail)
    assert samehand("score", "a", "--truth", "t") == (
        1,
        "",
        ["samehand: the run failed: disk full"],
    )


def test_a_files_name_cannot_drive_the_terminal(refusal):
    assert r"a\x1b[2J\nb" in refusal("score", "a\x1b[2J\nb", "--truth", "t")


@pytest.mark.parametrize("flags", [["--runner", "DirectRunner"], ["--no_pipeline_type_check"]])
def test_beams_flags_may_come_before_the_input(samehand, writers, tmp_path, flags):
    writers.pan_folder(tmp_path / "set", 2)
    status, out, _ = samehand("verify", *flags, tmp_path / "set", "--out", tmp_path / "out")
    assert status == 0 and out.startswith("2 problems")
