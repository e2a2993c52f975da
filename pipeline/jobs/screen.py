"""The job behind ``samehand screen``."""

from collections.abc import Iterable, Mapping
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.roster import list_class, read_confirmed
from samehand.formats.outputs.screen import NAMES, SCREENING_JSONL
from samehand.pipeline.config.options import IgnoreSource, ReferenceSource, resolve_options
from samehand.pipeline.jobs.running import output_folder, read_results, reference_for, run_job
from samehand.pipeline.paths import PathArg, absolute_path, absolute_paths
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.references import Source
from samehand.stylometry.tasks.screening.section import sections_of
from samehand.stylometry.tasks.screening.students import problems_of
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.screen import (
    FindSharedPassages,
    GroupIntoSections,
    ReadClass,
    ScreenSections,
    WriteCases,
    WriteScreening,
)

_MAX_FALSE_ALARMS = 0.5
# The number of workers follows the input's size. A hand-in and its page count as this much.
_BYTES_A_HAND_IN = 50_000


def screen(
    known: PathArg | Iterable[PathArg],
    questioned: PathArg | Iterable[PathArg],
    out: PathArg,
    *,
    false_alarms: float = 0.05,
    names: PathArg | None = None,
    reference: ReferenceSource | None = None,
    ignore: IgnoreSource | None = None,
    language: str | None = None,
    execution: Execution | None = None,
) -> dict[str, Any] | None:
    """Ranks a class's hand-ins by how unlike their students' earlier work they are.

    Parameters
    ----------
    known, questioned
        The earlier work and the hand-ins. Each is one corpus or several, such as a download for
        each assignment.
    out
        The folder for the results.
    false_alarms
        The share of honest hand-ins that may be flagged; above 0, and 0.5 at most.
    names
        An earlier run's ``names.csv``, with a yes beside each pair that is one student.
    reference
        Texts by other people, which replace the class's own as the reference.
    ignore, language, execution
        As for `verify_corpus`.

    Returns
    -------
    dict or None
        What ``summary.json`` holds, and the rows under ``screening``. None if the job was only
        submitted. `explain` makes the pages for a hearing from ``out``.

    Raises
    ------
    InputError
        If the input cannot be used.

    Examples
    --------
    >>> screen(["week-1.zip", "week-2.zip"], "week-3.zip", "out")["flagged"]  # doctest: +SKIP
    4
    """
    if not (isinstance(false_alarms, int | float) and 0 < false_alarms <= _MAX_FALSE_ALARMS):
        raise InputError(
            f"--false-alarms is a fraction above 0 and up to {_MAX_FALSE_ALARMS}, such as 0.05 "
            f"for 5%; got {false_alarms!r}"
        )
    run_options = resolve_options(reference=reference, ignore=ignore, language=language)
    sources, asked = (list(dict.fromkeys(absolute_paths(each))) for each in (known, questioned))
    if not (sources and asked):
        raise InputError("no earlier work or no hand-ins were given; name a folder or a download")
    confirmed = read_confirmed(BeamStorage(), absolute_path(names)) if names else []
    roster = list_class(BeamStorage(), sources, asked, confirmed)
    folder = output_folder(absolute_path(out), NAMES)
    settings, judge, source = run_options.config, run_options.judge, run_options.source
    record: Mapping[str, Any] = {
        "command": "screen",
        "input": roster.hand_ins.path,
        "known": sources if len(sources) > 1 else sources[0],
        "inputs": [*sources, *asked],
        "false_alarms": false_alarms,
        "confirmed_names": [each._asdict() for each in confirmed],
        **run_options.record(),
    }

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        students, unread = pipeline | ReadClass(roster, settings)
        batch = students | beam.FlatMap(problems_of) if source == Source.BATCH else None
        references = reference_for(pipeline, run_options, batch)
        numbers = sections_of(roster.hand_ins_by_student())
        dossiers, reports = (
            students
            | FindSharedPassages(numbers, settings.ignored)
            | GroupIntoSections(numbers)
            | ScreenSections(settings, references, false_alarms)
        )
        findings = dossiers | WriteCases(folder, record, judge, references, source)
        writer = WriteScreening(folder, record, roster.notes, roster.suggestions, references)
        return (findings, reports, unread) | writer

    size = _BYTES_A_HAND_IN * len(roster.hand_ins.entries) + run_options.reference_bytes
    if not run_job(build, folder, record, execution or Execution(), size):
        return None
    return read_results(folder, "screening", SCREENING_JSONL)
