"""The report on one questioned text of an earlier attribution."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from samehand.formats.inputs.corpus import CorpusListing, read_corpus
from samehand.formats.inputs.questioned import list_questioned
from samehand.formats.reports.attribution import attributed_text_report
from samehand.pipeline.config.choices import Choices
from samehand.pipeline.places import corpus_at, storage_for
from samehand.stylometry.attribution import own_prose, reasons, wording
from samehand.stylometry.attribution.texts import CleanedText, joined, prepare
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText
from samehand.stylometry.reference.sampling import select
from samehand.stylometry.verifier.settings import VerifierSettings

_AGAIN = "restore it, or run attribute again"


def attributed_page(
    row: Mapping[str, Any], summary: Mapping[str, Any], record: Mapping[str, Any], choices: Choices
) -> bytes:
    """Shows the run's own ranking, and reads the texts again for the habits and their lines."""
    if not wording.is_ranked(row):
        return attributed_text_report(summary, row, None, record)
    settings, authors = choices.config, [entry["author"] for entry in row["ranking"][:2]]
    corpus = corpus_at(record.get("candidates") or record["input"])
    corpus = replace(corpus, entries=[each for each in corpus.entries if each.author in authors])
    asked, _ = list_questioned(storage_for(record["inputs"][0]), record["inputs"])
    asked = replace(asked, entries=[each for each in asked.entries if each.id == row["id"]])
    known, questioned = (_unchanged(each, record, settings) for each in (corpus, asked))
    if not questioned:
        raise InputError(f"{row['path']}: has changed or gone since the run; {_AGAIN}")

    text, known = _own_prose(questioned[0], known, settings)
    candidates = [
        reasons.standing_for(reasons.excerpt_of(t) for t in known if t.facts.author == author)
        for author in authors
    ]
    if not all(candidates):
        raise InputError(f"{corpus.path}: has lost texts since the run; {_AGAIN}")
    found = reasons.reasons_for(text, candidates, settings.families)
    return attributed_text_report(summary, row, found, record)


def _unchanged(
    listing: CorpusListing, record: Mapping[str, Any], settings: VerifierSettings
) -> list[CleanedText]:
    """The texts that the run used. One that has come since had no part in its ranking."""
    read = read_corpus(storage_for(listing.path), listing)
    sources = [each for each in read if isinstance(each, CorpusText)]
    if sources and not sources[0].author:
        sources = [joined(sources)]
    prepared = (prepare(each, settings) for each in sources)
    hashes = record["input_sha256"]
    texts = [
        each for each in prepared if isinstance(each, CleanedText) and each.facts.path in hashes
    ]
    for text in texts:
        if text.facts.sha256 != hashes[text.facts.path]:
            raise InputError(f"{text.facts.path}: has changed since the run; {_AGAIN}")
    return texts


def _own_prose(
    questioned: CleanedText, known: Sequence[CleanedText], settings: VerifierSettings
) -> tuple[CleanedText, list[CleanedText]]:
    """What the transform `KeepOwnTexts` does, among these texts alone."""
    passages = (each for text in known for each in own_prose.sample_passages(text, settings.seed))
    recurring = own_prose.recurring_in(select(passages, settings.reference.size))
    runs = own_prose.pooled(own_prose.questioned_runs(questioned))
    cut = [own_prose.candidate_prose(text, recurring, runs, settings) for text in known]
    shared = own_prose.shared_stretches(each for _, stretches in cut for each in stretches)
    kept = [text for text, _ in cut if isinstance(text, CleanedText)]
    return own_prose.questioned_prose(questioned, recurring, shared, settings), kept
