"""Defaults for ``DataflowRunner``, and checks that come before any call to Google Cloud."""

import contextlib
import os
import re
import sys
import uuid
from datetime import UTC, datetime
from http import HTTPStatus
from importlib.util import find_spec
from typing import Any

import apache_beam
from apache_beam.options.pipeline_options import (
    GoogleCloudOptions,
    PipelineOptions,
    SetupOptions,
    WorkerOptions,
)
from apache_beam.options.pipeline_options_validator import PipelineOptionsValidator
from apache_beam.utils import retry

from samehand.pipeline.runners import waiting
from samehand.pipeline.runners.package import stage_package
from samehand.stylometry.core.errors import InputError
from samehand.transforms.beam_internals import dataflow_client

_THROTTLED = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.REQUEST_TIMEOUT)
_RETRIES = 7
DOCKERFILE_VERSIONS = ("3.11", "2.78.0")
"""Python's and Beam's in an image from ``deploy/dataflow/Dockerfile`` with no build arguments."""
# As in worker:py3.11-beam2.78.0, or in Beam's own beam_python3.11_sdk:2.78.0.
_VERSIONS_IN_A_NAME = re.compile(r"py(?:thon)?(3\.\d+)(?:-beam|_sdk:)(\d+\.\d+\.\d+)")


def check(options: PipelineOptions) -> None:
    """Refuses options with which Dataflow could not take the job."""
    cloud = options.view_as(GoogleCloudOptions)
    # Beam would otherwise run gcloud for a region, and make a bucket for its files.
    needs = {
        "--project PROJECT": cloud.project,
        "--region REGION": _region(options),
        "--temp_location gs://BUCKET/FOLDER": _has_temp_location(options),
    }
    if missing := [flag for flag, given in needs.items() if not given]:
        raise InputError(f"DataflowRunner needs {' and '.join(missing)}")
    if image := options.view_as(WorkerOptions).sdk_container_image:
        _check_image(image)
    _require_extra("google.cloud.dataflow", "DataflowRunner")


def _check_image(image: str) -> None:
    """Refuses an image for another Python or Beam, before any worker has started."""
    python, beam = f"{sys.version_info.major}.{sys.version_info.minor}", apache_beam.__version__
    named = _VERSIONS_IN_A_NAME.search(image)
    theirs = named.groups() if named else DOCKERFILE_VERSIONS
    if theirs != (python, beam):
        source = "its name" if named else "the Dockerfile's defaults"
        raise InputError(
            f"--sdk_container_image {image}: has Python {theirs[0]} and Beam {theirs[1]} by "
            f"{source}, and would refuse a job from Python {python} and Beam {beam}; build it with "
            f"--build-arg PYTHON={python} --build-arg BEAM={beam}, and tag it py{python}-beam{beam}"
        )


def check_bigquery(options: PipelineOptions) -> None:
    """Refuses options with which verdicts could not be loaded into BigQuery."""
    if not _has_temp_location(options):
        raise InputError("output.bigquery needs --temp_location gs://BUCKET/FOLDER to load from")
    _require_extra("google.cloud.bigquery", "output.bigquery")


def prepare(
    options: PipelineOptions, workers: int | None, scratch: str, _cleanup: contextlib.ExitStack
) -> None:
    """Fills in the job's name, region and size, and the code that workers will install."""
    cloud, machines = options.view_as(GoogleCloudOptions), options.view_as(WorkerOptions)
    cloud.region = _region(options)
    stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:6]}"
    cloud.job_name = cloud.job_name or f"samehand-{stamp}"
    machines.max_num_workers = machines.max_num_workers or workers
    setup = options.view_as(SetupOptions)
    if not machines.sdk_container_image:
        stage_package(options, scratch)
    elif setup.sdk_location == "default":  # The image has Beam and this package already.
        setup.sdk_location = "container"


def retry_when_throttled(result: Any) -> None:
    """Makes Beam also retry a status request after a 429 or a time-out."""
    client = dataflow_client(result)
    patiently = retry.with_exponential_backoff(
        num_retries=_RETRIES,
        initial_delay_secs=waiting.SECONDS_BETWEEN_POLLS,
        retry_filter=lambda error: getattr(error, "code", None) in _THROTTLED,
    )
    for name in ("get_job", "list_messages", "modify_job_state"):
        setattr(client, name, patiently(getattr(client, name)))


def _region(options: PipelineOptions) -> str | None:
    return options.view_as(GoogleCloudOptions).region or os.environ.get("CLOUDSDK_COMPUTE_REGION")


def _has_temp_location(options: PipelineOptions) -> bool:
    """Whether Beam accepts the temp location. If not, it would create a bucket."""
    cloud, validator = options.view_as(GoogleCloudOptions), PipelineOptionsValidator(options, None)
    faults = validator.validate_gcs_path(cloud, "temp_location")
    if faults and (cloud.temp_location or "").startswith("gs://"):
        raise InputError(
            f"--temp_location {cloud.temp_location}: is not a valid gs://BUCKET/FOLDER"
        )
    return not faults


def _require_extra(module: str, user: str) -> None:
    with contextlib.suppress(ImportError):
        if find_spec(module):
            return
    raise InputError(f"{user} needs an extra; install samehand[gcp]")
