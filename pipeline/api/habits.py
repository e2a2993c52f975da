"""A case's habits and concordances as data."""

from collections.abc import Iterable, Sequence
from typing import Any

from samehand.formats.inputs.objects import Text, as_known, as_questioned
from samehand.formats.storage.run_folder import RunFolder
from samehand.formats.stored.model import stored_references
from samehand.pipeline.api.problems import reader
from samehand.pipeline.case.examining import term_json
from samehand.pipeline.case.judging import judge_problems, references_in
from samehand.pipeline.config.choices import choose
from samehand.pipeline.config.ignoring import IgnoreSource
from samehand.pipeline.places import Place, located, storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Problem
from samehand.stylometry.core.references import Source
from samehand.stylometry.evidence.gathering import gather
from samehand.stylometry.evidence.habits import Habit, searched


def case_habits(
    known: Text | Iterable[Text],
    questioned: Text,
    *,
    run: Place | None = None,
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
    choices, references = choose(reference=Source.NONE, ignore=ignore), None
    if run:
        path = located(run)
        record = RunFolder(storage_for(path), path).record()
        if stored := stored_references(path, record.get("references", {})):
            references = references_in(record["reference"]["source"], stored)
    read = reader(None)
    problem = Problem("case", tuple(as_known(known, read)), as_questioned(questioned, read))
    found, rejections = judge_problems([problem], choices, references)
    if rejections:
        raise InputError(rejections[0].reason)
    judged, habits = found[0], None
    case, verdict, source = judged.assembled.case, judged.verdict, judged.source
    if not search:
        habits = gather(
            judged.assembled.problem, case, verdict, choices.judge, shading=False, source=source
        ).habits
    return {
        "shared": _described(habits.agreeing if habits else ()),
        "differing": _described(habits.differing if habits else ()),
        "searched": _described(searched(search, case, source)),
        "authors": habits.authors if habits else 0,
    }


def _described(habits: Iterable[Habit]) -> list[dict[str, Any]]:
    return [{"description": each.words, **term_json(each)} for each in habits]
