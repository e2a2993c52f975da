"""Starts a Python worker process whenever a runner on this host asks for one.

Run it on each host of a cluster: ``python -m samehand.pipeline.runners.worker_pool``.
Beam's own pool listens on every interface, gives its workers no pipeline options, and lets one
task manager stop the worker of another that happens to use the same worker id.
"""

import argparse
import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc
from apache_beam.portability.api import beam_fn_api_pb2, beam_fn_api_pb2_grpc

from samehand.stylometry.core.errors import RunError

PORT = 50000
_BOOT = Path(__file__).with_name("worker_boot.py")
_SECONDS_TO_EXIT = 10


class _Pool(beam_fn_api_pb2_grpc.BeamFnExternalWorkerPoolServicer):
    def __init__(self) -> None:
        self._workers: set[subprocess.Popen[bytes]] = set()

    def StartWorker(self, request: Any, _context: Any) -> Any:
        # -P keeps this folder off the module path.
        command = [sys.executable, "-P", str(_BOOT), request.SerializeToString().hex()]
        # Each core has a worker, so threads in BLAS would only fight them.
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
        # Beam reads it on import, and Prism takes no log from a worker that has none.
        environment["WORKER_ID"] = request.worker_id
        environment.setdefault("GRPC_VERBOSITY", "NONE")  # It logs each connection that closes.
        try:
            worker = subprocess.Popen(
                command, env=environment, stdin=subprocess.PIPE, stdout=sys.__stderr__
            )
        except OSError as error:
            return beam_fn_api_pb2.StartWorkerResponse(error=f"cannot start a worker: {error}")
        self._workers.add(worker)
        threading.Thread(target=self._reap, args=(worker,), daemon=True).start()
        return beam_fn_api_pb2.StartWorkerResponse()

    def StopWorker(self, _request: Any, _context: Any) -> Any:
        # A worker ends by itself when the runner closes its connection.
        return beam_fn_api_pb2.StopWorkerResponse()

    def _reap(self, worker: "subprocess.Popen[bytes]") -> None:
        worker.wait()
        _dismiss(worker)
        self._workers.discard(worker)

    def close(self) -> None:
        workers = list(self._workers)
        for worker in workers:
            _dismiss(worker)
        for worker in workers:
            try:
                worker.wait(_SECONDS_TO_EXIT)
            except subprocess.TimeoutExpired:
                worker.kill()


def _dismiss(worker: "subprocess.Popen[bytes]") -> None:
    """Stops a worker by closing its input, which also happens if the pool is killed."""
    if worker.stdin:
        worker.stdin.close()


@contextlib.contextmanager
def worker_pool(port: int = 0) -> Iterator[str]:
    """Serves on loopback, and gives the address. Whoever can reach it can run code as this user."""
    pool = _Pool()
    server = grpc.server(ThreadPoolExecutor(), options=[("grpc.so_reuseport", 0)])
    beam_fn_api_pb2_grpc.add_BeamFnExternalWorkerPoolServicer_to_server(pool, server)
    try:
        port = server.add_insecure_port(f"127.0.0.1:{port}")
    except RuntimeError:
        raise RunError(f"port {port}: is in use, so no worker pool can listen there") from None
    server.start()
    try:
        yield f"127.0.0.1:{port}"
    finally:
        server.stop(0).wait()
        pool.close()


def main() -> None:
    """Prints the address of a pool, and serves until interrupted."""
    parser = argparse.ArgumentParser(description="Starts Beam's Python workers on this host.")
    parser.add_argument("--port", type=int, default=PORT, help=f"on loopback (default: {PORT})")
    port = parser.parse_args().port
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with contextlib.suppress(KeyboardInterrupt), worker_pool(port) as address:
            print(address, flush=True)
            threading.Event().wait()
    except RunError as error:
        sys.exit(f"samehand: {error}")


if __name__ == "__main__":
    main()
