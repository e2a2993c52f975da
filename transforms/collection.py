"""Reads and cleans the texts of ``cluster``, ``segment`` and ``table``."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import PBegin, PCollection

from samehand.formats.inputs.corpus import CorpusListing
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.verifier.normalizing import normalize_text
from samehand.stylometry.verifier.own_prose import TOO_LITTLE, has_enough, own_document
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
    work = partial(_cleaned, text, settings, own_prose)
    return run_or_reject(work, text.work, text.document.name, "texts_cleaned")


def _cleaned(
    text: CorpusText, settings: VerifierSettings, own_prose: bool
) -> CorpusText | Rejection:
    cleaned = normalize_text(text, settings, whole=True)
    if isinstance(cleaned, Rejection) or not own_prose:
        return cleaned
    document = own_document(cleaned.document, settings, cleaned.language or "")
    if not has_enough(document.text, settings):
        reason = f"{TOO_LITTLE}: samehand read shows what was left out"
        return Rejection(text.work, text.document.name, reason)
    return replace(cleaned, document=document)


def first_reason(rejections: Sequence[Rejection]) -> str:
    """The end of a message that too few texts were usable: one of the reasons, if there is any."""
    first = min(rejections, key=lambda each: each.id, default=None)
    return f" ({first.id}: {first.reason})" if first else ""
