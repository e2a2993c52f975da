"""The job behind ``samehand attribute``."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.questioned import list_questioned
from samehand.formats.outputs.attribution_folder import ATTRIBUTIONS, NAMES
from samehand.formats.outputs.results import SUMMARY
from samehand.formats.storage.files import join, read_bytes
from samehand.pipeline.config.choices import (
    ModelSource,
    ReferenceSource,
    choose,
)
from samehand.pipeline.config.effects import idle_in_attribute
from samehand.pipeline.config.ignoring import IgnoreSource
from samehand.pipeline.config.loading import ConfigSource, Overrides
from samehand.pipeline.jobs.running import output_folder, run_job
from samehand.pipeline.jobs.verifying import verify_step
from samehand.pipeline.places import Place, all_located, corpus_at, located
from samehand.pipeline.runners import Execution
from samehand.pipeline.status import Status
from samehand.stylometry.attribution.plan import check_candidates
from samehand.stylometry.core.errors import InputError
from samehand.transforms.attribution.own_prose import KeepOwnTexts
from samehand.transforms.attribution.rank import (
    FitRanker,
    GrowTree,
    PlanAttribution,
    PrepareTexts,
    RankCandidates,
    TryHeldOutWorks,
)
from samehand.transforms.attribution.reasons import GiveReasons
from samehand.transforms.attribution.shortlist import Shortlist
from samehand.transforms.attribution.write import WriteAttributions
from samehand.transforms.io.read import ReadCorpus
from samehand.transforms.io.storage import BeamStorage


def attribute(
    candidates: Place | Iterable[Place],
    questioned: Place | Sequence[Place],
    out: Place,
    *,
    open_set: bool = False,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    model: ModelSource | None = None,
    reference: ReferenceSource | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    execution: Execution | None = None,
) -> dict[str, Any] | None:
    """Ranks the authors of the corpus ``candidates`` for each questioned file, into ``out``.

    With ``open_set`` the verifier checks the best of them, using ``model`` and ``reference``.
    Returns what ``summary.json`` holds and the ``attributions``, or None if the job was only
    submitted. Raises `InputError` for input that cannot be used.
    """
    if (model or reference is not None) and not open_set:
        raise InputError("--model and --reference serve the verifier; add --open-set")
    choices = choose(
        config,
        overrides,
        model=model,
        reference=reference,
        language=language,
        ignore=ignore,
        idle=idle_in_attribute(open_set),
    )
    settings = choices.config
    if open_set and settings.decision != "calibrated":
        raise InputError("--open-set needs likelihood ratios, and this config only votes")
    corpus = corpus_at(candidates)
    check_candidates(list({entry.author or "" for entry in corpus.entries}), corpus.path)
    paths = all_located(questioned)
    asked, unopened = list_questioned(BeamStorage(), paths)
    folder = output_folder(located(out), NAMES)

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        known, unread_known = pipeline | "ReadCandidates" >> ReadCorpus(corpus)
        unknown, unread = pipeline | "ReadQuestioned" >> ReadCorpus(asked)
        texts, unusable = (known, unknown) | "Texts" >> beam.Flatten() | PrepareTexts(settings)
        texts, not_own = texts | KeepOwnTexts(settings)
        lost = [
            unread_known,
            unread,
            unusable,
            not_own,
            pipeline | "Unopened" >> beam.Create(unopened),
        ]
        left_out = lost | "LeftOut" >> beam.Flatten()
        plan, facts, copies = (texts, left_out) | PlanAttribution(corpus.path, settings.seed)
        ranker, parts = (texts, plan) | FitRanker(settings.families)
        trials = (texts, plan, facts, ranker, parts) | TryHeldOutWorks()
        scores = (texts, ranker) | RankCandidates()
        tree = (texts, plan, facts, ranker, parts) | GrowTree(e.work for e in asked.entries)
        if open_set:
            problems, passages = (texts, plan, scores) | Shortlist()
            # Here "the batch" is the candidates' texts, less those of the one being verified.
            verify = verify_step(pipeline, choices, batch=passages, normalized=True)
            verdicts, failed = problems | verify
            left_out = (left_out, failed) | "Rejections" >> beam.Flatten()
        else:
            verdicts = pipeline | "NoVerdicts" >> beam.Create([])
        reasons = (texts, plan, scores) | GiveReasons(settings.families)
        found = plan, facts, copies, trials, scores, verdicts, tree, left_out, reasons
        return found | WriteAttributions(
            folder,
            corpus,
            open_set=open_set,
            short_words=settings.short_words,
            rejected_status=int(Status.SOME_REJECTED),
        )

    record = {
        "command": "attribute",
        "input": corpus.path,
        "candidates": corpus.paths,
        "inputs": paths,
        "open_set": open_set,
        **choices.record(),
    }
    size = corpus.approximate_bytes + asked.approximate_bytes + choices.reference_bytes
    if not run_job(build, folder, record, execution or Execution(), size):
        return None
    lines = read_bytes(folder.storage, join(folder.path, ATTRIBUTIONS)).splitlines()
    return {**folder.read_json(SUMMARY), "attributions": list(map(json.loads, lines))}
