"""From what an upload held, and the user's answers about it, to stored texts."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from samehand import pipeline
from samehand.app import exhibits, roster, texts
from samehand.app.store import Record, Store
from samehand.pipeline import InputError

Answers = Mapping[str, str]
"""The fields of the form on the upload's page."""
FILES, _FOUND = "files", "found.json"
UNNAMED_SUSPECT = "The suspect"


def read(store: Store, upload: Record, progress: Callable[[int, int], None]) -> None:
    """Reads an upload's files, and keeps what was found until the user has seen it."""
    folder, settings = store.folder(upload["id"]), upload["settings"]
    names = None
    if store.get("projects", upload["project_id"])["kind"] == "class":
        names = [each["name"] for each in roster.students_of(store, upload["project_id"]).values()]
    found = pipeline.read_texts(
        folder / FILES,
        names=names,
        columns=settings.get("columns"),
        folders_are_groups=settings.get("folders_are_groups", False),
        progress=lambda done, total: progress(done, 2 * total),
    )
    for number, each in enumerate(found["texts"]):
        progress(len(found["texts"]) + number, 2 * len(found["texts"]))
        text, each["number"] = each.pop("text"), number
        each["columns"] = {"name": each["path"], "fault": each["fault"], "words": 0}
        if text:
            each["columns"] = texts.columns_for(
                text.model_dump(mode="json") | {"work": each["work"]}
            )
    (folder / _FOUND).write_text(json.dumps(found), "utf-8")


def found_in(store: Store, upload: Record) -> Record:
    """What `read` kept."""
    return dict(json.loads((store.folder(upload["id"]) / _FOUND).read_bytes()))


def groups_of(found: Record) -> list[tuple[str, list[Record]]]:
    """The texts of each would-be assignment, with "Essay 2" before "Essay 10"."""
    groups = defaultdict(list)
    named = {each["group"] for each in found["texts"] if not each["fault"]}
    for each in found["texts"]:
        top = each["path"].partition("/")[0]
        group = each["group"] if each["group"] in named else top
        groups[group if group in named else min(named, default="")].append(each)
    return sorted(groups.items(), key=lambda g: re.sub(r"\d+", lambda n: n[0].zfill(9), g[0]))


def lots_of(found: Record) -> list[Record]:
    """What a case asks about as one: a sender's messages, an author's texts, or a file."""
    chats = {each["path"]: number for number, each in enumerate(found["chats"])}
    lots: dict[tuple[str, str], Record] = {}
    for each in found["texts"]:
        if not each["fault"]:
            author, chat = (each["identity"] or {}).get("name", ""), chats.get(each["chat"])
            key = (each["chat"] or each["group"], author) if author else (str(each["number"]), "")
            new = {"number": len(lots), "author": author, "chat": chat, "texts": [], "words": 0}
            lot = lots.setdefault(key, new)
            lot["texts"].append(each)
            lot["words"] += each["columns"]["words"]
    return list(lots.values())


def add(store: Store, upload: Record, answers: Answers) -> str | None:
    """Stores the texts and drops the upload. Gives the last assignment's id, in a class."""
    found, project = found_in(store, upload), store.get("projects", upload["project_id"])
    rows, assignment_id = [], None
    if project["kind"] == "case":
        rows = list(_case_rows(store.folder(upload["id"]) / FILES, upload, found, answers))
        if not rows:
            raise InputError("Nothing was chosen. Give at least one text a part in the case.")
        rows += [each["columns"] for each in found["texts"] if each["fault"]]
    elif project["kind"] == "collection":
        for each in found["texts"]:
            rows.append(each["columns"] | {"author": (each["identity"] or {}).get("name", "")})
    with store.transaction():
        store.get("runs", upload["id"])  # Another tab may have added it meanwhile.
        if project["kind"] == "class":
            assignment_id = _add_to_class(store, project["id"], found, answers)
        _add_exhibits(store, project["id"], rows)
        store.execute("DELETE FROM runs WHERE id = ?", upload["id"])
    store.sweep()
    return assignment_id


