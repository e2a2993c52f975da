"""Reads and cleans the texts of ``cluster``, ``segment`` and ``table``."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import PBegin, PCollection

from samehand.formats.inputs.corpus import CorpusListing
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.verifier.filtering import (
    clean_own_text,
)
from samehand.stylometry.verifier.normalizing import normalize_text
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.io.read import ReadCorpus
from samehand.transforms.stage import Stage, run_or_reject, split_rejections


@dataclass(eq=False)
class ReadCollection(Stage):
    """Reads what `list_collection` listed, and cleans it.

    In: nothing.
    Out: cleaned ``CorpusText``; and a ``Rejection`` for each that is unreadable or too short.

    With ``own_prose``, each text is what ``samehand read`` prints.
    """

    listing: CorpusListing
    settings: VerifierSettings
    own_prose: bool = False

    def expand(self, root: PBegin) -> tuple[PCollection[CorpusText], PCollection[Rejection]]:
        read, unread = root | ReadCorpus(self.listing)
        texts, unusable = split_rejections(read, beam.Map(_clean, self.settings, self.own_prose))
        return texts, (unread, unusable) | beam.Flatten()


def _clean(text: CorpusText, settings: VerifierSettings, own_prose: bool) -> Any:
    clean = clean_own_text if own_prose else partial(normalize_text, whole=True)
    work = partial(clean, text, settings)
    return run_or_reject(work, text.work, text.document.name, "texts_cleaned")


def first_reason(rejections: Sequence[Rejection]) -> str:
    """A suffix for an error message, which names the first rejection if there is one."""
    first = min(rejections, key=lambda each: each.id, default=None)
    return f" ({first.id}: {first.reason})" if first else ""
