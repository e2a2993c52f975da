"""Exit statuses, which ``run.json`` also records."""

from enum import IntEnum


class Status(IntEnum):
    """How a command ended."""

    DONE = 0
    FAILED = 1
    USAGE = 2
    SOME_REJECTED = 3
    ALERT = 4
