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

SECONDS, SECONDS_A_MEGABYTE, MOST_SECONDS = 5, 5, 60
"""Of processor time. A PDF of 500 pages takes about 4 seconds."""
MEMORY_BYTES = 1024 * limits.MEGABYTE

_WAITING = 20  # Times the processor's seconds, for systems that cannot limit those.
_UNCAUGHT_ERROR = 1


def run_parser(script: Path, data: bytes, name: str, *arguments: object) -> Iterator[Any]:
    """Gives ``data`` to a script as its input, and yields each line of JSON that it prints.

    Raises ``InputError``, naming ``name``, if the script goes over a limit or crashes, and
    ``RunError`` if it cannot be run at all.
    """
    seconds = min(round(SECONDS + SECONDS_A_MEGABYTE * len(data) / limits.MEGABYTE), MOST_SECONDS)
    command = [sys.executable, "-P", str(script), *map(str, arguments)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        _limit(process.pid, seconds)  # In time, since the script waits for its input.
        try:
            output, errors = process.communicate(data, timeout=_WAITING * seconds)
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


def _limit(pid: int, seconds: int) -> None:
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
