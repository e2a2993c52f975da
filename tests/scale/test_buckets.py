"""Buckets on emulators, and Dataflow as far as it goes without a cloud: translation."""

import contextlib
import itertools
import json
import os
import runpy
import socket
import subprocess
import threading
import zipfile
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from samehand.formats.storage.files import read_bytes, write_bytes
from samehand.pipeline.cli.main import main
from samehand.pipeline.jobs.verify import verify_corpus
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import InputError
from samehand.transforms.io.storage import BeamStorage

pytestmark = pytest.mark.external
DATAFLOW = ["--project=some-project", "--region=us-central1", "--temp_location=gs://scratch/tmp"]
DRY_RUN = ["--runner=DataflowRunner", *DATAFLOW, "--dry_run"]
_GCS = """
import sys, threading
from gcp_storage_emulator.server import create_server
create_server("127.0.0.1", int(sys.argv[1]), in_memory=True).start()
threading.Event().wait()
"""


@pytest.fixture
def emulate(serving, free_ports, wait_for, monkeypatch, request):
    """Starts an emulator with the buckets ``texts`` and ``results``."""
    (port,) = free_ports(1)
    address = f"http://127.0.0.1:{port}"

    def listen(*command):
        running = serving(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        server = running.__enter__()
        request.addfinalizer(lambda: running.__exit__(None, None, None))

        def answers():
            assert server.poll() is None
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        wait_for(answers)

    def s3():
        boto3, _ = pytest.importorskip("boto3"), pytest.importorskip("moto.server")
        keys = {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test", "DEFAULT_REGION": "us-east-1"}
        for name, value in {**keys, "ENDPOINT_URL": address}.items():
            monkeypatch.setenv(f"AWS_{name}", value)
        listen("-m", "moto.server", "-H", "127.0.0.1", "-p", port)
        return lambda name: boto3.client("s3").create_bucket(Bucket=name)

    def gs():
        storage = pytest.importorskip("google.cloud.storage")
        pytest.importorskip("gcp_storage_emulator")
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", address)
        listen("-c", _GCS, port)
        return storage.Client.create_anonymous_client().create_bucket

    def start(scheme):
        create = {"s3": s3, "gs": gs}[scheme]()
        for name in ("texts", "results"):
            create(name)

    return start


def upload(folder, place):
    storage = BeamStorage()
    for path in folder.rglob("*.*"):
        write_bytes(storage, f"{place}/{path.relative_to(folder).as_posix()}", path.read_bytes())
    return place


def download(place, folder):
    storage = BeamStorage()
    folder.mkdir()
    for file in storage.list_files(place):
        (folder / file.path.removeprefix(f"{place}/")).write_bytes(read_bytes(storage, file.path))
    return folder


@pytest.mark.parametrize("scheme", ["s3", "gs"])
def test_fit_and_verify_go_from_bucket_to_bucket(
    scheme, emulate, writers, samehand, results_in, tmp_path
):
    emulate(scheme)
    writers.pan_folder(tmp_path / "set", 32, known=1)
    (tmp_path / "set" / "EN001" / "unknown.txt").write_text("Too short.")
    problems = upload(tmp_path / "set", f"{scheme}://texts/a set [1]")
    model, out = f"{scheme}://results/model", f"{scheme}://results/run"

    samehand("fit", problems, "--out", model, status=3)
    job = "verify", problems, "--model", model, "--out", out, "--workers", 2
    samehand(*job, "--set", "output.shards=3", "--set", "output.formats=jsonl,parquet", status=3)
    sharded = download(out, tmp_path / "sharded")
    samehand(*job, status=3)
    plain = download(out, tmp_path / "plain")

    copy = download(model, tmp_path / "model")
    samehand("verify", tmp_path / "set", "--model", copy, "--out", tmp_path / "local", status=3)
    assert results_in(sharded) == results_in(plain) == results_in(tmp_path / "local")
    assert len(results_in(plain)["verdicts"]) == 31 and len(list(sharded.glob("verdicts-*"))) == 6
    assert sorted(os.listdir(plain)) == sorted(os.listdir(tmp_path / "local"))


@pytest.mark.parametrize("scheme", ["s3", "gs"])
def test_a_missing_bucket_stops_the_job_before_it_starts(
    scheme, emulate, writers, samehand, tmp_path
):
    emulate(scheme)
    writers.pan_folder(tmp_path / "set", 2)
    for source, out in [
        (f"{scheme}://absent/set", tmp_path / "out"),
        (tmp_path / "set", f"{scheme}://absent/out"),
    ]:
        (line,) = samehand("verify", source, "--out", out, status=2).stderr.splitlines()
        assert f"{scheme}://absent/" in line


@pytest.fixture
def translated(monkeypatch):
    """The jobs that Dataflow would have been sent, with the files staged for them."""
    pytest.importorskip("google.cloud.dataflow")
    from apache_beam.portability.api import beam_runner_api_pb2 as api
    from apache_beam.runners.dataflow.internal import apiclient

    jobs = []

    class Job(apiclient.Job):
        def __init__(self, options, graph):
            super().__init__(options, graph)
            files = [
                each for env in graph.components.environments.values() for each in env.dependencies
            ]
            paths = [Path(api.ArtifactFilePayload.FromString(f.type_payload).path) for f in files]
            self.packed = [
                n for p in paths if p.suffix == ".whl" for n in zipfile.ZipFile(p).namelist()
            ]
            self.steps = [step.unique_name for step in graph.components.transforms.values()]
            jobs.append(self)

    monkeypatch.setattr(apiclient, "Job", Job)
    monkeypatch.setattr(apiclient, "DataflowApplicationClient", None)  # Nothing may be submitted.
    return jobs


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_dataflow_translates_the_job(preset, translated, emulate, writers, tmp_path):
    emulate("gs")
    writers.pan_folder(tmp_path, 2)
    output = {"shards": 8, "formats": "jsonl,parquet", "bigquery": "some-project:cases.verdicts"}
    summary = verify_corpus(
        upload(tmp_path, "gs://texts/set"),
        "gs://results/run",
        config=preset,
        overrides={"output": output},
        execution=Execution(20, DRY_RUN),
    )
    (job,) = translated
    assert summary is None and not list(BeamStorage().list_files("gs://results"))
    assert "samehand/configs/paper.yaml" in job.packed
    for step in ("Score", "GroupByShard", "NameLoadJob", "Publish"):
        assert any(step in name for name in job.steps)
    options = job.options.get_all_options()
    assert options["max_num_workers"] == 20 and options["job_name"].startswith("samehand-")


def test_a_dry_run_of_a_local_set_needs_no_bucket(translated, writers, samehand, tmp_path):
    writers.pan_folder(tmp_path / "set", 2)
    stderr = samehand("verify", tmp_path / "set", "--out", tmp_path / "out", *DRY_RUN).stderr
    assert "cannot reach this machine" in stderr and not (tmp_path / "out").exists()


def test_the_flex_template_takes_each_of_its_parameters(
    translated, emulate, writers, root, monkeypatch, tmp_path
):
    emulate("gs")
    writers.pan_folder(tmp_path / "set", 24, known=1)
    assert (
        main(["fit", str(tmp_path / "set"), "--out", str(tmp_path / "model"), "--workers=1"]) == 0
    )
    given = {
        "input": upload(tmp_path / "set", "gs://texts/set"),
        "out": "gs://results/run",
        "config": "default",
        "settings": "output.shards=4 'output.formats=[jsonl, csv]'",
        "model": upload(tmp_path / "model", "gs://texts/model"),
        "reference": "batch",
        "truth": "gs://texts/set/truth.txt",
        "language": "en",
    }
    declared = json.loads((root / "deploy/dataflow/metadata.json").read_text())["parameters"]
    assert [each["name"] for each in declared] == list(given)

    monkeypatch.setenv("SAMEHAND_WORKER_IMAGE", "example.invalid/worker:1")
    launch = runpy.run_path(str(root / "deploy/dataflow/launch.py"))
    flags = [f"--{name}={value}" for name, value in given.items()]
    flags += [*DATAFLOW, "--job_name=nightly", "--template_location=gs://scratch/job", "--dry_run"]
    assert main(launch["arguments"](flags)) == 0

    (job,) = translated
    options = job.options.get_all_options()
    assert options["sdk_container_image"] == "example.invalid/worker:1" and not job.packed
    assert options["job_name"] == "nightly" and any("GroupByShard" in name for name in job.steps)


@pytest.mark.parametrize("scheme", ["s3", "gs"])
def test_one_read_in_twenty_failing_once_changes_no_byte(
    scheme, emulate, writers, tmp_path, monkeypatch
):
    emulate(scheme)
    writers.pan_folder(tmp_path / "set", 16, known=1)
    writers.corpus_folder(tmp_path / "corpus", 8, words=400)
    problems = upload(tmp_path / "set", f"{scheme}://texts/set")
    options = {"reference": upload(tmp_path / "corpus", f"{scheme}://texts/corpus")}
    verify_corpus(problems, tmp_path / "clean", execution=Execution(1), **options)

    variable = {"s3": "AWS_ENDPOINT_URL", "gs": "STORAGE_EMULATOR_HOST"}[scheme]
    with failing_proxy(os.environ[variable]) as (address, failed):
        monkeypatch.setenv(variable, address)
        verify_corpus(problems, tmp_path / "flaky", execution=Execution(1), **options)
    assert failed.count(403) > 1 and failed.count(503) > 1
    for name in ("verdicts.jsonl", "answers.txt", "summary.json", "rejected.jsonl"):
        assert (tmp_path / "flaky" / name).read_bytes() == (tmp_path / "clean" / name).read_bytes()


@contextlib.contextmanager
def failing_proxy(target):
    """Passes reads on to ``target``, but answers each twentieth with 403 or 503, in turn."""
    numbers, failed = itertools.count(1), []

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            if next(numbers) % 20 == 0:
                failed.append(503 if len(failed) % 2 else 403)
                return self.send_error(failed[-1])
            with contextlib.closing(HTTPConnection(target.removeprefix("http://"))) as line:
                line.request(self.command, self.path, headers=dict(self.headers))
                answer = line.getresponse()
                # The GCS emulator names its own address for downloads.
                body = answer.read().replace(target.encode(), address.encode())
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                if name.lower() != "content-length" or self.command == "HEAD":
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield address, failed
        finally:
            server.shutdown()


@pytest.mark.parametrize("scheme", ["s3", "gs"])
def test_a_files_own_defect_is_not_taken_for_the_buckets(scheme, emulate):
    emulate(scheme)
    write_bytes(BeamStorage(), f"{scheme}://texts/cut.zip", b"PK")
    with pytest.raises(InputError, match="is not a whole zip file"):
        verify_corpus(f"{scheme}://texts/cut.zip", f"{scheme}://results/run")
