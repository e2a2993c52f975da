"""The job behind ``samehand study``."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.corpus import list_corpus
from samehand.formats.inputs.feature_table import is_feature_table
from samehand.formats.outputs.study import STUDY, file_names
from samehand.formats.parsing.language_codes import language_code
from samehand.pipeline.jobs.running import output_folder, run_job
from samehand.pipeline.paths import PathArg, absolute_path
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.study.groups import choose_authors, choose_test_works, works_of
from samehand.stylometry.tasks.study.settings import StudySettings, unused_options
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.study import CorpusToGroups, RunGrid, StageStudy, TablesToGroups


def study(
    corpus: PathArg,
    out: PathArg,
    *,
    authors: Sequence[Sequence[str]] = (),
    test_works: Sequence[str] = (),
    test_table: PathArg | None = None,
    language: str | None = None,
    execution: Execution | None = None,
    **options: Any,
) -> dict[str, Any] | None:
    """Compares cross-validation with accuracy on held-out works, as in Baron (2016).

    Parameters
    ----------
    corpus
        Texts by author, or a feature table in CSV or ARFF.
    out
        The folder for the results.
    authors
        Groups of authors to tell apart; results are averaged over the groups. By default, all.
    test_works
        The works to hold out. By default, a seeded third of each author's.
    test_table
        The test set, if ``corpus`` is a feature table.
    language, execution
        As for `verify_corpus`.
    **options
        The fields of `StudySettings`, which are named after the command's flags.

    Returns
    -------
    dict or None
        The content of ``study.json``; None if the job was only submitted.

    Raises
    ------
    InputError
        If the input cannot be used, as when an author has only one work.
    RunError
        If the job fails.

    Examples
    --------
    >>> study("novels/", "out/", classifiers=["knn"])["summary"]["gap"]  # doctest: +SKIP
    """
    settings = StudySettings(**options)
    if language is not None and language_code(language) is None:
        raise InputError(f"{language!r} names no language; give a code such as en")
    path, notes = absolute_path(corpus), []
    test_path = None if test_table is None else absolute_path(test_table)
    read: beam.PTransform
    is_table = is_feature_table(BeamStorage(), path)
    if is_table:
        read = TablesToGroups(path, test_path, authors, test_works, settings.seed)
    elif test_path:
        raise InputError("--test-table goes with a feature table; for a corpus, use --test-works")
    else:
        listing = list_corpus(BeamStorage(), path)
        pairs = [(entry.author or "", entry.work) for entry in listing.entries]
        authors = choose_authors(sorted({author for author, _ in pairs}), authors)
        works = works_of(pairs, authors)
        choose_test_works(works, test_works, settings.seed)  # Fails before any text is read.
        listing = replace(listing, entries=[e for e in listing.entries if e.author in works])
        read = CorpusToGroups(listing, authors, test_works, settings, language_code(language))
        notes = list(listing.notes)
    given = {**options, "language": language}
    notes += [
        f"--{name.replace('_', '-')} has no effect: {reason}"
        for name, reason in unused_options(settings, is_table).items()
        if given.get(name)
    ]
    folder = output_folder(absolute_path(out), file_names(max(1, len(authors))))

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        groups, sources = pipeline | read
        fits = groups | RunGrid(settings)
        return (groups, fits, sources) | StageStudy(folder, settings, notes)

    choices = {"authors": authors, "test_works": test_works, "test_table": test_path}
    record = {
        "command": "study",
        "input": path,
        "seed": settings.seed,
        "config": {**asdict(settings), **choices, "language": language},
    }
    execution = execution or Execution()
    if not is_table:
        execution.check_memory(listing.approximate_bytes)
    finished = run_job(build, folder, record, execution)
    return folder.read_json(STUDY) if finished else None
