"""The sample class and the sample case, made of the demo's model-written texts."""

import hashlib
import json
from importlib.resources import files

from samehand.app import texts
from samehand.app.store import Record, Store

_DEMO = files("samehand.configs") / "demo"
_ASSIGNMENTS = [("Essay 1", "Autumn"), ("Essay 2", "Autumn"), ("Essay 3", "Spring")]
_EXHIBITS = {"limes": ("questioned", "Q1"), "bridge": ("known", "K1"), "library": ("known", "K2")}
_PARTICULARS = {
    "case_number": "Sample 1",
    "background": "A newsletter printed an unsigned piece. Writer A says that it is not theirs.",
    "reference": "Every piece by the newsletter's other contributors.",
}


def _text_columns(file: str) -> Record:
    data = (_DEMO / file).read_bytes()
    content = {"name": file.partition("_")[2], "text": data.decode().replace("\r\n", "\n")}
    return texts.columns_for(content | {"sha256": hashlib.sha256(data).hexdigest()})


def add_class(store: Store) -> str:
    """Adds eight students with three essays each, and returns the last assignment's id."""
    described = json.loads((_DEMO / "class.json").read_bytes())
    work = {
        student.replace("-", " ").title(): [
            _text_columns(name.replace("/", "_"))
            for name in (*sides["earlier"], *sides["hand-ins"])
        ]
        for student, sides in described.items()
    }
    with store.transaction():
        project_id = store.insert("projects", kind="class", name="Sample class", is_sample=1)
        owner = {"project_id": project_id}
        assignments = [
            store.insert("assignments", name=name, term=term, position=position, **owner)
            for position, (name, term) in enumerate(_ASSIGNMENTS, 1)
        ]
        for name, essays in work.items():
            student = store.insert("students", name=name, **owner)
            for assignment, essay in zip(assignments, essays, strict=True):
                links = {"assignment_id": assignment, "student_id": student, **owner}
                store.insert("texts", **links, **essay)
    return assignments[-1]


def add_case(store: Store) -> str:
    """Adds a case of one suspect with a reference, and returns its id."""
    rows = []
    for file in sorted(each.name for each in _DEMO.iterdir() if each.name.startswith("writer-")):
        writer, _, title = file.removesuffix(".txt").partition("_")
        role, label = _EXHIBITS.get(title, ("reference", ""))
        author = "" if role == "questioned" else writer.replace("-", " ").title()
        rows.append(_text_columns(file) | {"role": role, "label": label, "author": author})
    with store.transaction():
        facts = {"kind": "case", "name": "Sample case", "particulars": _PARTICULARS}
        project_id = store.insert("projects", is_sample=1, **facts)
        for row in rows:
            store.insert("texts", project_id=project_id, **row)
    return project_id
