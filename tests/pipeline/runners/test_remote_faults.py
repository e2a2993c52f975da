"""What the launcher does when the line to a remote job fails, or the user interrupts it."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock, PropertyMock

import apache_beam as beam
import grpc
import pytest
from apache_beam.portability.api import beam_job_api_pb2 as api
from apache_beam.portability.api import beam_job_api_pb2_grpc as services
from apache_beam.runners.runner import PipelineState

from samehand.formats.storage.files import LocalStorage
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.jobs.running import run_job
from samehand.pipeline.runners import Execution, portable, run_pipeline
from samehand.stylometry.core.errors import InputError, RunError


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.setattr(portable, "stage_package", lambda *_: None)


@pytest.fixture
def job(monkeypatch):
    result = Mock(spec=["wait_until_finish", "cancel", "state"])
    monkeypatch.setattr(beam.Pipeline, "run", lambda _: result)
    return result


@pytest.fixture
def folder(tmp_path):
    folder = RunFolder(LocalStorage(), str(tmp_path))
    folder.stage("half", b"")
    return folder


def launch_into(folder):
    execution = Execution(beam_args=["--runner=SparkRunner"])
    return run_job(lambda pipeline: pipeline | beam.Create([]), folder, {}, execution)


def test_a_job_is_waited_for_after_questions_about_it_have_failed(job):
    job.wait_until_finish.side_effect = OSError("429")
    answers = [OSError("429"), PipelineState.RUNNING] * 20 + [PipelineState.DONE]
    type(job).state = PropertyMock(side_effect=answers)
    assert run_pipeline(lambda _: None, Execution(beam_args=["--runner=SparkRunner"]))


def test_a_job_that_is_out_of_reach_keeps_its_staged_files(job, folder):
    job.wait_until_finish.side_effect = OSError("no route")
    type(job).state = PropertyMock(side_effect=OSError("no route"))
    with pytest.raises(RunError, match=r"no route.*may still be running"):
        launch_into(folder)
    assert Path(folder.staged_path("half")).exists()


@pytest.mark.parametrize("refusal", [None, OSError("503")])
def test_an_interrupt_removes_staged_files_only_if_the_job_is_cancelled(refusal, job, folder):
    job.wait_until_finish.side_effect, job.cancel.side_effect = KeyboardInterrupt, refusal
    with pytest.raises(KeyboardInterrupt):
        launch_into(folder)
    assert Path(folder.staged_path("half")).exists() == bool(refusal)


@pytest.fixture
def flink():
    """A job manager, and a job server that never passes a cancellation on, as Beam's does not."""
    seen = SimpleNamespace(options={}, patched=[], jobs=[])

    class JobManager(BaseHTTPRequestHandler):
        def do_GET(self):
            size = {"taskmanagers": 1, "slots-total": 1, "slots-available": 1}
            pages = {"/overview": {"flink-version": "2.2.1", **size}}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(pages.get(self.path, {"jobs": seen.jobs})).encode())

        def do_PATCH(self):
            seen.patched.append(self.path)
            self.send_response(202)
            self.end_headers()

    class JobServer(services.JobServiceServicer):
        def DescribePipelineOptions(self, *_):
            kinds = api.PipelineOptionType
            declared = {
                "state_backend": kinds.STRING,
                "state_backend_storage_path": kinds.STRING,
                "checkpointing_interval": kinds.INTEGER,
                "shutdown_sources_after_idle_ms": kinds.INTEGER,
                "object_reuse": kinds.BOOLEAN,
                "faster_copy": kinds.BOOLEAN,
            }
            options = [api.PipelineOptionDescriptor(name=n, type=t) for n, t in declared.items()]
            return api.DescribePipelineOptionsResponse(options=options)

        def Prepare(self, request, _):
            seen.options = {k.split(":")[2]: v for k, v in request.pipeline_options.items()}
            return api.PrepareJobResponse(preparation_id="1")

        def Run(self, *_):
            seen.jobs.append({"jid": "ours", "name": seen.options["job_name"], "state": "RUNNING"})
            return api.RunJobResponse(job_id="1")

        def GetStateStream(self, *_):
            yield api.JobStateEvent(state=api.JobState.DONE)

        def GetMessageStream(self, *_):
            yield from ()

        def Cancel(self, *_):
            return api.CancelJobResponse(state=api.JobState.CANCELLED)

    service = grpc.server(ThreadPoolExecutor())
    services.add_JobServiceServicer_to_server(JobServer(), service)
    port = service.add_insecure_port("127.0.0.1:0")
    service.start()
    with HTTPServer(("127.0.0.1", 0), JobManager) as manager:
        threading.Thread(target=manager.serve_forever, args=(0.01,)).start()
        reach = [f"--flink_master=127.0.0.1:{manager.server_port}"]
        reach += ["--runner=FlinkRunner", f"--job_endpoint=127.0.0.1:{port}"]
        seen.run = lambda *flags: run_pipeline(
            lambda pipeline: pipeline | beam.Impulse(), Execution(beam_args=[*reach, *flags])
        )
        yield seen
        manager.shutdown()
    service.stop(0).wait()


def test_an_interrupt_cancels_this_job_at_flink_and_no_other(flink, monkeypatch):
    flink.jobs.append({"jid": "theirs", "name": "nightly", "state": "RUNNING"})
    wait = "apache_beam.runners.portability.portable_runner.PipelineResult.wait_until_finish"
    monkeypatch.setattr(wait, Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        flink.run("--job_name=nightly")
    assert flink.patched == ["/jobs/ours?mode=cancel"]


def test_a_runners_own_flags_reach_its_job_server(flink, caplog):
    state = "--state_backend", "rocksdb", "--state_backend_storage_path=file:///state"
    others = "--checkpointing_interval=9", "--object_reuse", "--faster_copy"
    assert flink.run(*state, *others, "--use_data_stream_for_batch")
    sent = {
        "state_backend": "rocksdb",
        "checkpointing_interval": "9",
        "shutdown_sources_after_idle_ms": "0",
        "object_reuse": True,
        "faster_copy": True,
    }
    assert {name: flink.options[name] for name in sent} == sent
    assert [record.message for record in caplog.records if record.name == "samehand"] == [
        "warning: --use_data_stream_for_batch has no effect: the job service does not know it"
    ]


@pytest.mark.parametrize(
    ("flags", "fault"),
    [
        ("--object_reuse", "neither samehand nor Beam"),
        ("--runner=FlinkRunner --refrence=x", "neither samehand nor Beam"),
        ("--runner=FlinkRunner --state_backend=rocksdb", "needs --state_backend_storage_path"),
    ],
)
def test_flags_that_no_runner_would_take_are_still_refused(flags, fault):
    with pytest.raises(InputError, match=fault):
        Execution(beam_args=flags.split())
