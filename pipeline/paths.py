"""Resolves the paths that users give, and picks local or bucket storage for them."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from samehand.formats.storage.files import LocalStorage, Storage, is_remote, join
from samehand.formats.storage.listing import absolute
from samehand.stylometry.core.errors import InputError

if TYPE_CHECKING:
    from samehand.formats.inputs.corpus import CorpusListing
    from samehand.formats.messages import Selection

PathArg = str | os.PathLike[str]


def absolute_path(place: PathArg) -> str:
    """Returns an absolute path or URL, which is valid on every worker."""
    if not isinstance(place, str | os.PathLike):
        raise InputError(
            f"expected a path, not {type(place).__name__}; this function reads and writes files, "
            "and verify_problems takes problems that are in memory"
        )
    return absolute(os.fspath(place))


def absolute_paths(places: PathArg | Iterable[PathArg]) -> list[str]:
    """`absolute_path`, for an argument that takes one path or several."""
    if isinstance(places, str) or not isinstance(places, Iterable):
        return [absolute_path(places)]
    return [absolute_path(each) for each in places]


def list_corpora(
    places: PathArg | Iterable[PathArg],
    *,
    labelled: bool = True,
    messages: "Selection | None" = None,
) -> "CorpusListing":
    """`list_corpus`, for an argument that takes one corpus or several."""
    from samehand.formats.inputs.corpus import CorpusListing, list_corpus
    from samehand.formats.messages import Selection

    paths = dict.fromkeys(absolute_paths(places))
    if not paths:
        raise InputError("no corpus was given; name a folder, an archive or a table")
    messages = messages or Selection()
    return CorpusListing.joined(
        [list_corpus(storage_for(p), p, labelled=labelled, messages=messages) for p in paths]
    )


def storage_for(path: str) -> Storage:
    """Returns the storage for ``path``.

    Beam is slow to import, so it is loaded only for buckets.
    """
    if not is_remote(path):
        return LocalStorage()
    from samehand.transforms.io.storage import BeamStorage

    return BeamStorage()


def is_inside(path: str, folder: str) -> bool:
    """Whether ``path`` is ``folder`` or lies below it."""
    return join(path, "").startswith(join(folder, ""))
