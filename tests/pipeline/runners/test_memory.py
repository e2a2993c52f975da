import pytest

from samehand.pipeline import Execution, verify_corpus
from samehand.pipeline.jobs import running
from samehand.pipeline.runners import launch

GIGABYTE = 1 << 30


@pytest.fixture
def allow(tmp_path, monkeypatch):
    """Puts this process below a control group with a limit."""

    def limit(size, line="0::/slice/job", file="slice/memory.max"):
        (tmp_path / "groups/slice/job").mkdir(parents=True)
        (tmp_path / "groups/slice/job/memory.max").write_text("max\n")
        (tmp_path / "groups" / file).parent.mkdir(exist_ok=True)
        (tmp_path / "groups" / file).write_text(f"{size}\n")
        (tmp_path / "own").write_text(f"{line}\n")
        monkeypatch.setattr(launch, "_CGROUPS", tmp_path / "groups")
        monkeypatch.setattr(launch, "_OWN_CGROUPS", tmp_path / "own")

    return limit


@pytest.mark.parametrize("version", [(), ("4:memory:/docker/1", "memory/memory.limit_in_bytes")])
def test_a_containers_limit_counts(version, allow):
    allow(1000, *version)
    assert launch.memory_limit() == 1000


@pytest.mark.parametrize(
    ("runner", "text_bytes", "is_told"),
    [
        ("DirectRunner", GIGABYTE, True),
        ("PrismRunner", GIGABYTE, True),
        ("DirectRunner", 1_000_000, False),
        ("SparkRunner", GIGABYTE, False),
    ],
)
def test_only_a_large_job_in_this_machines_memory_is_told(
    runner, text_bytes, is_told, allow, caplog
):
    allow(GIGABYTE)
    Execution(beam_args=[f"--runner={runner}"]).check_memory(text_bytes)
    assert ("this machine allows 1.0 GB" in caplog.text) == is_told


def test_it_is_told_before_it_starts_with_the_runners_that_would_do(
    allow, writers, tmp_path, monkeypatch, caplog
):
    allow(1000)
    writers.pan_folder(tmp_path / "set", 2, words=60)
    told = []
    monkeypatch.setattr(running, "run_pipeline", lambda *_: told.extend(caplog.messages))
    verify_corpus(tmp_path / "set", tmp_path / "out")
    (line,) = told
    assert "FlinkRunner" in line and "DataflowRunner" in line
