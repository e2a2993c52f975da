"""Keeps a second run out of an output folder while the first is filling it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from samehand.formats.storage.files import is_remote, join
from samehand.formats.storage.run_folder import RunFolder
from samehand.formats.stored.state.folder import LOCKS, State
from samehand.formats.stored.state.lock import locked
from samehand.stylometry.core.errors import RunError

_FOLDER = ".samehand-lock"


@contextlib.contextmanager
def held(folder: RunFolder) -> Iterator[None]:
    """Holds the folder's lock, and leaves no trace of it. Raises `RunError` if it is taken."""
    place = join(folder.path, _FOLDER)
    with contextlib.ExitStack() as stack:
        if not is_remote(place):
            claims = Path(place, LOCKS)
            new = [each for each in Path(place).parents if not each.exists()]
            stack.callback(_remove_if_empty, [claims, claims.parent, *new])
        try:
            stack.enter_context(locked(State(folder.storage, place)))
        except RunError as error:
            raise RunError(str(error).replace(place, folder.path)) from None
        except PermissionError:
            if not is_remote(place):  # In a bucket, workers may have rights that we lack.
                raise
        except FileNotFoundError:
            if is_remote(place):
                raise
            # Another run removed the lock's empty folder just as this one had made it.
            raise RunError(f"{folder.path}: is in use by another run; try again") from None
        yield


def _remove_if_empty(folders: list[Path]) -> None:
    for each in folders:
        with contextlib.suppress(OSError):
            os.rmdir(each)
