"""Exit statuses, which ``run.json`` also records."""

from enum import IntEnum

from samehand.formats.storage.run_folder import REJECTED_STATUS


class Status(IntEnum):
    """How a command ended."""

    DONE = 0
    FAILED = 1
    USAGE = 2
    SOME_REJECTED = REJECTED_STATUS
    ALERT = 4
