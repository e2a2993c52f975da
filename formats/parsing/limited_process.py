"""Runs a native parser in a process of its own, with limits on its time and memory.

A few kilobytes of input can keep such a parser busy for hours or fill the memory, inside one
call. Only the operating system can stop that.
"""

import contextlib
import io
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError, RunError

MEMORY_BYTES = 1024 * limits.MEGABYTE

# Processor time. A PDF of 500 pages takes about 4 seconds.
_BASE_SECONDS = 5
_SECONDS_PER_MEGABYTE = 5
_MAX_SECONDS = 60
_WALL_CLOCK_FACTOR = 20  # For systems that cannot limit processor time.
_UNCAUGHT_ERROR = 1  # Python's exit status after a traceback.


def run_parser(script: Path, data: bytes, name: str, *arguments: object) -> Iterator[Any]:
    """Gives ``data`` to a script as its input, and yields each line of JSON that it prints.

    Raises ``InputError``, naming ``name``, if the script goes over a limit or crashes, and
    ``RunError`` if it cannot be run at all.
    """
    megabytes = len(data) / limits.MEGABYTE
    seconds = min(round(_BASE_SECONDS + _SECONDS_PER_MEGABYTE * megabytes), _MAX_SECONDS)
    command = [sys.executable, "-P", str(script), *map(str, arguments)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        _set_limits(process.pid, seconds)  # Not too late, since the script waits for its input.
        try:
            output, errors = process.communicate(data, timeout=_WALL_CLOCK_FACTOR * seconds)
        except subprocess.TimeoutExpired:
            output = errors = b""
        finally:
            process.kill()
    cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
    if process.returncode == _UNCAUGHT_ERROR and cause and not cause.startswith("MemoryError"):
        raise RunError(f"{script.name} could not be run on {name}: {cause}")
    if process.returncode:
        raise InputError(
            f"{name}: is damaged, or takes more than the limit of {seconds} seconds and 1 GB "
            "to open; export it again, or split it"
        )
    return map(json.loads, io.BytesIO(output))


def _set_limits(pid: int, seconds: int) -> None:
    if sys.platform != "linux":
        return
    import resource

    wanted = {
        resource.RLIMIT_CPU: seconds,
        resource.RLIMIT_AS: MEMORY_BYTES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in wanted.items():
        ceiling = resource.getrlimit(kind)[1]
        limit = limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
        with contextlib.suppress(ProcessLookupError):  # It failed at once, and will say why.
            resource.prlimit(pid, kind, (limit, limit))
