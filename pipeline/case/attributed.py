"""The report on one questioned text of an earlier attribution, and the statement on it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from samehand.formats.inputs.case_file import CaseFile
from samehand.formats.inputs.collection import list_questioned
from samehand.formats.inputs.corpus import CorpusListing, read_corpus
from samehand.formats.outputs.attribute import attributed_text_report
from samehand.formats.reports import suspects as suspects_page
from samehand.formats.reports.case import case_report
from samehand.formats.reports.statement import Item
from samehand.formats.reports.suspects import Conclusion, Suspect, conclusion_of, suspect_json
from samehand.formats.reports.wording import SCALES, warning_parts
from samehand.pipeline.case.examining import Request, examine
from samehand.pipeline.case.judging import judge_problems
from samehand.pipeline.case.pages import Pages, evidence_of, to_pdf
from samehand.pipeline.config.options import RunOptions
from samehand.pipeline.paths import list_corpora, storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Problem
from samehand.stylometry.evaluation.validation import MIN_AUTHORS
from samehand.stylometry.model.sampling import select
from samehand.stylometry.tasks.attribution import reasons, wording
from samehand.stylometry.tasks.attribution.texts import (
    CleanedText,
    candidate_prose,
    clean_and_summarize,
    joined,
    questioned_prose,
    questioned_runs,
    recurring_passages,
    sample_passages,
    shared_stretches,
    sorted_run_hashes,
)
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.settings import VerifierSettings

_AGAIN = "restore it, or run attribute again"
MAX_SUSPECTS = 6
"""How many of the top candidates are verified and validated one by one."""
_WITH_HABITS = 2


class SuspectsStatement(NamedTuple):
    """A statement on one questioned text, before it is saved."""

    pages: Pages
    conclusion: Conclusion
    suspects: list[Suspect]
    """The highest ratio first."""

    def to_json(self) -> dict[str, Any]:
        """The fields that ``--json`` gains. ``validation`` is the first suspect's."""
        each = list(map(suspect_json, self.suspects))
        conclusion = self.conclusion._asdict()
        return {"conclusion": conclusion, "validation": each[0]["validation"], "suspects": each}


def validation_corpus(candidates: CorpusListing, reference: CorpusListing | None) -> CorpusListing:
    """The texts to validate on. Raises `InputError` if there are none."""
    if not reference and len({entry.author for entry in candidates.entries}) <= MIN_AUTHORS:
        raise InputError(
            "--validate builds its problems from texts by other authors, and the candidates are "
            "too few; give attribute --reference CORPUS, with a folder for each author"
        )
    return reference or candidates


def attributed_page(
    row: Mapping[str, Any],
    summary: Mapping[str, Any],
    record: Mapping[str, Any],
    run_options: RunOptions,
) -> bytes:
    """Shows the run's own ranking, and reads the texts again for the habits and their lines."""
    if not wording.is_ranked(row):
        return attributed_text_report(summary, row, None, record)
    settings, authors = run_options.config, [entry["author"] for entry in row["ranking"][:2]]
    sources = _read_again(row, authors, record)
    questioned, *cleaned = (clean_and_summarize(each, settings) for each in sources)
    assert isinstance(questioned, CleanedText)
    text, known = _own_prose(
        questioned, [t for t in cleaned if isinstance(t, CleanedText)], settings
    )
    candidates = [
        reasons.sample_excerpts(reasons.excerpt_of(t) for t in known if t.facts.author == author)
        for author in authors
    ]
    if not all(candidates):
        raise InputError(f"{record['input']}: has lost texts since the run; {_AGAIN}")
    found = reasons.reasons_for(text, candidates, settings.families)
    return attributed_text_report(summary, row, found, record)


