"""Reads the texts given with ``--ignore``, such as a prompt or a form."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from samehand.formats.documents import is_document_name, read_document
from samehand.formats.inputs.objects import Text, as_documents, is_list
from samehand.formats.storage.files import is_remote
from samehand.formats.storage.listing import is_junk, own_outputs
from samehand.pipeline.places import located, storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Document
from samehand.stylometry.prose.boilerplate import FEWEST_WORDS, Boilerplate
from samehand.stylometry.text.cleaning import clean
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.verifier.settings import VerifierSettings

IgnoreSource = Text | Iterable[Text]
"""Texts, files or folders. A ``str`` is a path if it names one or is a single word."""


class IgnoredText(NamedTuple):
    """The entry for one ignored text in ``run.json``."""

    path: str | None
    """None for a text that was given in memory."""
    sha256: str


def as_path(name: str) -> Text:
    """Wraps a local file name in a `Path`, so that it is not taken for the text itself."""
    return name if is_remote(name) else Path(name)


def read_ignored(
    given: IgnoreSource | None, settings: VerifierSettings
) -> tuple[Boilerplate, tuple[IgnoredText, ...]]:
    """Returns the texts indexed for matching, and the origin of each."""
    sources: Any = given if is_list(given) else [] if given is None else [given]
    # Keep signatures and bibliographies here: they may be what the user wants ignored.
    cleaning = settings.cleaning.model_copy(update={"borrowed": False})
    texts, record = [], []
    for number, source in enumerate(sources, 1):
        for path, document in _documents(source, f"ignore {number}"):
            texts.append(clean(document.text, cleaning)[0])
            record.append(IgnoredText(path, document.sha256))
            if count_words(texts[-1], at_most=FEWEST_WORDS) < FEWEST_WORDS:
                raise InputError(f"{path or document.name}: has too few words to be ignored")
    return Boilerplate.of(texts), tuple(record)


def _documents(source: Any, name: str) -> list[tuple[str | None, Document]]:
    if not _is_path(source):
        return [(None, each) for each in as_documents(source, name, read=lambda _: [])]
    place = located(source)
    storage, paths = storage_for(place), [place]
    if not storage.is_file(place):
        found = {file.path for file in storage.list_files(place)}
        inside = sorted(found - own_outputs(storage, found))
        paths = [p for p in inside if is_document_name(p) and not is_junk(p, place)] or paths
    return [(path, read_document(storage, path)) for path in paths]


def _is_path(source: Text) -> bool:
    if isinstance(source, str):
        is_one_word = source.isascii() and len(source.split()) == 1
        return is_one_word or is_remote(source) or os.path.exists(source)
    return isinstance(source, os.PathLike)
