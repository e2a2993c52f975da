"""Splits a problem into texts that can be encoded separately, and reassembles the results."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from samehand.stylometry.core.cases import KNOWN, QUESTIONED, Case, EncodedText
from samehand.stylometry.core.records import Document, Problem, compress_text, decompress_text
from samehand.stylometry.core.references import Reference
from samehand.stylometry.filtering.copies import fingerprints, text_digest
from samehand.stylometry.text.tokens import batches, tokenise_batch
from samehand.stylometry.verifier.settings import VerifierSettings

PackedPiece = tuple[bytes, str, str, bytes]


class Piece(NamedTuple):
    """A text or a chunk to encode. Equal pieces have equal counts."""

    text: str
    language: str
    method: str = ""
    """The method that cut this chunk; empty for a whole text."""
    context: bytes = b""
    """The chunk's `TextChunk.context`."""

    @property
    def key(self) -> str:
        """A short key that is the same for equal pieces."""
        context = text_digest(self.context.hex()) if self.context else ""
        return f"{text_digest(self.text)} {self.language} {self.method} {context}"

    def packed(self) -> PackedPiece:
        """Compresses the piece for a shuffle, to about half its size."""
        return compress_text(self.text), self.language, self.method, self.context

    @classmethod
    def unpacked(cls, packed: PackedPiece) -> "Piece":
        text, language, method, context = packed
        return cls(decompress_text(text), language, method, context)


class ProblemHeader(NamedTuple):
    """A problem without its texts."""

    id: str
    path: str
    language: str
    documents: tuple[Document, ...]
    """The known documents, then the questioned one, with their texts left out."""


class Slot(NamedTuple):
    """A piece's position in its problem. The questioned text's slot carries the header."""

    problem_id: str
    role: str
    number: int
    header: ProblemHeader | None = None
    method: str = ""


def cut(problem: Problem, settings: VerifierSettings) -> Iterator[tuple[Piece, Slot]]:
    """Yields a problem's whole texts and any chunks that its methods need, with their slots."""
    code = problem.language or ""
    documents = tuple(replace(document, text="") for document in problem.documents)
    header = ProblemHeader(problem.id, problem.path, code, documents)
    yield Piece(problem.questioned.text, code), Slot(problem.id, QUESTIONED, 0, header)
    known = [document.text for document in problem.known]
    for number, text in enumerate(known):
        yield Piece(text, code), Slot(problem.id, KNOWN, number)

    known = list(filter(None, known))
    for name in settings.possible_methods if known and problem.questioned.text else ():
        chunks = settings.method(name).cut(known, problem.questioned.text, code)
        for number, chunk in enumerate(chunks):
            slot = Slot(problem.id, chunk.side, number, method=name)
            yield Piece(chunk.text, code, name, chunk.context), slot


def extract(piece: Piece, settings: VerifierSettings, reference: Reference | None) -> Any:
    """Encodes one piece: a whole text becomes a `EncodedText`, and a chunk is up to its method."""
    return extract_all([piece], settings, lambda _: reference)[piece]


def extract_all(
    pieces: Iterable[Piece],
    settings: VerifierSettings,
    reference_for: Callable[[str], Reference | None],
) -> dict[Piece, Any]:
    """Runs `extract` on each distinct piece. Whole texts are encoded in batches."""
    found: dict[Piece, Any] = {}
    by_language: dict[str, list[str]] = defaultdict(list)
    for piece in dict.fromkeys(pieces):
        text, code, method_name, context = piece
        if method_name:
            found[piece] = settings.method(method_name).encode_chunk(text, context, code)
        elif text:
            by_language[code].append(text)
        else:
            found[piece] = sample_of(text)
    methods = {each.key: each for each in map(settings.method, settings.methods[::-1])}
    for code, texts in by_language.items():
        # A batch is finished before the next, so that the methods find its tokens cached.
        for batch in batches(texts):
            samples = _samples_of(batch)
            found |= {Piece(sample.text, code): sample for sample in samples}
            for key, method in methods.items():
                if method.suits(code):
                    encoded = method.encode_all(batch, code, reference_for(code))
                    for sample, each in zip(samples, encoded, strict=True):
                        sample.encoded[key] = each
    return found


def sample_of(text: str) -> EncodedText:
    """Returns a cleaned text with its digest, length and fingerprint, but no encodings."""
    return _samples_of([text])[0]


def _samples_of(texts: Sequence[str]) -> list[EncodedText]:
    """Tokenises a batch of texts together, and returns `sample_of` for each."""
    tokens, edges = tokenise_batch(texts)
    spans, prints = pairwise(edges.tolist()), fingerprints(tokens, edges)
    return [
        EncodedText(text, text_digest(text), tokens.words_in(*span), fingerprint)
        for text, span, fingerprint in zip(texts, spans, prints, strict=True)
    ]


class Assembled(NamedTuple):
    """A problem with its pieces encoded."""

    header: ProblemHeader
    document_samples: list[EncodedText]
    """One for each of the header's documents, so the questioned text is last."""
    case: Case

    @property
    def problem(self) -> Problem:
        """The problem with its texts as they are measured."""
        pairs = zip(self.header.documents, self.document_samples, strict=True)
        *known, questioned = (replace(document, text=sample.text) for document, sample in pairs)
        header = self.header
        return Problem(header.id, tuple(known), questioned, header.language, header.path)

    @property
    def is_measurable(self) -> bool:
        """Whether both sides have enough prose of their own to be compared."""
        return bool(self.case.known and self.case.questioned.text)


def assemble(counted: Iterable[tuple[Slot, Any]], seed: int) -> Assembled:
    """Puts one problem's encoded pieces together as a case.

    The case holds each distinct known text once, in an order that no file name can change.
    """
    found: dict[tuple[str, str], list[Any]] = defaultdict(list)
    header = None
    for slot, counts in sorted(counted, key=lambda pair: pair[0].number):
        found[slot.method, slot.role].append(counts)
        header = slot.header or header
    assert header
    known, (questioned,) = found.pop(("", KNOWN)), found.pop(("", QUESTIONED))
    distinct = [sample for _, sample in sorted({s.digest: s for s in known if s.text}.items())]
    names = [
        (d.name, s.digest) for d, s in zip(header.documents[:-1], known, strict=True) if s.text
    ]
    case = Case(header.language, distinct, questioned, found, seed, names)
    return Assembled(header, [*known, questioned], case)
