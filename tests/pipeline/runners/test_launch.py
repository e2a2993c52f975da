import socket
from unittest.mock import Mock

import apache_beam as beam
import pytest
from apache_beam.runners.runner import PipelineState

from samehand.pipeline.runners import Execution, run_pipeline
from samehand.pipeline.runners.waiting import one_line_error
from samehand.pipeline.runners.worker_pool import worker_pool
from samehand.stylometry.core.errors import InputError, RunError


@pytest.fixture
def job(monkeypatch):
    """What a remote runner gives for a submitted job."""
    result = Mock(spec=["wait_until_finish", "cancel"])
    monkeypatch.setattr(beam.Pipeline, "run", lambda _: result)
    return result


def launch(*flags):
    return run_pipeline(lambda _: None, Execution(beam_args=["--runner=SparkRunner", *flags]))


@pytest.mark.parametrize("flag", ["--no_wait_until_finish", "--template_location=gs://b/job"])
def test_a_job_that_is_only_submitted_is_not_waited_for(flag, job):
    assert launch(flag) is False
    job.wait_until_finish.assert_not_called()


def test_only_a_job_that_is_done_counts(job):
    job.wait_until_finish.side_effect = [PipelineState.DONE, PipelineState.CANCELLED]
    assert launch() is True
    with pytest.raises(RunError, match="ended in state CANCELLED"):
        launch()


def test_an_interrupt_cancels_a_remote_job(job):
    job.wait_until_finish.side_effect = KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt):
        launch()
    job.cancel.assert_called_once()


def test_a_job_that_failed_gives_its_own_error(job):
    job.wait_until_finish.side_effect = OSError("the disk is full")
    job.state = PipelineState.FAILED
    with pytest.raises(RunError, match=r"^the disk is full$"):
        launch()


def test_a_local_job_is_whole_even_if_told_not_to_wait():
    execution = Execution(1, ["--no_wait_until_finish"])
    assert run_pipeline(lambda pipeline: pipeline | beam.Impulse(), execution)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Traceback:\n  File x\nsamehand.stylometry.core.errors.InputError: a: is damaged "
            "[while running 'Read']",
            InputError("a: is damaged"),
        ),
        (
            "failed in state FAILED: org.x.JobException: Recovery is suppressed\n\tat org.x.Y\n"
            "Caused by: org.x.FlinkException: The TaskExecutor is shutting down.\n\tat org.x.Z",
            RunError("FlinkException: The TaskExecutor is shutting down."),
        ),
    ],
)
def test_a_traceback_from_another_process_becomes_its_cause(text, expected):
    assert repr(one_line_error(RuntimeError(text))) == repr(expected)


def test_a_worker_pool_listens_on_loopback_and_shares_no_port():
    with worker_pool() as address:
        host, port = address.split(":")
        socket.create_connection((host, int(port))).close()
        with pytest.raises(RunError, match="is in use"), worker_pool(int(port)):
            pass
    assert host == "127.0.0.1"


@pytest.mark.parametrize("runner", ["SparkRunner", "PortableRunner", "PrismRunner"])
def test_workers_are_named_in_a_warning_where_they_do_nothing(runner, caplog):
    Execution(2, [f"--runner={runner}", "--job_endpoint=localhost:1"])
    assert f"--workers has no effect on {runner}" in caplog.text


@pytest.mark.parametrize(
    ("flags", "megabytes"), [([], 256), (["--max_cache_memory_usage_mb=0"], 0)]
)
def test_remote_workers_cache_side_inputs_unless_told_not_to(flags, megabytes, job):
    built = []
    run_pipeline(
        built.append,
        Execution(beam_args=["--runner=SparkRunner", "--no_wait_until_finish", *flags]),
    )
    assert built[0].options.get_all_options()["max_cache_memory_usage_mb"] == megabytes
