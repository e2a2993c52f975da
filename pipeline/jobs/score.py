"""The job behind ``samehand score``."""

import re
from typing import Any

from samehand.formats.inputs.truth import read_answers, read_truth
from samehand.formats.outputs.results import VERDICTS_JSONL, jsonl_names
from samehand.formats.parsing.language_codes import language_code
from samehand.formats.parsing.structured import json_records, load_json
from samehand.formats.storage.files import join, read_bytes
from samehand.formats.storage.listing import parent
from samehand.formats.storage.run_folder import RECORD
from samehand.pipeline.paths import PathArg, absolute_path, storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.evaluation.metrics import log10_odds
from samehand.stylometry.evaluation.summary import Outcome, summarize, truth_mismatches
from samehand.stylometry.verifier.verdicts import NO_ANSWER

# PAN's ids name their language, or in 2014 their corpus. DE is left out: it was Dutch essays.
_PAN_ID = re.compile(r"(EN|EE|GR|SP|DU|DR)\d+")
_PAN_CORPORA = {"EE": "en", "DR": "nl"}


def score(answers: PathArg, truth: PathArg) -> dict[str, Any]:
    """Computes the metrics of an answers file, from samehand or any other system.

    As at PAN, a problem without an answer counts as undecided. For Cllr, scores are read as
    probabilities at even prior odds.

    Parameters
    ----------
    answers
        A file of ids and scores, in any of PAN's formats.
    truth
        A file of ids and true answers. It defines the set of problems.

    Returns
    -------
    dict
        As in ``summary.json``.

    Raises
    ------
    InputError
        If a file cannot be parsed, or the two share no id.

    Examples
    --------
    >>> score("out/answers.txt", "truth.txt")["overall"]["auc"]  # doctest: +SKIP
    """
    answers, truth = absolute_path(answers), absolute_path(truth)
    scores = read_answers(storage_for(answers), answers)
    labels = read_truth(storage_for(truth), truth)
    if not scores.keys() & labels.keys():
        raise InputError(f"{answers}: none of its ids is in {truth}")
    unmatched = truth_mismatches(scores.keys(), labels.keys())
    scores = {id: scores.get(id, NO_ANSWER) for id in labels}
    languages = _languages_beside(answers) or _languages_in_ids(list(scores))
    odds = log10_odds(list(scores.values())).tolist()
    outcomes = [
        Outcome(id, value, log10_lr, languages.get(id))
        for (id, value), log10_lr in zip(scores.items(), odds, strict=True)
    ]
    return summarize(outcomes, [], labels) | {"truth": unmatched}


def _languages_beside(answers: str) -> dict[str, str | None]:
    folder, storage = parent(answers), storage_for(answers)
    try:
        names = [VERDICTS_JSONL]
        if storage.is_file(record := join(folder, RECORD)):
            names = jsonl_names(load_json(read_bytes(storage, record), record)["files"])
        paths = filter(storage.is_file, (join(folder, name) for name in names))
        return {
            verdict["id"]: language_code(verdict["language"])
            for path in paths
            for _, verdict in json_records(read_bytes(storage, path).decode("utf-8-sig"), path)
        }
    except (ValueError, KeyError, TypeError):  # Someone else's file of that name.
        return {}


def _languages_in_ids(ids: list[str]) -> dict[str, str | None]:
    if not all(map(_PAN_ID.fullmatch, ids)):
        return {}
    return {id: _PAN_CORPORA.get(id[:2]) or language_code(id[:2]) for id in ids}