def _add_to_class(store: Store, project_id: str, found: Record, answers: Answers) -> str | None:
    rows, identities, assignment_id = [], [], None
    for number, (_, members) in enumerate(groups_of(found)):
        assignment_id = _assignment(store, project_id, number, answers)
        for each in members:
            identity = each["identity"] or {"name": ""}
            typed = " ".join(answers.get(f"student-{each['number']}", identity["name"]).split())
            row = each["columns"] | {"assignment_id": assignment_id, "project_id": project_id}
            if typed:
                meant = identity if typed == identity["name"] else {"name": typed}
                # An id from the learning system stays, and finds this student next time.
                rows.append(row | {"identity": identity if identity.get("id") else meant})
                identities.append(meant)
            elif each["fault"]:
                store.insert("texts", **row)
    keys = "assignment_id", "student_id", "name", "sha256"
    there = store.rows(f"SELECT {', '.join(keys)} FROM texts WHERE project_id = ?", project_id)
    seen = {tuple(each.values()) for each in there}
    for row, student_id in zip(rows, roster.enrol(store, project_id, identities), strict=True):
        row["student_id"] = student_id
        if tuple(row.get(key, "") for key in keys) not in seen:  # A download may come twice.
            store.insert("texts", **row)
    return assignment_id


def _assignment(store: Store, project_id: str, number: int, answers: Answers) -> str:
    if chosen := answers.get(f"assignment-{number}"):
        if store.get("assignments", chosen)["project_id"] != project_id:
            raise InputError("That assignment is another class's.")
        return chosen
    last = store.value("SELECT max(position) FROM assignments WHERE project_id = ?", project_id)
    position = (last or 0) + 1
    name = answers.get(f"name-{number}", "").strip() or f"Assignment {position}"
    term = answers.get(f"term-{number}", "").strip()
    return store.insert(
        "assignments", project_id=project_id, name=name, term=term, position=position
    )


def _case_rows(files: Path, upload: Record, found: Record, answers: Answers) -> Iterator[Record]:
    for lot in lots_of(found):
        role = answers.get(f"role-{lot['number']}") or answers.get("others", "")
        author = answers.get(f"author-{lot['number']}", lot["author"]).strip()
        suspect = author or answers.get("suspect", "").strip() or UNNAMED_SUSPECT
        if lot["chat"] is not None and role in ("known", "questioned", "split"):
            path = found["chats"][lot["chat"]]["path"]
            columns = upload["settings"].get("columns", {}).get(path)
            options = {"columns": columns, "date_order": answers.get("date_order") or None}
            for side, dates, period in _split(answers) if role == "split" else [(role, None, None)]:
                text = pipeline.read_sender(files / path, lot["author"], dates=dates, **options)
                row = texts.columns_for(text.model_dump(mode="json"))
                yield row | {"role": side, "author": suspect, "period": period}
        elif role and role in exhibits.ROLES:
            for each in lot["texts"]:
                yield each["columns"] | {
                    "role": role,
                    "author": suspect if role == "known" else author,
                }


def _split(answers: Answers) -> list[tuple[str, str, list[str]]]:
    """The known side and the questioned one, each with its range of dates and its period."""
    day, time, until = (answers.get(name, "") for name in ("from", "time", "until"))
    try:
        start = datetime.fromisoformat(f"{day}T{time or '00:00'}")
        before = (start - timedelta(minutes=1)).isoformat(timespec="minutes")
    except (ValueError, OverflowError):
        raise InputError("Give the day from which the messages are questioned.") from None
    first, last = (f"{day}T{time}", before) if time else (day, before[:10])
    edge, end = start.isoformat(), f"{until}T24" if until else "z"
    return [("known", f"..{last}", ["", edge]), ("questioned", f"{first}..{until}", [edge, end])]


def _add_exhibits(store: Store, project_id: str, rows: Sequence[Record]) -> None:
    """Gives each file a name of its own, and each questioned or known text a label."""
    there = exhibits.exhibits_of(store, project_id) if rows else []
    keys, labels = ("sha256", "role", "author", "period"), {each["label"] for each in there}
    seen = {str([each[key] or None for key in keys]) for each in there if each["sha256"]}
    names = {each["name"] for each in there}
    hashes = {exhibits.file_of(each["name"]): each["sha256"] for each in there if each["label"]}
    for row in rows:
        if str([row.get(key) or None for key in keys]) in seen:  # It was brought before.
            continue
        letter = {"questioned": "Q", "known": "K"}.get(row.get("role", ""))
        file = first = exhibits.file_of(row["name"])
        selection, number = row["name"].removeprefix(file), 1
        while file + selection in names or (
            letter and hashes.get(file, row["sha256"]) != row["sha256"]
        ):
            number += 1
            file = f"{Path(first).stem} ({number}){Path(first).suffix}"
        row["name"] = file + selection
        names.add(row["name"])
        if letter:
            row["label"] = next(f"{letter}{n}" for n in count(1) if f"{letter}{n}" not in labels)
            labels.add(row["label"])
            hashes[file] = row["sha256"]
        store.insert("texts", project_id=project_id, **row)
