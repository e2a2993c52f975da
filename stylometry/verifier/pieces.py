"""Cuts a problem into texts that can be counted apart, and puts their counts together again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.core.cases import Case, CategoryCounts
from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.core.samples import Sample
from samehand.stylometry.features.fingerprints import text_digest
from samehand.stylometry.methods import knn
from samehand.stylometry.methods.registry import METHODS
from samehand.stylometry.reference.cohort import Cohort
from samehand.stylometry.text.languages import frequent_words, language
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.settings import VerifierSettings

KNOWN, QUESTIONED = "known", "questioned"


class Piece(NamedTuple):
    """Everything on which a text's counts depend. Equal pieces need counting only once."""

    text: str
    language: str
    is_chunk: bool = False
    function_codes: bytes = b""
    """The problem's most frequent words, for a chunk in a language without function words."""

    @property
    def key(self) -> str:
        content = text_digest(self.text), self.language, self.is_chunk
        return f"{content} {text_digest(self.function_codes.hex()) if self.function_codes else ''}"


class Header(NamedTuple):
    """What a verdict needs to know of its problem, without the texts."""

    id: str
    path: str
    language: str
    documents: tuple[Document, ...]
    """The known documents, then the questioned one, with their texts left out."""


class Slot(NamedTuple):
    """Where in its problem a piece belongs. The questioned text's slot carries the header."""

    problem_id: str
    role: str
    number: int
    header: Header | None = None


def cut(problem: Problem, settings: VerifierSettings) -> Iterator[tuple[Piece, Slot]]:
    """``problem`` has been normalized."""
    code = problem.language or ""
    facts = tuple(
        Document(d.name, "", d.sha256, d.encoding, d.encoding_guessed, d.omitted, d.warnings)
        for d in problem.documents
    )
    header = Header(problem.id, problem.path, code, facts)
    yield Piece(problem.questioned.text, code), Slot(problem.id, QUESTIONED, 0, header)
    known = [document.text for document in problem.known]
    for number, text in enumerate(known):
        yield Piece(text, code), Slot(problem.id, KNOWN, number)

    for name in settings.possible_methods:
        if chunk := METHODS[name].chunk:
            frequent = b""
            if not language(code).function_words:
                texts = (Tokens(document.text) for document in problem.documents)
                frequent = frequent_words(texts, settings.knn.fallback_function_words).tobytes()
            sides = chunk(known, problem.questioned.text, settings.knn)
            for side, parts in zip((KNOWN, QUESTIONED), sides, strict=True):
                for number, text in enumerate(parts):
                    slot = Slot(problem.id, f"{name}.{side}", number)
                    yield Piece(text, code, True, frequent), slot


def extract(
    piece: Piece, settings: VerifierSettings, cohort: Cohort | None
) -> Sample | CategoryCounts:
    if not piece.is_chunk:
        return Sample.of(piece.text, cohort.space.vocabulary if cohort else None)
    codes = language(piece.language).function_codes
    if not len(codes):
        codes = np.frombuffer(piece.function_codes, np.uint64)
    return knn.count_categories(piece.text, piece.language, codes, settings.knn)


class Assembled(NamedTuple):
    header: Header
    samples: list[Sample]
    """One for each of the header's documents."""
    case: Case


def assemble(counted: Iterable[tuple[Slot, Any]], seed: int) -> Assembled:
    """The case holds each distinct known text once, in an order that no file name can change."""
    by_role: dict[str, list[Any]] = defaultdict(list)
    header = None
    for slot, counts in sorted(counted, key=lambda pair: pair[0].number):
        by_role[slot.role].append(counts)
        header = slot.header or header
    assert header
    known, (questioned,) = by_role.pop(KNOWN), by_role.pop(QUESTIONED)
    distinct = [sample for _, sample in sorted({s.digest: s for s in known}.items())]
    case = Case(header.language, distinct, questioned, by_role, seed=seed)
    return Assembled(header, [*known, questioned], case)
