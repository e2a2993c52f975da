"""The job behind ``samehand attribute``."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.collection import list_questioned
from samehand.formats.outputs.attribute import ATTRIBUTIONS, NAMES
from samehand.formats.storage.files import join
from samehand.formats.storage.run_folder import RunFolder, json_bytes
from samehand.pipeline.case.attributed import validation_corpus
from samehand.pipeline.case.examining import (
    VALIDATION,
    WITHOUT_PROPOSITIONS,
    CaseSource,
    read_case_file,
)
from samehand.pipeline.case.explaining import explain
from samehand.pipeline.case.pages import page_names
from samehand.pipeline.config.loading import UNUSED_IN_ATTRIBUTE, ConfigSource, Overrides
from samehand.pipeline.config.options import (
    IgnoreSource,
    ModelSource,
    ReferenceSource,
    resolve_options,
)
from samehand.pipeline.jobs.running import output_folder, read_results, reference_for, run_job
from samehand.pipeline.paths import PathArg, absolute_path, absolute_paths, list_corpora
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.references import Source
from samehand.stylometry.tasks.attribution.candidates import check_candidates, with_default_method
from samehand.transforms.attribute import Attribute, WriteAttributions
from samehand.transforms.io.read import ReadCorpus
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.io.write import WriteReference

_MAX_STATEMENTS = 10
_LOG = logging.getLogger("samehand")


def attribute(
    candidates: PathArg | Iterable[PathArg],
    questioned: PathArg | Sequence[PathArg],
    out: PathArg,
    *,
    open_set: bool = False,
    validate: bool = False,
    case: CaseSource | None = None,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    model: ModelSource | None = None,
    reference: ReferenceSource | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    execution: Execution | None = None,
) -> dict[str, Any] | None:
    """Runs the job on files. `samehand.pipeline.attribute` describes its arguments and result."""
    run_options = resolve_options(
        config,
        overrides,
        model=model,
        reference=reference,
        language=language,
        ignore=ignore,
        unused_keys=UNUSED_IN_ATTRIBUTE,
    )
    if reference is None and not model:  # Even if the config's own methods use no reference.
        run_options = replace(run_options, source=Source.BATCH)
    used = replace(run_options, config=with_default_method(run_options.config))
    corpus = list_corpora(candidates)
    check_candidates(len({entry.author for entry in corpus.entries}), corpus.path)
    paths = absolute_paths(questioned)
    asked, unopened = list_questioned(BeamStorage(), paths)
    corpus = replace(corpus, notes=[*corpus.notes, *asked.notes])
    has_statements = validate or bool(case)
    open_set = open_set or has_statements
    if case:  # Both are checked before the ranking, which may take long.
        read_case_file(case, WITHOUT_PROPOSITIONS)
    if validate:
        validation_corpus(corpus, run_options.corpus)
    folder = output_folder(absolute_path(out), [*NAMES, VALIDATION] if validate else NAMES)

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        known, unread_known = pipeline | "ReadCandidates" >> ReadCorpus(corpus)
        unknown, unread = pipeline | "ReadQuestioned" >> ReadCorpus(asked)
        references = reference_for(pipeline, used, known)
        found = (known, unknown) | Attribute(
            run_options.config,
            open_set=open_set,
            reference=references or Source.NONE,
            source=run_options.source,
            place=corpus.path,
            keep_details=True,
        )
        broken = pipeline | "Unopened" >> beam.Create(unopened)
        lost = (unread_known, unread, found.prepared.rejections, broken) | beam.Flatten()
        ids = [entry.work for entry in asked.entries]
        staged = (found, lost) | WriteAttributions(folder, corpus, ids, run_options.config.families)
        if not references:
            return staged
        return (staged, references | WriteReference(folder)) | "Files" >> beam.Flatten()

    record = {
        "command": "attribute",
        "input": corpus.path,
        "candidates": corpus.paths,
        "inputs": paths,
        "open_set": open_set,
        "keeps_reference": True,
        **run_options.record(),
    }
    size = corpus.approximate_bytes + asked.approximate_bytes + run_options.reference_bytes
    if not run_job(build, folder, record, execution or Execution(), size):
        return None
    result = read_results(folder, "attributions", ATTRIBUTIONS)
    if has_statements:
        result["statements"] = _statements(folder, result["attributions"], validate, case)
    return result


def _statements(
    folder: RunFolder, rows: list[dict[str, Any]], validate: bool, case: CaseSource | None
) -> dict[str, Any]:
    """Writes the statements on the first texts, as `explain` does, and ``validation.json``."""
    statements: dict[str, Any] = {}
    for id, name in page_names(row["id"] for row in rows[:_MAX_STATEMENTS]).items():
        try:
            found = explain(folder.path, id, join(folder.path, name), validate=validate, case=case)
        except InputError as error:
            if len(rows) == 1:
                raise
            _LOG.warning("warning: no statement was written: %s", error)
            continue
        keys = "report", "pdf", "conclusion", "validation", "suspects"
        statements[id] = {key: value for key, value in found.to_json().items() if key in keys}
    if len(rows) > _MAX_STATEMENTS:
        note = "note: the first %d texts have a statement; for another, run samehand explain"
        _LOG.warning(note, _MAX_STATEMENTS)
    if validate:
        validations = {
            f"{id}: {each['author']}": each["validation"]
            for id, statement in statements.items()
            for each in statement["suspects"]
        }
        folder.add(VALIDATION, json_bytes(validations))
    return statements
