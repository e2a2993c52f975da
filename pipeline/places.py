"""Paths as users give them, and the storage that reaches them."""

import os

from samehand.formats.storage.files import LocalStorage, Storage, is_remote
from samehand.formats.storage.listing import absolute

Place = str | os.PathLike[str]


def located(place: Place) -> str:
    """A path that means the same on every worker."""
    return absolute(os.fspath(place))


def storage_for(path: str) -> Storage:
    """Imports Beam only for a bucket, so that a case on the local disk starts at once."""
    if not is_remote(path):
        return LocalStorage()
    from samehand.transforms.io.storage import BeamStorage

    return BeamStorage()
