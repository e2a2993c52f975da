"""The job behind ``samehand train``."""

import importlib.util
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from samehand.formats.inputs.training_sources import TrainingSource, training_sources
from samehand.formats.persistence.locks import locked_output
from samehand.formats.reports.model_card import model_card
from samehand.formats.storage.files import LocalStorage
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.paths import PathArg, absolute_path
from samehand.pipeline.status import Status
from samehand.pipeline.version import VERSION
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.training import assessment
from samehand.stylometry.training.corpus import Text, by_source, preprocess_corpus
from samehand.stylometry.training.rebuild import PreparedTraining, prepare
from samehand.stylometry.verifier.settings import VerifierSettings


def train(corpora: PathArg, out: PathArg, *, seed: int = 0, workers: int = 1) -> dict[str, Any]:
    """Rebuilds the default model from the corpora that its ``sources.yaml`` lists.

    Parameters
    ----------
    corpora
        The folder that holds them.
    out
        A folder for the model's files. The package reads those in its ``configs/model``.
    seed
        Seeds every draw. The number of ``workers`` changes nothing but the time.

    Returns
    -------
    dict
        The run's record, with the held-out authors' AUC and Cllr under ``held_out``.

    Raises
    ------
    InputError
        If a corpus is missing, JAX is not installed, or ``out`` holds what may not be replaced.
    """
    if not all(map(importlib.util.find_spec, ("jax", "optax"))):
        raise InputError("training needs JAX and Optax; install samehand with its extra, [train]")
    folder = RunFolder(LocalStorage(), absolute_path(out))
    folder.check([])
    with locked_output(folder):
        folder.check_replaceable("train")
        sources = training_sources()
        parts = [source.split(source.read(Path(corpora))) for source in sources]
        training = prepare([text for fitted, _ in parts for text in fitted], seed, workers)
        files, accuracy = model_files(training, sources, parts)
        record = {"version": VERSION, "command": "train", "seed": seed, "status": int(Status.DONE)}
        record["held_out"] = {each.source: each.figures for each in accuracy}
        try:
            folder.publish([folder.stage(name, data) for name, data in files.items()], record)
        except BaseException:
            folder.discard()
            raise
    return record


def model_files(
    training: PreparedTraining,
    sources: Sequence[TrainingSource],
    parts: Sequence[tuple[list[Text], list[Text]]],
) -> tuple[dict[str, bytes], list[assessment.Accuracy]]:
    """Returns the model's files by name, and its accuracy on the held-out authors."""
    model, fitted = training.model(), by_source(training.corpus.texts)
    signature = VerifierSettings().signature(("hand",), fingerprints=[model.digest])
    calibrations = assessment.calibrations(model, training.examples, signature)
    regressions = assessment.interval_regressions(model, fitted, training.seed)

    pairs = list(zip(sources, parts, strict=True))
    known = {
        text.source: source.known for source, (_, out) in pairs for text in out if source.known
    }
    held_out = by_source(
        preprocess_corpus([t for _, out in parts for t in out if t.source in known])
    )
    accuracy = [
        assessment.held_out_accuracy(model, texts, fitted[name], known[name])
        for name, texts in held_out.items()
    ]
    used = [(source, len({t.author for t in own}), len(own)) for source, (own, _) in pairs]
    texts = {
        "calibration.json": json.dumps({"format": 1, "calibrations": [*map(asdict, calibrations)]}),
        "intervals.json": json.dumps(regressions),
        "MODEL_CARD.md": model_card(model, training.seed, used, accuracy),
    }
    files = {name: model.read(name) for name in model.contents}
    return files | {name: f"{text.strip()}\n".encode() for name, text in texts.items()}, accuracy
