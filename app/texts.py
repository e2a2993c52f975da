"""A stored text: how it is measured, shown and changed."""

import re
import threading
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from samehand import pipeline
from samehand.app.store import Record, Store
from samehand.pipeline import InputError

_API_LOCK = threading.RLock()
"""Held around each call of the Python API in the server, whose caches are not thread-safe."""
LIST_COLUMNS = (
    "texts.id, texts.project_id, texts.name, sha256, words, fault, changes, texts.version, "
    "texts.assignment_id, student_id, flagged, decision, role, author, label, description, "
    "sender, period"
)
"""The columns that lists need, which are all but the text itself."""


def warm_up() -> None:
    """Loads what the first page with a text would otherwise wait for."""
    with _API_LOCK:
        pipeline.mark_text(pipeline.SavedText(name="", text="The first page is a quick one."))


def saved_text(text: Record) -> Any:
    """Builds a row's `SavedText`, with its current name and the user's changes."""
    with _API_LOCK:
        fields = {**text["content"], "name": text["name"], "changes": text["changes"]}
        return pipeline.SavedText.model_validate(fields)


def mark_left_out(text: Record, ignored: Sequence[str] = ()) -> Record:
    """Calls `mark_text` on a row, to count its words and find what is not measured."""
    with _API_LOCK:
        ignore = [pipeline.Document("The text to ignore", each) for each in ignored if each]
        return dict(pipeline.mark_text(saved_text(text), ignore=ignore))


def columns_for(content: Record) -> Record:
    """Builds the columns of a new row from a `SavedText`'s fields."""
    row = {key: content.get(key, "") for key in ("name", "sha256", "sender")}
    row["content"] = content
    return row | {"words": mark_left_out(row | {"changes": []})["words"]}


def documents(store: Store, inputs: Sequence[Record], role: str, author: str = "") -> list[Any]:
    """Loads a run's texts of one role, and optionally one author, as they were when it began."""
    chosen = (each for each in inputs if each["role"] == role and author in ("", each["author"]))
    return [saved_text(store.get("texts", each["id"]) | each).document() for each in chosen]


def habits(store: Store, run: Record, known: list[Any], questioned: Any, term: str = "") -> Record:
    """Compares two sides' habits, or searches for ``term``, with the run's reference if kept."""
    result = store.folder(run["id"]) / "result"
    with _API_LOCK:
        ignore = documents(store, run["inputs"], "ignored")
        prompts = run["settings"].get("prompts", [])
        ignore += [pipeline.Document("The prompt", each) for each in prompts]
        options: Record = {"ignore": ignore, "search": [term] if term else []}
        if (result / "run.json").exists():
            options["run"] = result
        return dict(pipeline.case_habits(known, questioned, **options))


def paragraphs(text: Record, left_out: Sequence[Record]) -> Iterator[Record]:
    """Yields each paragraph's span and its ``pieces``, which are runs of text with one ``mark``."""
    body = text["content"]["text"]
    changes = [
        {**each, "end": each["start"] + len(each["passage"]), "number": number}
        for number, each in enumerate(text["changes"])
        if each["start"] is not None
    ]
    marks = [*reversed(changes), *({**each, "action": "cut"} for each in left_out)]
    # A chat has a message a line. Elsewhere a line may be part of a wrapped paragraph.
    pattern = r"\S.*(?:\n[^\S\n]*\S.*)*" if re.search(r"\S\n\s*\n\s*\S", body) else r"\S.*"
    for found in re.finditer(pattern, body):
        start, end = found.span()
        here = [each for each in marks if each["start"] < end and each["end"] > start]
        edges = {min(max(each[side], start), end) for each in here for side in ("start", "end")}
        pieces = []
        for first, last in pairwise(sorted({start, end, *edges})):
            mark = next((each for each in here if each["start"] <= first < each["end"]), None)
            is_last = mark and not body[last : mark["end"]].strip()
            pieces.append({"text": body[first:last], "mark": mark, "is_last": is_last})
        is_measured = any(not each["mark"] and re.search(r"\w", each["text"]) for each in pieces)
        yield {"start": start, "end": end, "pieces": pieces, "is_measured": is_measured}


def span_of(body: str, passage: str) -> tuple[int, int]:
    """Locates a passage that a user copied, ignoring differences in white space."""
    words = passage.split()
    found = list(re.finditer(r"\s+".join(map(re.escape, words)), body)) if words else []
    if not found:
        raise InputError("That passage is not in the text. Copy it exactly as it stands.")
    if len(found) > 1:
        raise InputError("That passage is in the text several times. Copy a few more words.")
    return found[0].span()


def with_change(text: Record, action: str, start: int, end: int) -> list[Record]:
    """Returns the text's changes plus a new one, which replaces any that it overrules."""
    passage = text["content"]["text"][start:end]
    if start < 0 or not passage.strip():
        raise InputError("That passage is not in the text.")

    def is_overruled(change: Record) -> bool:
        if (first := change["start"]) is None:
            return False
        last = first + len(change["passage"])
        is_within = start <= first and last <= end
        return is_within or (change["action"] != action and first < end and start < last)

    kept = [each for each in text["changes"] if not is_overruled(each)]
    return [*kept, {"action": action, "passage": passage, "start": start, "reason": ""}]
