"""Verifies texts that are in memory, in this process, with the numbers that the pipeline gives."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from samehand.formats.inputs.objects import Text, as_known, as_questioned
from samehand.formats.messages import Selection
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.api.inputs import problems_from, reader
from samehand.pipeline.api.results import Verdicts
from samehand.pipeline.case.examining import term_json
from samehand.pipeline.case.files import MessageSelections
from samehand.pipeline.case.judging import (
    JudgedCase,
    judge_problems,
    references_of_run,
    verdicts_of,
)
from samehand.pipeline.case.pages import evidence_of
from samehand.pipeline.config.loading import NO_FILES, ConfigSource, Overrides
from samehand.pipeline.config.options import (
    IgnoreSource,
    ModelSource,
    ReferenceSource,
    RunOptions,
    resolve_options,
)
from samehand.pipeline.paths import PathArg, absolute_path, storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Problem, Rejection
from samehand.stylometry.core.references import Source
from samehand.stylometry.explanation.habits import Habit, searched
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.verdicts import Verdict


def verify_case(
    known: Text | Iterable[Text],
    questioned: Text,
    *,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    model: ModelSource | None = None,
    reference: ReferenceSource | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    known_sender: str | None = None,
    questioned_sender: str | None = None,
    known_dates: str | None = None,
    questioned_dates: str | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
) -> Verdict:
    """Says whether the author of ``known`` wrote ``questioned``.

    Parameters
    ----------
    known
        One text or several. A ``str`` is a text, and a ``Path`` names a file or a folder.
    questioned
        One text.
    config, overrides, model, language, ignore
        As for `verify_corpus`.
    reference
        As for `verify_corpus`. By default, the model's reference, or else none.
    known_sender, questioned_sender
        Whose messages to take, where a file is a chat or a table of messages.
    known_dates, questioned_dates
        When those messages were sent, as in ``"2025-03-01..2025-03-04"``.
    columns
        A table's headings by role, as in ``{"sender": "Von"}``.
    date_order
        ``"dmy"``, ``"mdy"`` or ``"ymd"``, for a date such as 03/04/25.

    Returns
    -------
    Verdict
        The same verdict that the pipeline gives.

    Raises
    ------
    InputError
        If a text cannot be read or is too short.

    Examples
    --------
    >>> verify_case(Path("essays"), Path("letter.pdf")).log10_lr  # doctest: +SKIP
    """
    reading = dict(columns or {}), date_order
    sides = MessageSelections(
        Selection(known_sender, known_dates, *reading, side="known"),
        Selection(questioned_sender, questioned_dates, *reading, side="questioned"),
    )
    options = {"model": model, "reference": reference, "language": language, "ignore": ignore}
    return _judge_texts(
        known, questioned, sides, config=config, overrides=overrides, **options
    ).verdict


def search_case(
    terms: str | Sequence[str],
    known: Text | Iterable[Text],
    questioned: Text,
    *,
    known_sender: str | None = None,
    questioned_sender: str | None = None,
    **options: Any,
) -> list[dict[str, Any]]:
    """Counts terms in the texts that `verify_case` would measure, as ``--search`` does.

    Parameters
    ----------
    terms
        Words, phrases or marks. A ``*`` beside a letter stands for more letters.
    known, questioned, known_sender, questioned_sender
        As for `verify_case`.
    **options
        Its ``config``, ``overrides``, ``model``, ``reference``, ``language`` and ``ignore``.

    Returns
    -------
    list of dict
        Each term's counts and concordance, as in the field ``searched`` of ``--json``.

    Raises
    ------
    InputError
        If a term is empty, or a text cannot be read or is too short.

    Examples
    --------
    >>> search_case("whilst", essays, letter)[0]["questioned"]["times"]  # doctest: +SKIP
    """
    sides = MessageSelections(
        Selection(known_sender, side="known"), Selection(questioned_sender, side="questioned")
    )
    judged = _judge_texts(known, questioned, sides, **options)
    return list(map(term_json, searched(terms, judged.assembled.case, judged.source)))


def _judge_texts(
    known: Text | Iterable[Text], questioned: Text, sides: MessageSelections, **options: Any
) -> JudgedCase:
    run_options = resolve_options(
        **options, default_source=Source.NONE, unused_keys=NO_FILES, messages=sides.known
    )
    problem = Problem(
        "case",
        tuple(as_known(known, reader(sides.known), sides.known)),
        as_questioned(questioned, reader(sides.questioned), sides.questioned),
    )
    sides.check(problem)
    return _judge_one(problem, run_options.without_senders([problem]))


def _judge_one(
    problem: Problem, run_options: RunOptions, references: References | None = None
) -> JudgedCase:
    judged, rejections = judge_problems([problem], run_options, references)
    if rejections:
        raise InputError(rejections[0].reason)
    return judged[0]


def verify_problems(
    problems: Any,
    *,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    model: ModelSource | None = None,
    reference: ReferenceSource | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
) -> Verdicts:
    """Verifies many problems as `verify_corpus` does, in this process, and writes no file.

    Parameters
    ----------
    problems
        `Problem` records, ``(known, questioned)`` pairs, or a pandas or Arrow table with the
        columns ``known`` (a text or a list of them), ``questioned``, and perhaps ``id`` and
        ``language``.
    config, overrides, model, reference, language, ignore
        As for `verify_corpus`.

    Returns
    -------
    Verdicts
        In the problems' order. A problem with too little text is rejected, with a warning.

    Raises
    ------
    InputError
        If a problem is malformed, or names a file that cannot be read.

    Examples
    --------
    >>> verify_problems([(essays, letter), (essays, note)]).to_pandas()  # doctest: +SKIP
    """
    run_options = resolve_options(
        config,
        overrides,
        model=model,
        reference=reference,
        language=language,
        ignore=ignore,
        unused_keys=NO_FILES,
    )
    verdicts = Verdicts(verdicts_of(problems_from(problems), run_options))
    warn_of_rejections(verdicts.rejections)
    return verdicts


def warn_of_rejections(rejections: list[Rejection]) -> None:
    """Tells the caller of a public function that some problems could not be used."""
    if rejections:
        first = rejections[0]
        message = f"{len(rejections)} problem(s) rejected, such as {first.id}: {first.reason}"
        warnings.warn(message, stacklevel=3)


def case_habits(
    known: Text | Iterable[Text],
    questioned: Text,
    *,
    run: PathArg | None = None,
    ignore: IgnoreSource | None = None,
    search: Sequence[str] = (),
) -> dict[str, Any]:
    """The habits that a case's report shows, or the concordances of your own terms.

    Parameters
    ----------
    known, questioned, ignore
        As for `verify_case`.
    run
        The folder of a run whose stored reference is to be used. Without it there is none.
    search
        Terms to count, in place of the habits.

    Returns
    -------
    dict
        The lists ``shared``, ``differing`` and ``searched``, and the number of the reference's
        ``authors``. Each entry is as `search_case` gives it, with a ``description``.

    Raises
    ------
    InputError
        If a text cannot be read or is too short.

    Examples
    --------
    >>> case_habits(Path("essays"), Path("letter.pdf"))["shared"][0]  # doctest: +SKIP
    {'description': '“whilst” rather than “while”', 'term': 'whilst', ...}
    """
    run_options, references = resolve_options(reference=Source.NONE, ignore=ignore), None
    if run:
        path = absolute_path(run)
        record = RunFolder(storage_for(path), path).record()
        if record.get("references"):
            references = references_of_run(path, record)
    read = reader()
    problem = Problem("case", tuple(as_known(known, read)), as_questioned(questioned, read))
    judged = _judge_one(problem, run_options, references)
    habits = None if search else evidence_of(judged, run_options.judge).habits
    return {
        "shared": _described(habits.agreeing if habits else ()),
        "differing": _described(habits.differing if habits else ()),
        "searched": _described(searched(search, judged.assembled.case, judged.source)),
        "authors": habits.authors if habits else 0,
    }


def _described(habits: Iterable[Habit]) -> list[dict[str, Any]]:
    return [{"description": each.words, **term_json(each)} for each in habits]
