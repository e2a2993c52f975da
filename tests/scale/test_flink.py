"""deploy/flink. Jobs on Flink need Beam's job-server jar; the cluster itself needs only Java."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import urllib.request
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from apache_beam.options.pipeline_options import FlinkRunnerOptions, PortableOptions

from samehand.pipeline.runners import flink
from samehand.pipeline.runners.options import parse_options
from samehand.pipeline.runners.waiting import JAR_VARIABLE

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="Java is not installed")
needs_jar = pytest.mark.skipif(
    not os.environ.get(JAR_VARIABLE), reason=f"{JAR_VARIABLE} names no Flink job-server jar"
)


@pytest.fixture
def script(root, python, free_ports, tmp_path):
    names = ("rest", "rpc", "job", "artifact", "pool")
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    folder = tmp_path / "cluster"
    common = ["--dir", folder, *(f"--{name}-port={port}" for name, port in ports.items())]

    def run(*arguments, **options):
        return python(root / "deploy/flink/cluster.py", *arguments, *common, **options)

    def ask(path):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{ports['rest']}/{path}") as response:
            return json.load(response)

    def pids():
        return {file.stem: int(file.read_text()) for file in folder.glob("run/*.pid")}

    yield SimpleNamespace(run=run, ask=ask, pids=pids, folder=folder, ports=ports)
    run("down")


@pytest.fixture
def up(script, tmp_path_factory):
    """Fetches Flink once for all tests, unless SAMEHAND_FLINK_HOME names a distribution."""
    kept = Path(os.environ.get("SAMEHAND_FLINK_HOME") or tmp_path_factory.getbasetemp() / "flink")

    def start(*arguments, **options):
        return script.run("up", *arguments, *["--flink-home", kept] * kept.is_dir(), **options)

    yield start
    script.run("down")
    for fetched in script.folder.glob("flink-*"):
        shutil.move(fetched, kept)


@pytest.fixture
def tools(tmp_path):
    """An environment in which java, mvn and pip only fail."""
    for name in ("java", "mvn", "pip"):
        (tmp_path / name).write_text("#!/bin/sh\necho refused\nexit 1\n")
        (tmp_path / name).chmod(0o755)
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "PATH": path, JAR_VARIABLE: ""}


def test_a_jar_that_cannot_be_had_is_one_line_and_starts_nothing(script, tools):
    last = script.run("up", env=tools, status=1).stderr.splitlines()[-1]
    assert "job-server" in last and "could not be fetched" in last and "--jar" in last
    assert (script.folder / "log" / "mvn.log").read_text() == "refused\n"
    assert "is not a jar" in script.run("up", "--jar", __file__, env=tools, status=1).stderr
    assert not script.pids()


def test_down_spares_a_process_that_only_has_an_old_pid(script, serving):
    (script.folder / "run").mkdir(parents=True)
    with serving("-c", "input()", stdin=subprocess.PIPE, start_new_session=True) as other:
        (script.folder / "run" / "jobmanager.pid").write_text(str(other.pid))
        assert script.run("status", status=1).stdout == "jobmanager stopped\n"
        script.run("down")
        assert other.poll() is None and not script.pids()


@pytest.mark.external
@needs_java
@pytest.mark.skipif(not shutil.which("ss"), reason="ss is not installed")
def test_the_cluster_comes_up_on_loopback_and_goes_down(script, up, tmp_path):
    flags = up("--no-job-server", "--slots", 2).stdout.split()
    pids = script.pids()
    assert sorted(pids) == ["jobmanager", "taskmanager-1", "taskmanager-2", "worker-pool"]
    script.run("status")
    assert "up already" in up("--no-job-server", status=1).stderr

    def listening():
        lines = subprocess.check_output(["ss", "-Hltnp"], text=True).splitlines()
        ours = [line for line in lines if any(f"pid={pid}," in line for pid in pids.values())]
        return {line.split()[3].rpartition(":")[0] for line in ours}

    assert set() < listening() <= {"127.0.0.1", "[::ffff:127.0.0.1]"}

    options = parse_options(flags)
    with contextlib.ExitStack() as cleanup:
        flink.prepare(options, None, str(tmp_path), cleanup)
    assert options.view_as(FlinkRunnerOptions).parallelism == 4
    assert options.view_as(PortableOptions).sdk_worker_parallelism == 2

    script.run("down")
    assert not listening() and not script.pids()


@pytest.mark.external
@needs_java
def test_a_job_server_that_dies_takes_the_rest_down(script, up, tmp_path):
    zipfile.ZipFile(tmp_path / "empty.jar", "w").close()
    stderr = up("--jar", tmp_path / "empty.jar", status=1).stderr
    assert "job-server: stopped while starting" in stderr
    left = subprocess.check_output(["ps", "-A", "-ww", "-o", "args="], text=True)
    assert f"{script.folder}/" not in left


@pytest.mark.external
@needs_java
@needs_jar
@pytest.mark.parametrize(("preset", "own_server"), [("paper", True), ("default", False)])
def test_flink_gives_the_local_answers(
    preset, own_server, script, up, essays, samehand, results_in, tmp_path
):
    # Only the runner and the master, if the command is to start the job server and the workers.
    flags = up("--no-job-server").stdout.split()[:2] if own_server else up().stdout.split()
    job = "verify", essays, "--config", preset
    samehand(*job, "--out", tmp_path / "local")
    samehand(*job, "--out", tmp_path / "flink", *flags)
    assert results_in(tmp_path / "flink") == results_in(tmp_path / "local")

    (done,) = script.ask("jobs")["jobs"]
    steps = script.ask(f"jobs/{done['id']}")["vertices"]
    tasks = [
        task
        for step in steps
        if "Score" in step["name"]
        for task in script.ask(f"jobs/{done['id']}/vertices/{step['id']}")["subtasks"]
    ]
    assert len({task["taskmanager-id"] for task in tasks if task["metrics"]["read-records"]}) == 2


@pytest.mark.external
@needs_java
@needs_jar
def test_a_killed_task_manager_leaves_a_whole_result_or_none(
    script, up, essays, samehand, serving, wait_for, results_in, tmp_path
):
    flags, out = up().stdout.split(), tmp_path / "flink"
    job = "verify", essays, "--set", "output.shards=4"
    samehand(*job, "--out", tmp_path / "local")

    def is_under_way():
        assert launcher.poll() is None, "the job ended before the kill"
        jobs = script.ask("jobs/overview")["jobs"]
        return any(each["state"] == "RUNNING" and each["tasks"]["running"] > 1 for each in jobs)

    command = "-m", "samehand.pipeline", *job, "--out", out, *flags
    with serving(*command, stderr=subprocess.PIPE) as launcher:
        wait_for(is_under_way)
        os.kill(script.pids()["taskmanager-2"], signal.SIGKILL)
        stderr = launcher.communicate(timeout=900)[1]

    if launcher.returncode == 0:
        assert results_in(out) == results_in(tmp_path / "local")
    else:
        assert launcher.returncode == 1 and "the run failed" in stderr.splitlines()[-1]
        assert not [path for path in out.rglob("*") if path.is_file()]
