"""The job behind ``samehand tune``."""

from dataclasses import asdict
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.problem_sets import Survey
from samehand.formats.outputs.tune import NAMES, TUNING
from samehand.pipeline.config.loading import (
    Config,
    ConfigSource,
    Overrides,
    check_unused_keys,
    keys_unused_by_methods,
    load_config,
    override_dict,
)
from samehand.pipeline.config.options import resolve_config
from samehand.pipeline.jobs.running import output_folder, run_job, survey_problems
from samehand.pipeline.paths import PathArg, absolute_path
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.references import Source
from samehand.stylometry.tasks.tuning.grid import Grid
from samehand.stylometry.tasks.tuning.search import TuningSettings
from samehand.transforms.io.read import ReadProblems, ReadTruth
from samehand.transforms.tune import Evolve, ScoreTestSet, TabulateRatios, WriteTuning
from samehand.transforms.verify import Normalize


def tune(
    problems: PathArg,
    out: PathArg,
    *,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    truth: PathArg | None = None,
    test: PathArg | None = None,
    test_truth: PathArg | None = None,
    language: str | None = None,
    seed: int | None = None,
    execution: Execution | None = None,
    **options: Any,
) -> dict[str, Any] | None:
    """Searches for the k-NN verifier's best settings, with a nested cross-validated estimate.

    Parameters
    ----------
    problems
        A labelled problem set.
    out
        The folder for the tuned ``config.yaml`` and the results.
    config, overrides
        The starting config; ``paper`` by default.
    truth, language, execution
        As for `verify_corpus`.
    test, test_truth
        Another problem set and its truth file, scored only after the search.
    seed
        Seeds the search and the folds.
    **options
        The fields of `TuningSettings`: ``budget``, ``folds``, ``metric`` and ``caution``.

    Returns
    -------
    dict or None
        The content of ``tuning.json``; None if the job was only submitted.

    Raises
    ------
    InputError
        If the problems have no labels, or the config is not a k-NN one.
    RunError
        If the job fails.

    Examples
    --------
    >>> tune("training/", "tuned/", budget=2000)["nested"]["final"]  # doctest: +SKIP
    """
    settings = TuningSettings(**options)
    overrides = override_dict(overrides)
    start = resolve_config(config or "paper", overrides, language)
    start = start if seed is None else load_config(start, {"seed": seed})
    grid = Grid(start)
    # The keys for outputs and alerts act later, since the tuned config keeps them.
    unused = check_unused_keys(start, overrides, keys_unused_by_methods(start, Source.NONE))
    if test_truth and not test:
        raise InputError("--test-truth goes with --test")
    found, trial = (
        survey_problems(problems, truth),
        survey_problems(test, test_truth) if test else None,
    )
    if not found.has_truth:
        raise InputError(f"{found.path}: has no truth file to tune on; name one with --truth")
    folder = output_folder(absolute_path(out), NAMES)

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        cleaned, labels, unusable = _read(pipeline, found, start, "")
        tables, failed = cleaned | TabulateRatios(grid)
        training, searches = (tables, labels) | Evolve(grid, settings, found.path)
        rejections = (*unusable, failed) | "Rejections" >> beam.Flatten()
        gathered: tuple[Any, ...] = (training, searches, cleaned, labels, rejections)
        if trial:
            cleaned, labels, unusable = _read(pipeline, trial, start, "Test")
            tested, failed = (cleaned, searches) | ScoreTestSet(grid)
            gathered += (tested, labels, (*unusable, failed) | "TestRejections" >> beam.Flatten())
        return gathered | WriteTuning(folder, grid, settings)

    record = {
        "command": "tune",
        "inputs": [each.path for each in (found, trial) if each],
        "truth": found.truth,
        "config": start.model_dump(mode="json"),
        "search": asdict(settings),
        "seed": start.seed,
        "unused_settings": list(unused),
    }
    execution = execution or Execution()
    execution.check_memory(sum(each.approximate_bytes for each in (found, trial) if each))
    finished = run_job(build, folder, record, execution)
    return folder.read_json(TUNING) if finished else None


def _read(pipeline: beam.Pipeline, found: Survey, start: Config, label: str) -> tuple[Any, ...]:
    """A set's normalized problems, its truth, and its PCollections of rejections."""
    read, unread = pipeline | f"Read{label}Problems" >> ReadProblems(found)
    cleaned, unusable = read | f"Normalize{label}" >> Normalize(start)
    return cleaned, pipeline | f"Read{label}Truth" >> ReadTruth(found), (unread, unusable)