def suspects_statement(
    row: Mapping[str, Any],
    summary: Mapping[str, Any],
    record: Mapping[str, Any],
    run_options: RunOptions,
    references: References,
    request: Request,
) -> SuspectsStatement:
    """Verifies the text against each of its first candidates, and weighs them together.

    Raises `InputError` if the text was not ranked, or the files are no longer the run's.
    """
    if row["ranking"][0]["log10_lr"] is None:
        raise InputError(f"{row['id']}: was not ranked, so has no statement ({row['warnings'][0]})")
    authors = [entry["author"] for entry in row["ranking"][:MAX_SUSPECTS]]
    questioned, *known = _read_again(row, authors, record)
    problems = [
        Problem(
            author,
            tuple(each.document for each in known if each.author == author),
            questioned.document,
            summary["language"],
        )
        for author in authors
    ]
    cases, rejected = judge_problems(problems, run_options, references)
    if rejected:
        raise InputError(f"{rejected[0].id}: cannot be verified alone: {rejected[0].reason}")
    examinations = examine(cases, run_options, request)
    judged = {each.verdict.id: each for each in cases}
    suspects = [
        Suspect(name, judged[name].verdict, each.conclusion(judged[name].verdict), each.validation)
        for name, each in examinations.items()
    ]
    suspects.sort(key=lambda each: (-each.log10_lr, -(each.verdict.log10_lr or 0)))
    file, count = request.file or CaseFile(), len(summary["candidates"])
    others = [entry["log10_lr"] for entry in row["ranking"][MAX_SUSPECTS:]]
    conclusion = conclusion_of(suspects, others, count, SCALES[file.scale])

    # Habits are shown for the leading suspects, and for all of them if there are search terms.
    shown = suspects if request.terms else suspects[:_WITH_HABITS]
    evidence = {each.name: evidence_of(judged[each.name], run_options.judge) for each in shown}
    options = {name: each.statement_options(judged[name]) for name, each in examinations.items()}
    first = suspects[0]
    items = [options[first.name]["items"][0]]
    for name in sorted(options):
        items += (_of_suspect(name, item) for item in options[name]["items"][1:])
    examined = [item.exhibit for item in items]
    context: dict[str, Any] = options[first.name] | {
        "template": suspects_page.TEMPLATE,
        "items": items,
        "unexamined": [each for each in file.exhibits if each not in examined],
        "warnings": _warnings(suspects),
        "scale": None,
        "has_propositions": file.same != CaseFile.same,
        "suspects": suspects,
        "overall": conclusion,
        "count": count,
        "row": row,
        "summary": summary,
        "listed_answer": wording.answer(row),
        "habits": {name: evidence[name].habits if name in evidence else None for name in authors},
        "searches": {name: each.searched for name, each in examinations.items()},
        "differing": suspects_page.differing(suspects, row),
    }
    # The appendix lists the hashes of the examined files, and not of the whole run's.
    record = {key: value for key, value in record.items() if key != "input_sha256"}
    page = case_report(first.verdict, evidence[first.name], record, **context)
    return SuspectsStatement(Pages(page, to_pdf(page, summary["language"])), conclusion, suspects)


def _of_suspect(name: str, item: Item) -> Item:
    """Prefixes the texts' names with their suspect's, since two suspects' files may match."""
    return item._replace(
        texts=[{**each, "name": f"{name} › {each['name']}"} for each in item.texts]
    )


def _warnings(suspects: Sequence[Suspect]) -> list[tuple[str, str]]:
    """Each warning once, with the suspects whom it concerns unless that is all of them."""
    names = defaultdict(list)
    for each in suspects:
        for warning in each.verdict.warnings:
            names[warning].append(each.name)
    return [
        warning_parts(warning if len(own) == len(suspects) else f"{warning} ({'; '.join(own)})")
        for warning, own in names.items()
    ]


def _read_again(
    row: Mapping[str, Any], authors: Sequence[str], record: Mapping[str, Any]
) -> list[CorpusText]:
    """The questioned text, and then those of the authors' texts that the run used."""
    corpus = list_corpora(record.get("candidates") or record["input"])
    corpus = replace(corpus, entries=[each for each in corpus.entries if each.author in authors])
    asked, _ = list_questioned(storage_for(record["inputs"][0]), record["inputs"])
    asked = replace(asked, entries=[each for each in asked.entries if each.id == row["id"]])
    parts, known = (
        [t for t in read_corpus(storage_for(each.path), each) if isinstance(t, CorpusText)]
        for each in (asked, corpus)
    )
    hashes = record["input_sha256"]
    if not parts or joined(parts).document.name not in hashes:
        raise InputError(f"{row['path']}: has changed or gone since the run; {_AGAIN}")
    # A file that has come since the run had no part in its ranking.
    texts = [joined(parts), *(each for each in known if each.document.name in hashes)]
    for document in (each.document for each in texts):
        if document.sha256 != hashes[document.name]:
            raise InputError(f"{document.name}: has changed since the run; {_AGAIN}")
    if set(authors) - {each.author for each in texts}:
        raise InputError(f"{corpus.path}: has lost texts since the run; {_AGAIN}")
    return texts


def _own_prose(
    questioned: CleanedText, known: Sequence[CleanedText], settings: VerifierSettings
) -> tuple[CleanedText, list[CleanedText]]:
    """Removes shared text as the transform `KeepOwnTexts` does, among these texts alone."""
    passages = (each for text in known for each in sample_passages(text, settings.seed))
    recurring = recurring_passages(select(passages, settings.reference.size))
    runs = sorted_run_hashes(questioned_runs(questioned))
    cut = [candidate_prose(text, recurring, runs, settings) for text in known]
    shared = shared_stretches(each for _, stretches in cut for each in stretches)
    kept = [text for text, _ in cut if isinstance(text, CleanedText)]
    return questioned_prose(questioned, recurring, shared, settings), kept
