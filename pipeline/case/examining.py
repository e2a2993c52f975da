"""What ``--validate``, ``--case`` and ``--search`` add to a case and its page."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from samehand.formats.inputs.case_file import (
    REQUIRED,
    CaseFile,
    Exhibit,
    case_file_from,
    parse_case_file,
)
from samehand.formats.inputs.corpus import CorpusListing, read_corpus
from samehand.formats.messages import Selection
from samehand.formats.messages.pooling import unlabelled_name
from samehand.formats.reports import statement, wording
from samehand.formats.reports.wording import SCALES
from samehand.formats.storage import limits
from samehand.formats.storage.files import read_bytes
from samehand.pipeline.case.judging import JudgedCase
from samehand.pipeline.config.options import RunOptions
from samehand.pipeline.paths import PathArg, absolute_path, list_corpora, storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText
from samehand.stylometry.core.references import Source
from samehand.stylometry.evaluation.validation import Validation, Validator
from samehand.stylometry.explanation.habits import Habit, searched
from samehand.stylometry.verifier.verdicts import Verdict

CaseSource = PathArg | Mapping[str, Any]
"""A case file, or a mapping with its keys."""
VALIDATION = "validation.json"
WITHOUT_PROPOSITIONS = ("case_number", "examiner")
"""The keys that a case file needs where the command words the propositions itself."""
_LOG = logging.getLogger("samehand")


@dataclass(frozen=True)
class Request:
    """The options ``--validate``, ``--case`` and ``--search``, checked and read."""

    corpus: CorpusListing | None = None
    """The texts to validate on."""
    file: CaseFile | None = None
    command: str = ""
    """The command line that reproduces the statement."""
    terms: Sequence[str] = ()
    """The terms to search the texts for."""


@dataclass(frozen=True)
class Examination:
    """The results of a `Request` for one case."""

    request: Request = Request()
    validation: Validation | None = None
    exhibits: Mapping[str, Exhibit] = field(default_factory=dict)
    """By the SHA-256 of their files."""
    searched: Sequence[Habit] = ()

    @property
    def is_printed(self) -> bool:
        """Whether the case gets a PDF."""
        return bool(self.validation or self.request.file)

    def conclusion(self, verdict: Verdict) -> wording.VerdictWording:
        """Words the verdict on the case's verbal scale, limited to what its validation supports."""
        scale = SCALES[(self.request.file or CaseFile()).scale]
        return wording.word_verdict(verdict, self.validation, scale)

    def to_json(self, verdict: Verdict) -> dict[str, Any]:
        """The fields that ``--json`` gains."""
        fields: dict[str, Any] = {}
        if self.is_printed:
            fields["conclusion"] = self.conclusion(verdict).to_json()
        if self.validation:
            fields["validation"] = self.validation.to_json()
        if self.searched:
            fields["searched"] = list(map(term_json, self.searched))
        return fields

    def page_options(self, judged: JudgedCase) -> dict[str, Any]:
        """The keyword arguments that `case_report` needs: for a statement, given a case file."""
        if self.request.file:
            return self.statement_options(judged)
        return {"validation": self.validation, "searched": self.searched}

    def statement_options(self, judged: JudgedCase) -> dict[str, Any]:
        """Returns the arguments of `case_report` for a statement, with or without a case file."""
        file, verdict_text = self.request.file or CaseFile(), self.conclusion(judged.verdict)
        documents, command = judged.assembled.header.documents, self.request.command
        return {
            "validation": self.validation,
            "searched": self.searched,
            "verbal_scale": SCALES[file.scale],
            "template": statement.TEMPLATE,
            **statement.statement_context(
                judged.verdict, verdict_text, documents, file, self.exhibits, command
            ),
        }


def request_for(
    run_options: RunOptions,
    *,
    validate: bool,
    case: CaseSource | None,
    reference: str | Sequence[str] | None,
    command: str,
    messages: Selection | None = None,
    search: Sequence[str] = (),
) -> Request:
    """Checks the options before any work. ``reference`` has the reference's paths, if any."""
    if (validate or case) and run_options.config.decision != "calibrated":
        raise InputError(
            "--validate and --case need likelihood ratios, and this config only votes; "
            "use the default, or a model"
        )
    corpus = run_options.corpus if validate else None
    if validate and not corpus:
        paths = [reference] if isinstance(reference, str) else reference
        if not paths or paths[0] in (Source.NONE, Source.BATCH):
            raise InputError(
                "--validate builds its problems from texts by other authors, and neither a model "
                "nor a run keeps any; give verify --reference CORPUS, with a folder for each author"
            )
        corpus = list_corpora(paths, labelled=False, messages=messages)
    return Request(corpus, read_case_file(case) if case else None, command, search)


def examine(
    cases: Sequence[JudgedCase], run_options: RunOptions, request: Request
) -> dict[str, Examination]:
    """Carries out ``request`` for each case, and returns the examinations by id."""
    exhibits = _exhibits(cases, request.file) if request.file else {}
    validator = None
    if corpus := request.corpus:
        senders = {document.sender for each in cases for document in each.source.documents}
        texts = read_corpus(storage_for(corpus.path), corpus.without_senders(senders))
        validator = Validator((t for t in texts if isinstance(t, CorpusText)), run_options.judge)
    genres = {digest: exhibit.genre for digest, exhibit in exhibits.items() if exhibit.genre}
    return {
        each.verdict.id: Examination(
            request,
            validator.validate(each.source, each.assembled, each.verdict, genres)
            if validator
            else None,
            exhibits,
            searched(request.terms, each.assembled.case, each.source),
        )
        for each in cases
    }


def validations_json(examinations: Mapping[str, Examination]) -> dict[str, Any]:
    """The content of ``validation.json``: an entry for each validated case, by its id."""
    return {id: each.validation.to_json() for id, each in examinations.items() if each.validation}


def term_json(habit: Habit) -> dict[str, Any]:
    """A term's counts and concordance, as ``docs/examiner.md`` describes them."""
    sides = {
        side: {
            "times": use.times,
            "per_thousand_words": round(use.rate, 2),
            "lines": [{"document": each.document, **each.example._asdict()} for each in use.lines],
        }
        for side, use in zip(("questioned", "known"), habit.uses, strict=True)
    }
    usual = habit.usual and round(habit.usual, 2)
    others = {"usual": usual, "reference_authors": habit.authors, "bound": habit.bound or None}
    return {"term": habit.label, **sides, **others}


def read_case_file(case: CaseSource, required: Sequence[str] = REQUIRED) -> CaseFile:
    """Reads a case file or mapping. Raises `InputError` if a ``required`` key is missing."""
    if isinstance(case, Mapping):
        return case_file_from(case, "case", required)
    path = absolute_path(case)
    storage = storage_for(path)
    if not storage.is_file(path):
        raise InputError(f"{path}: is not a file; --case takes a YAML file that describes the case")
    limits.check_size(path, storage.size(path), limits.YAML_BYTES)
    return parse_case_file(read_bytes(storage, path), path, required)


def _exhibits(cases: Sequence[JudgedCase], file: CaseFile) -> dict[str, Exhibit]:
    hashes = {
        unlabelled_name(each): each.sha256 for case in cases for each in case.source.documents
    }
    named = file.exhibits_of(list(hashes))
    for exhibit in file.exhibits:
        if exhibit.file and exhibit not in named:
            _LOG.warning(
                "warning: %s: the exhibit %s is none of the texts, and is listed as not examined",
                file.path,
                exhibit.file,
            )
    return {digest: each for digest, each in zip(hashes.values(), named, strict=True) if each}
