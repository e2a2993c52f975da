"""Tells a file's own defect, which rejects it, from a fault of the disk or bucket that holds it."""

import errno
import time
from collections.abc import Callable
from typing import TypeVar

PAUSES = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
"""Seconds before each further try."""
_MOST_SECONDS = 60  # A cloud's client may have spent minutes on tries of its own.
_OWN_DEFECTS = {
    None,  # Raised by a library, for what it found in the file.
    errno.ENOENT,
    errno.EISDIR,
    errno.ENOTDIR,
    errno.ELOOP,
    errno.ENAMETOOLONG,
    errno.EINVAL,
    errno.ENXIO,
    errno.ESPIPE,
    errno.EACCES,
    errno.EPERM,
}

Result = TypeVar("Result")


def is_storage_fault(error: OSError) -> bool:
    """Whether ``error`` says nothing of the file. A bucket's refusal is of the reader's keys."""
    is_refused_by_bucket = isinstance(error, PermissionError) and "://" in str(error.filename)
    return is_refused_by_bucket or error.errno not in _OWN_DEFECTS


def retried(read: Callable[[], Result]) -> Result:
    """Calls ``read`` again after a storage fault, for a while. It must be safe to repeat."""
    deadline = time.monotonic() + _MOST_SECONDS
    for pause in PAUSES:
        try:
            return read()
        except OSError as error:
            if not is_storage_fault(error) or time.monotonic() > deadline:
                raise
        time.sleep(pause)
    return read()
