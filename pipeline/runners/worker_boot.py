"""One worker of `worker_pool`: fetches the job's options and code, then runs Beam's harness.

It is run as a script and imports nothing of samehand, so that the copy that the launcher sent is
used in place of the one on this host.
"""

import io
import logging
import os
import shutil
import sys
import tempfile
import threading
import traceback
import zipfile
from typing import Any, NoReturn

_LONGEST_REASON = 300


def _prepare(request: Any, folder: str) -> None:
    import grpc
    from apache_beam.portability.api import beam_artifact_api_pb2 as artifacts
    from apache_beam.portability.api import (
        beam_artifact_api_pb2_grpc,
        beam_provision_api_pb2,
        beam_provision_api_pb2_grpc,
        beam_runner_api_pb2,
    )
    from google.protobuf import json_format, text_format

    caller = [("worker_id", request.worker_id)]
    unlimited = [("grpc.max_receive_message_length", -1)]
    with grpc.insecure_channel(request.provision_endpoint.url, unlimited) as channel:
        provision = beam_provision_api_pb2_grpc.ProvisionServiceStub(channel)
        asked = beam_provision_api_pb2.GetProvisionInfoRequest()
        info = provision.GetProvisionInfo(asked, metadata=caller).info

    with grpc.insecure_channel(request.artifact_endpoint.url, unlimited) as channel:
        store = beam_artifact_api_pb2_grpc.ArtifactRetrievalServiceStub(channel)
        for artifact in info.dependencies:
            if artifact.role_urn != "beam:artifact:role:staging_to:v1":
                continue
            role = beam_runner_api_pb2.ArtifactStagingToRolePayload.FromString(
                artifact.role_payload
            )
            if role.staged_name.endswith(".whl") and "samehand-" in role.staged_name:
                asked = artifacts.GetArtifactRequest(artifact=artifact)
                data = b"".join(part.data for part in store.GetArtifact(asked, metadata=caller))
                zipfile.ZipFile(io.BytesIO(data)).extractall(folder)
                sys.path.insert(0, folder)

    os.environ.update(
        PIPELINE_OPTIONS=json_format.MessageToJson(info.pipeline_options),
        RUNNER_CAPABILITIES=" ".join(info.runner_capabilities),
        CONTROL_API_SERVICE_DESCRIPTOR=text_format.MessageToString(request.control_endpoint),
        LOGGING_API_SERVICE_DESCRIPTOR=text_format.MessageToString(request.logging_endpoint),
    )


def _tell_unless_hung_up(failure: threading.ExceptHookArgs) -> None:
    """Reports a thread's error, unless the runner has just closed the connection."""
    import grpc

    if not isinstance(failure.exc_value, grpc.RpcError):
        threading.__excepthook__(failure)


def main() -> NoReturn:
    """Runs one worker until its runner or its pool has gone."""
    folder = tempfile.mkdtemp(prefix="samehand-worker-")

    def leave(status: int) -> NoReturn:
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(status)  # The harness's threads would keep a worker alive after its runner.

    def leave_with_the_pool() -> None:
        os.read(0, 1)
        leave(0)

    threading.Thread(target=leave_with_the_pool, daemon=True).start()
    # Logs go to the runner. A handler also keeps Beam quiet about extras that are not installed.
    logging.getLogger().addHandler(logging.NullHandler())
    threading.excepthook = _tell_unless_hung_up
    try:
        from apache_beam.portability.api import beam_fn_api_pb2
        from apache_beam.runners.worker import sdk_worker_main

        _prepare(beam_fn_api_pb2.StartWorkerRequest.FromString(bytes.fromhex(sys.argv[1])), folder)
        del sys.argv[1:]  # Beam would read it as options.
        sdk_worker_main.main([])
    except KeyboardInterrupt:
        leave(1)
    except Exception as error:
        reason = " ".join(traceback.format_exception_only(error)[0].split())
        # Escaped, since a file's name in it could drive the terminal.
        print(
            f"samehand: a worker stopped: {reason[:_LONGEST_REASON]!a}", file=sys.stderr, flush=True
        )
        leave(1)
    leave(0)


if __name__ == "__main__":
    main()
