"""Defaults for runners that are reached through a job service: Flink, Spark and the like."""

import contextlib
import ipaddress
import logging
import socket
from urllib.parse import urlsplit

import grpc
from apache_beam.options.pipeline_options import PipelineOptions, PortableOptions, StandardOptions
from apache_beam.portability.api import beam_job_api_pb2, beam_job_api_pb2_grpc

from samehand.pipeline.runners.options import runners_own_flags, was_given
from samehand.pipeline.runners.package import stage_package
from samehand.pipeline.runners.worker_pool import PORT, worker_pool
from samehand.stylometry.core.errors import InputError, RunError

SECONDS_TO_ANSWER = 20
# Without this, Flink starts new workers for each stage, and each imports everything again.
_KEEP_WORKERS_MILLIS = 30_000
_LOG = logging.getLogger("samehand")


def check(options: PipelineOptions) -> None:
    """Refuses options that name no job service."""
    if not options.view_as(PortableOptions).job_endpoint:
        raise InputError("PortableRunner needs --job_endpoint HOST:PORT, a running job service")
    check_environment(options)


def check_environment(options: PipelineOptions) -> None:
    """Refuses a malformed endpoint, and workers that would end before the job does."""
    portable = options.view_as(PortableOptions)
    if portable.job_endpoint not in (None, "embed"):
        host_and_port(portable.job_endpoint, "--job_endpoint")
    if portable.environment_type == "LOOPBACK" and _is_detached(options):
        raise InputError("LOOPBACK workers end with this command, so it must wait for the job")


def prepare(
    options: PipelineOptions,
    _workers: int | None,
    scratch: str,
    cleanup: contextlib.ExitStack,
    cluster: str | None = None,
) -> None:
    """Settles where Python workers come from, and sends them this package.

    ``cluster`` is the address of what runs the job, if that is not the job service.
    """
    portable = options.view_as(PortableOptions)
    endpoint = None if portable.job_endpoint == "embed" else portable.job_endpoint
    if endpoint:
        _check_reachable(endpoint)
        _check_own_flags(options, endpoint)
    has_config = portable.environment_config or portable.environment_options
    if not has_config and portable.environment_type in (None, "EXTERNAL"):
        # Beam's default is Docker, with an image that lacks this package's dependencies.
        is_here = all(_is_loopback(address) for address in (endpoint, cluster) if address)
        outlives_us = _is_detached(options) or portable.output_executable_path
        if is_here and not portable.environment_type and not outlives_us:
            portable.environment_config = cleanup.enter_context(worker_pool())
        else:
            portable.environment_config = f"localhost:{PORT}"
        portable.environment_type = "EXTERNAL"
    if not was_given(options, "environment_cache_millis"):
        portable.environment_cache_millis = _KEEP_WORKERS_MILLIS
    if portable.environment_type != "LOOPBACK":
        stage_package(options, scratch)


def host_and_port(address: str, flag: str) -> tuple[str, int]:
    """Splits an address. Errors call it ``flag``."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"//{address}")
        port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
        if parts.hostname and port:
            return parts.hostname, port
    raise InputError(f"{flag} {address}: expected HOST:PORT")


def _is_detached(options: PipelineOptions) -> bool:
    return bool(options.view_as(StandardOptions).no_wait_until_finish)


def _is_loopback(address: str) -> bool:
    host = host_and_port(address, "address")[0]
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _check_own_flags(options: PipelineOptions, endpoint: str) -> None:
    """Names the flags that neither Beam nor the job service declares, which Beam would drop."""
    if not (names := runners_own_flags(options)):
        return
    # If the service cannot say, submitting the job will tell why.
    with contextlib.suppress(grpc.RpcError), grpc.insecure_channel(endpoint) as channel:
        described = beam_job_api_pb2_grpc.JobServiceStub(channel).DescribePipelineOptions(
            beam_job_api_pb2.DescribePipelineOptionsRequest(), timeout=SECONDS_TO_ANSWER
        )
        for name in sorted(names - {option.name for option in described.options}):
            _LOG.warning("warning: --%s has no effect: the job service does not know it", name)


def _check_reachable(endpoint: str) -> None:
    """Fails at once if the endpoint is unreachable. Beam would wait five minutes."""
    try:
        socket.create_connection(
            host_and_port(endpoint, "--job_endpoint"), SECONDS_TO_ANSWER
        ).close()
    except OSError as error:
        raise RunError(f"{endpoint}: no job service answers there ({error})") from None
