"""Warns before a job starts if it may not fit in this machine's memory."""

import contextlib
import logging
import os
from collections.abc import Iterator
from pathlib import Path

_GIGABYTE = 1 << 30
# A rule of thumb: 50,000 short problems took 2.5 times their texts (see docs/speed.md).
_BYTES_AT_REST = 300 << 20
_BYTES_PER_BYTE_OF_TEXT = 3
_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_LOG = logging.getLogger("samehand")


def warn_if_too_large(text_bytes: int, runner: str) -> None:
    """Estimates the memory of a runner that holds all shuffled data, and warns if short."""
    needed = _BYTES_AT_REST + _BYTES_PER_BYTE_OF_TEXT * text_bytes
    limit = memory_limit()
    if limit and needed > limit:
        _LOG.warning(
            "warning: this job needs about %.1f GB of memory on %s, and this machine allows "
            "%.1f GB; split the input, or use --runner FlinkRunner or --runner DataflowRunner, "
            "which can keep data on disk (see docs/scale.md)",
            needed / _GIGABYTE,
            runner,
            limit / _GIGABYTE,
        )


def memory_limit() -> int | None:
    """Returns the machine's memory in bytes, or a container's lower limit; None on Windows."""
    if not hasattr(os, "sysconf"):
        return None
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *_cgroup_limits()])


def _cgroup_limits() -> Iterator[int]:
    """Yields the memory limits of this process's cgroup and its ancestors, in v1 or v2."""
    lines = _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []
    for line in lines:
        _, controllers, name = line.split(":", 2)
        file = "memory.limit_in_bytes" if controllers else "memory.max"
        group = Path(name.lstrip("/"))
        for level in (group, *group.parents):
            with contextlib.suppress(OSError, ValueError):  # No such file, or "max".
                yield int((_CGROUPS / controllers / level / file).read_text())
