"""Dataflow and BigQuery on a bad day. Beam's own code talks to stand-ins for both."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import apache_beam as beam
import pytest

from samehand.pipeline import verify_problems
from samehand.pipeline.runners import Execution, run_pipeline
from samehand.stylometry.core.errors import RunError
from samehand.transforms.io.write import AppendToBigQuery

pytestmark = pytest.mark.external
CLOUD = ["--project=some-project", "--region=us-central1", "--temp_location=gs://scratch/tmp"]


@pytest.fixture
def on_dataflow(monkeypatch):
    """Runs a job whose polls get these answers in turn: an HTTP status, or the job's state."""
    messages = pytest.importorskip("google.cloud.dataflow")
    from apache_beam.runners.dataflow import dataflow_runner
    from apache_beam.runners.dataflow.internal.apiclient import DataflowApplicationClient

    answers = []

    class Service(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = 200, {}
            if "/messages" in self.path:
                said = {"messageText": "OSError: no room", "messageImportance": "JOB_MESSAGE_ERROR"}
                body = {"jobMessages": [{**said, "time": "2026-01-01T00:00:00Z"}]}
            elif isinstance(answer := answers.pop(0) if answers[1:] else answers[0], int):
                status, body = answer, {"error": {"code": answer, "message": "Quota exceeded"}}
            else:
                body = {"id": "1", "currentState": f"JOB_STATE_{answer}"}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def submit(pipeline):
        runner = pipeline.runner
        runner.dataflow_client = DataflowApplicationClient(pipeline.options)
        return dataflow_runner.DataflowPipelineResult(
            messages.Job(id="1"), runner, pipeline.options
        )

    def run(*given):
        answers.extend(given)
        flags = ["--runner=DataflowRunner", *CLOUD, "--no_auth", "--sdk_container_image=own"]
        flags.append(f"--dataflow_endpoint=http://localhost:{server.server_port}")
        return run_pipeline(lambda _: None, Execution(beam_args=flags))

    monkeypatch.setattr(beam.Pipeline, "run", submit)
    monkeypatch.setattr("time.sleep", lambda _: None)
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield run
        server.shutdown()


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_throttled_poll_does_not_end_the_launcher(on_dataflow):
    assert on_dataflow("RUNNING", 429, "RUNNING", 429, 429, "DONE")


def test_a_job_that_fails_after_a_throttled_poll_gives_its_own_cause(on_dataflow):
    with pytest.raises(RunError, match="no room"):
        on_dataflow("RUNNING", 429, "RUNNING", "FAILED")


def test_a_restarted_job_loads_its_rows_once(writers, tmp_path, monkeypatch):
    pytest.importorskip("google.cloud.bigquery")
    from apache_beam.io.gcp import bigquery_file_loads, bigquery_tools

    jobs = {}

    class BigQuery:
        """Like the service, it runs no second job under one id."""

        def __init__(self, **_):
            pass

        def perform_load_job(self, job_id, source_uris, **_):
            lines = [line for uri in source_uris for line in Path(uri).read_text().splitlines()]
            jobs.setdefault(job_id, list(map(json.loads, lines)))
            return job_id

        def wait_for_bq_job(self, *_, **__):
            pass

    monkeypatch.setattr(bigquery_tools, "BigQueryWrapper", BigQuery)
    monkeypatch.setattr(bigquery_file_loads, "create_bigquery_io_metadata", metadata)
    folder = str(tmp_path)
    monkeypatch.setattr(bigquery_file_loads, "file_prefix_generator", lambda *_: lambda _: folder)
    cases = [(known, asked) for _, known, asked, _ in writers.problems(3)]
    verdicts = list(verify_problems(cases, config="paper").results)

    for run_id in ("first", "first", "second"):
        sink = AppendToBigQuery("some-project:cases.verdicts", run_id)
        run_pipeline(lambda p, sink=sink: p | beam.Create(verdicts) | sink, Execution(1, CLOUD))
    loaded = sorted((row["run_id"], row["id"]) for rows in jobs.values() for row in rows)
    assert loaded == [(run_id, each.id) for run_id in ("first", "second") for each in verdicts]


def metadata(_step):
    """Beam's own would ask Google's metadata server which job it is in."""
    from apache_beam.io.gcp.bigquery_io_metadata import BigQueryIOMetadata

    return BigQueryIOMetadata()
