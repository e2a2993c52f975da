import contextlib
import json
import socket
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import metadata
from pathlib import Path

import pytest

from samehand.pipeline.jobs.verify import verify_corpus
from samehand.pipeline.runners import Execution, dataflow, flink, portable
from samehand.pipeline.runners.options import parse_options
from samehand.pipeline.runners.package import build_wheel
from samehand.pipeline.runners.waiting import JAR_VARIABLE
from samehand.stylometry.core.errors import InputError, RunError

DATAFLOW = "--runner=DataflowRunner --project=p --region=r --temp_location=gs://scratch/tmp"


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in (JAR_VARIABLE, "CLOUDSDK_COMPUTE_REGION"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def prepared(tmp_path):
    with contextlib.ExitStack() as cleanup:

        def prepare(runner, flags, workers=None):
            options = parse_options(flags.split())
            runner.prepare(options, workers, str(tmp_path), cleanup)
            return options.get_all_options()

        yield prepare


@pytest.fixture
def overview():
    return {"flink-version": "1.20.3", "taskmanagers": 3, "slots-total": 12, "slots-available": 10}


@pytest.fixture
def master(overview):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/overview" else 404)
            self.end_headers()
            self.wfile.write(json.dumps(overview).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def nobody():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_flink_gets_its_size_and_version_from_the_cluster(prepared, master, monkeypatch):
    monkeypatch.setenv(JAR_VARIABLE, "server.jar")
    found = prepared(flink, f"--flink_master={master}")
    assert (found["parallelism"], found["sdk_worker_parallelism"]) == (10, 4)
    assert (found["flink_version"], found["flink_job_server_jar"]) == ("1.20", "server.jar")
    assert found["environment_type"] == "EXTERNAL" and zipfile.is_zipfile(
        found["extra_packages"][0]
    )
    socket.create_connection(portable.host_and_port(found["environment_config"], "")).close()

    found = prepared(flink, f"--flink_master=http://{master}", workers=2)
    assert (found["parallelism"], found["sdk_worker_parallelism"]) == (2, 2)


def test_flags_win_over_the_defaults(prepared, master):
    given = {
        "parallelism": 7,
        "sdk_worker_parallelism": "1",
        "flink_version": "2.2",
        "environment_type": "DOCKER",
        "environment_config": "own/image:1",
        "environment_cache_millis": "0",
        "extra_packages": ["samehand-9.whl"],
    }
    flags = [f"--{k}={v[0] if isinstance(v, list) else v}" for k, v in given.items()]
    found = prepared(flink, " ".join([f"--flink_master={master}", *flags]), workers=2)
    assert {name: found[name] for name in given} == given


def test_a_cluster_elsewhere_uses_the_pool_on_each_of_its_hosts(prepared, master, monkeypatch):
    monkeypatch.setattr(flink, "_ask", lambda _: flink._Cluster("2.2.1", 2, 4, 4))
    far = prepared(flink, "--flink_master=cluster.invalid:8081")
    detached = prepared(portable, f"--job_endpoint={master} --no_wait_until_finish")
    assert far["environment_config"] == detached["environment_config"] == "localhost:50000"


def test_a_cluster_that_cannot_run_the_job_is_named(prepared, master, overview, nobody):
    with pytest.raises(RunError, match=f"{nobody}: no Flink job manager answers"):
        prepared(flink, f"--flink_master={nobody}")
    with pytest.raises(RunError, match=f"{nobody}: no job service answers"):
        prepared(portable, f"--job_endpoint={nobody}")
    overview["flink-version"] = "1.15.0"
    with pytest.raises(InputError, match=r"runs Flink 1\.15\.0, but Beam supports"):
        prepared(flink, f"--flink_master={master}")
    overview.update({"taskmanagers": 0, "slots-total": 0})
    with pytest.raises(RunError, match="has no task manager"):
        prepared(flink, f"--flink_master={master}")


def test_a_jar_that_cannot_be_downloaded_says_how_to_name_one(master, writers, tmp_path):
    writers.pan_folder(tmp_path / "set", 2, words=40)
    flags = ["--runner=FlinkRunner", f"--flink_master={master}", f"--jar_cache_dir={tmp_path}"]
    flags += [f"--flink_job_server_jar=http://{master}/a.jar", "--flink_submit_uber_jar"]
    with pytest.raises(RunError, match=rf"a\.jar: could not be downloaded; .*{JAR_VARIABLE}$"):
        verify_corpus(
            tmp_path / "set", tmp_path / "out", config="paper", execution=Execution(1, flags)
        )
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("flags", "fault"),
    [
        ("--runner=PortableRunner", "needs --job_endpoint"),
        ("--runner=portable --job_endpoint=nowhere", "expected HOST:PORT"),
        ("--runner=FlinkRunner --flink_job_server_jar=absent.jar", "absent.jar: no such file"),
        ("--runner=FlinkRunner --job_server_java_launcher=no-java", "no-java: not found"),
        ("--runner=FlinkRunner --no_wait_until_finish", "needs --job_endpoint or"),
        ("--runner=flink --environment_type=LOOPBACK --no_wait_until_finish", "must wait"),
        ("--runner=DataflowRunner --project=p", "needs --region REGION and --temp_location"),
        (f"{DATAFLOW} --temp_location=/tmp", "needs --temp_location gs://"),
        (f"{DATAFLOW} --temp_location=gs://b/tmp", "gs://b/tmp: is not a valid"),
        (DATAFLOW, r"install samehand\[gcp\]"),
        ("--dry_run", "DirectRunner would run the job"),
        ("--runner=DaskRunner", "not supported"),
        ("--paralelism=2", "neither samehand nor Beam"),
    ],
)
def test_flags_that_cannot_work_are_refused_at_once(flags, fault, monkeypatch):
    monkeypatch.setitem(sys.modules, "google.cloud.dataflow", None)
    with pytest.raises(InputError, match=fault):
        Execution(beam_args=flags.split())


def test_a_dry_run_can_be_turned_off():
    assert not Execution(beam_args=["--dry_run=False"]).is_dry_run


def test_dataflow_refuses_a_path_on_this_machine(writers, tmp_path, monkeypatch):
    monkeypatch.setattr(dataflow, "find_spec", lambda _: True)
    writers.pan_folder(tmp_path, 2, words=40)
    with pytest.raises(InputError, match=f"{tmp_path}: Dataflow's workers cannot reach"):
        verify_corpus(tmp_path, "gs://b/out", execution=Execution(beam_args=DATAFLOW.split()))


def test_dataflow_is_sent_the_package_unless_the_image_has_it(prepared, monkeypatch):
    monkeypatch.setenv("CLOUDSDK_COMPUTE_REGION", "europe-west4")
    found = prepared(dataflow, "--extra_package=own.whl --setup_file=tests/setup.py", workers=5)
    assert [Path(each).name[:4] for each in found["extra_packages"]] == ["same", "own."]
    assert (found["region"], found["max_num_workers"]) == ("europe-west4", 5)
    assert Path(found["setup_file"]).is_absolute()
    found = prepared(dataflow, "--sdk_container_image=own/image:1")
    assert not found["extra_packages"] and found["sdk_location"] == "container"


def test_the_wheel_has_the_code_its_data_and_the_launchers_versions(tmp_path):
    with zipfile.ZipFile(build_wheel(str(tmp_path))) as wheel:
        names = set(wheel.namelist())
        (info,) = (name for name in names if name.endswith("/METADATA"))
        needs = wheel.read(info).decode()
    some = ["configs/languages/en/language.yaml", "formats/reports/templates/base.html"]
    assert {f"samehand/{name}" for name in (*some, "pipeline/runners/worker_boot.py")} <= names
    assert not any(name.endswith(".pyc") for name in names)
    assert f"numpy=={metadata.version('numpy')}\n" in needs and "pytest" not in needs
    assert f"langcodes[data]=={metadata.version('langcodes')}\n" in needs


def test_an_image_with_another_python_or_beam_is_refused_before_the_job_is_sent(monkeypatch):
    def check(image):
        Execution(beam_args=[*DATAFLOW.split(), f"--sdk_container_image={image}"])

    monkeypatch.setattr(dataflow, "find_spec", lambda _: True)
    monkeypatch.setattr("apache_beam.__version__", "2.76.0")
    python = "{}.{}".format(*sys.version_info)
    check(f"own/worker:py{python}-beam2.76.0")
    check(f"apache/beam_python{python}_sdk:2.76.0")
    for image in ("own/worker", f"own/worker:py{python}-beam2.78.0", "own/worker:py3.9-beam2.76.0"):
        with pytest.raises(InputError, match=f"--build-arg PYTHON={python} --build-arg BEAM=2.76"):
            check(image)


def test_the_versions_taken_for_an_image_are_the_dockerfile_s():
    dockerfile = (Path(__file__).parents[3] / "deploy/dataflow/Dockerfile").read_text()
    assert "ARG PYTHON={}\nARG BEAM={}\n".format(*dataflow.DOCKERFILE_VERSIONS) in dockerfile
