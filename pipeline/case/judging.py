"""One case, without Beam: the same functions as the graph's, called directly."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from samehand.formats.documents import read_document
from samehand.formats.inputs.corpus import read_entry
from samehand.formats.stored.model import StoredReference, sha256
from samehand.pipeline.config.choices import Choices, choose
from samehand.pipeline.config.loading import ConfigSource, Overrides
from samehand.pipeline.places import Place, storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document, Problem, Rejection
from samehand.stylometry.reference.cohort import Cohort
from samehand.stylometry.reference.packing import unpack_cohort
from samehand.stylometry.verifier.direct import cohorts_from, prepare
from samehand.stylometry.verifier.measuring import NO_REFERENCE, References, measure
from samehand.stylometry.verifier.normalizing import normalize
from samehand.stylometry.verifier.pieces import Assembled
from samehand.stylometry.verifier.verdicts import Verdict

Text = str | os.PathLike[str] | Document


@dataclass(frozen=True)
class Judged:
    """A verdict with all that led to it, from which its evidence can be worked out."""

    problem: Problem
    """Normalized."""
    assembled: Assembled
    verdict: Verdict
    source: Problem
    """As it was read."""


def verify_case(
    known: Text | Iterable[Text],
    questioned: Text,
    *,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    model: Place | None = None,
    reference: Place | None = None,
    language: str | None = None,
) -> Verdict:
    """Did the author of ``known`` write ``questioned``?

    A ``str`` is a text, and a ``Path`` names a file. Raises `InputError` if one cannot be read or
    is too short.
    """
    choices = choose(
        config,
        overrides,
        model=model,
        reference=reference,
        language=language,
        otherwise=NO_REFERENCE,
    )
    texts = [known] if isinstance(known, str | os.PathLike | Document) else list(known)
    hint = choices.config.language
    problem = Problem(
        "case",
        tuple(as_document(text, f"known {n}", hint) for n, text in enumerate(texts, 1)),
        as_document(questioned, "the questioned text", hint),
    )
    judged, rejected = judge_problems([problem], choices)
    if rejected:
        raise InputError(rejected[0].reason)
    return judged[0].verdict


def as_document(text: Text, name: str, language: str | None) -> Document:
    if isinstance(text, str):
        return Document(name, text, sha256(text.encode("utf-8", "replace")))
    if isinstance(text, Document):
        return text
    return read_document(storage_for(os.fspath(text)), os.fspath(text), language=language)


def judge_problems(
    problems: Sequence[Problem], choices: Choices, references: References | None = None
) -> tuple[list[Judged], list[Rejection]]:
    settings = choices.config
    cleaned = [normalize(problem, settings) for problem in problems]
    usable = [problem for problem in cleaned if isinstance(problem, Problem)]
    references = references or references_for(usable, choices)
    prepared = prepare(usable, settings, references)
    verdicts = map(choices.judge.decide, measure(prepared, settings, references))
    sources = (p for p, kept in zip(problems, cleaned, strict=True) if isinstance(kept, Problem))
    judged = [Judged(*parts) for parts in zip(usable, prepared, verdicts, sources, strict=True)]
    return judged, [problem for problem in cleaned if isinstance(problem, Rejection)]


def references_for(normalized: Sequence[Problem], choices: Choices) -> References:
    if choices.corpus:
        storage = storage_for(choices.corpus.path)
        read = (read_entry(storage, entry) for entry in choices.corpus.entries)
        texts = (text for text in read if isinstance(text, CorpusText))
        return References(choices.source, cohorts_from(texts, choices.config).get)
    if choices.texts:
        return References(choices.source, cohorts_from(choices.texts, choices.config).get)
    if choices.source == "batch":
        return References(choices.source, cohorts_from(normalized, choices.config).get)
    stored = choices.model.references if choices.model and choices.source == "model" else {}
    return references_in(choices.source, stored)


def references_in(source: str, stored: Mapping[str, StoredReference]) -> References:
    """The cohorts that a model or a run keeps, each read when it is first needed."""

    @cache
    def cohort(code: str) -> Cohort | None:
        found = stored.get(code)
        return unpack_cohort(found.read(storage_for(found.path))) if found else None

    return References(source, cohort)
