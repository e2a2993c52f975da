"""Defaults for ``FlinkRunner``, which left alone would use one slot, one process and Docker."""

import contextlib
import http.client
import json
import math
import os
import shutil
import time
import urllib.request
import uuid
from functools import partial
from typing import Any, NamedTuple

from apache_beam.options.pipeline_options import (
    FlinkRunnerOptions,
    GoogleCloudOptions,
    JobServerOptions,
    PipelineOptions,
    PortableOptions,
    StandardOptions,
)

from samehand.pipeline.runners import local, portable
from samehand.pipeline.runners.options import was_given
from samehand.pipeline.runners.waiting import JAR_ADVICE, JAR_VARIABLE
from samehand.stylometry.core.errors import InputError, RunError
from samehand.transforms.beam_internals import raw_flags

# Flink's client reaches into these, which Java 17 closes.
JAVA_FLAGS = [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "nio", "util")]
_EMBEDDED = ("[auto]", "[local]")
_ENDED = ("FINISHED", "FAILED", "CANCELED")
_LOOKS_FOR_JOB, _SECONDS_BETWEEN_LOOKS = 10, 0.5


class _Cluster(NamedTuple):
    version: str
    task_managers: int
    slots: int
    free_slots: int


def check(options: PipelineOptions) -> None:
    """Refuses options with which no job server could be started or reached."""
    portable.check_environment(options)
    flink = options.view_as(FlinkRunnerOptions)
    if master := _master(options):
        portable.host_and_port(master, "--flink_master")
    given = partial(was_given, options)
    if given("state_backend") and not given("state_backend_storage_path"):
        raise InputError("--state_backend needs --state_backend_storage_path, such as file:///DIR")
    if options.view_as(PortableOptions).job_endpoint:
        return
    jar = _jar(options)
    if jar and "://" not in jar and not os.path.isfile(jar):
        raise InputError(f"{jar}: no such file; {JAR_ADVICE}")
    if flink.flink_submit_uber_jar and master:
        return
    if options.view_as(StandardOptions).no_wait_until_finish:
        raise InputError(
            "--no_wait_until_finish on Flink needs --job_endpoint or --flink_submit_uber_jar, "
            "since the job server that Beam starts ends with this command"
        )
    if not shutil.which(java := options.view_as(JobServerOptions).job_server_java_launcher):
        raise InputError(
            f"{java}: not found, and Beam's job server needs it; install Java 17, or name a "
            "running job server with --job_endpoint"
        )


def prepare(
    options: PipelineOptions, workers: int | None, scratch: str, cleanup: contextlib.ExitStack
) -> None:
    """Fills in the job server's flags, and the parallelism that suits the cluster."""
    flink, shared = options.view_as(FlinkRunnerOptions), options.view_as(PortableOptions)
    flink.flink_job_server_jar = _jar(options)
    server = options.view_as(JobServerOptions)
    server.job_server_jvm_properties = [*JAVA_FLAGS, *server.job_server_jvm_properties]
    if flink.parallelism > 0:
        workers = flink.parallelism
    per_task_manager = 0  # The runner then chooses from the host's cores.
    if master := _master(options):
        cluster = _ask(master)
        workers = workers or cluster.free_slots or cluster.slots
        per_task_manager = min(workers, math.ceil(cluster.slots / cluster.task_managers))
        if not was_given(options, "flink_version"):
            flink.flink_version = _supported(cluster.version, master)
    elif not shared.job_endpoint:  # Flink runs inside the job server, on this machine.
        workers = per_task_manager = local.worker_count(workers, None)
    flink.parallelism = workers or flink.parallelism
    if not was_given(options, "sdk_worker_parallelism"):
        shared.sdk_worker_parallelism = per_task_manager  # A Python process uses one core.
    given = partial(was_given, options)
    if given("checkpointing_interval") and not given("shutdown_sources_after_idle_ms"):
        # With checkpoints Beam keeps finished sources alive, so the job would never end.
        raw_flags(options).append("--shutdown_sources_after_idle_ms=0")
    # The name is all that `cancel` can know the job by, so no other job may have it.
    named = options.view_as(GoogleCloudOptions)
    named.job_name = f"{named.job_name or 'samehand'}-{uuid.uuid4().hex[:12]}"
    portable.prepare(options, workers, scratch, cleanup, master)


def cancel(result: Any, options: PipelineOptions) -> None:
    """Cancels the job at Flink itself. Beam's job server would only stop waiting for it."""
    if result:
        with contextlib.suppress(Exception):  # The same Ctrl-C may have ended the job server.
            result.cancel()
    name = options.view_as(GoogleCloudOptions).job_name
    # From the flags, since Beam overwrites the option when it submits an uber jar.
    if not (master := _master(PipelineOptions(raw_flags(options)))):
        if options.view_as(PortableOptions).job_endpoint:
            raise RunError(f"without --flink_master, the job {name} must be cancelled by hand")
        return  # Flink runs inside the job server, which ends with this command.
    for _ in range(_LOOKS_FOR_JOB):
        jobs = json.loads(_request(master, "jobs/overview"))["jobs"]
        if job := next((each for each in jobs if each["name"] == name), None):
            if job["state"] not in _ENDED:
                _request(master, f"jobs/{job['jid']}?mode=cancel", "PATCH")
            return
        time.sleep(_SECONDS_BETWEEN_LOOKS)  # It may be on its way from the job server.
    raise RunError(f"{master}: has no job {name} yet; cancel it there if it appears")


def _master(options: PipelineOptions) -> str | None:
    master = options.view_as(FlinkRunnerOptions).flink_master.strip()
    return None if master in _EMBEDDED else str(master)


def _jar(options: PipelineOptions) -> str | None:
    named = options.view_as(FlinkRunnerOptions).flink_job_server_jar
    return named or os.environ.get(JAR_VARIABLE) or None


def _request(master: str, path: str, method: str = "GET") -> bytes:
    url = f"{master.rstrip('/')}/{path}"
    request = urllib.request.Request(url if "://" in url else f"http://{url}", method=method)
    # Flink's own client goes through no proxy either.
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(request, timeout=portable.SECONDS_TO_ANSWER) as response:
        return bytes(response.read())


def _ask(master: str) -> _Cluster:
    try:
        found = json.loads(_request(master, "overview"))
        keys = ("flink-version", "taskmanagers", "slots-total", "slots-available")
        cluster = _Cluster(*(found[key] for key in keys))
    except (OSError, ValueError, KeyError, TypeError, http.client.HTTPException) as error:
        raise RunError(f"{master}: no Flink job manager answers there ({error})") from None
    if not cluster.slots:
        raise RunError(f"{master}: has no task manager to run the job; start one")
    return cluster


def _supported(version: str, master: str) -> str:
    release, known = ".".join(version.split(".")[:2]), FlinkRunnerOptions.PUBLISHED_FLINK_VERSIONS
    if release not in known:
        raise InputError(f"{master}: runs Flink {version}, but Beam supports {', '.join(known)}")
    return release
