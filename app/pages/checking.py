"""One text with what is left out of it, and the user's changes to that."""

from typing import Any

import flask
from flask import flash, g, render_template, request

from samehand.app import exhibits, intake, roster, texts
from samehand.app.pages.projects import edit, go, typed, typed_lines
from samehand.app.store import ConflictError, Record
from samehand.pipeline import InputError

pages = flask.Blueprint("checking", __name__)
_PARAGRAPHS_A_PAGE = 300


def _text(id: str) -> Record:
    text: Record = g.store.get("texts", id)
    if text["fault"]:
        flask.abort(404)
    return text


def _ignored(text: Record) -> list[str]:
    """The prompts, or a case's wording to ignore."""
    if text["assignment_id"]:
        return roster.prompts_for(g.store, g.store.get("assignments", text["assignment_id"]))
    sql = "SELECT content FROM texts WHERE project_id = ? AND role = 'ignored' AND id != ?"
    return [each["content"]["text"] for each in g.store.rows(sql, text["project_id"], text["id"])]


@pages.get("/texts/<id>")
def show(id: str) -> str:
    """The text, with what is not measured struck through."""
    text, page = _text(id), max(request.args.get("page", 1, type=int), 1)
    marked = texts.marked(text, _ignored(text))
    paragraphs = list(texts.paragraphs(text, marked["left_out"]))
    return render_template(
        "text.html",
        project=g.store.get("projects", text["project_id"]),
        text=text,
        content=texts.saved(text),
        marked=marked,
        paragraphs=paragraphs[(page - 1) * _PARAGRAPHS_A_PAGE : page * _PARAGRAPHS_A_PAGE],
        page=page,
        has_more=len(paragraphs) > page * _PARAGRAPHS_A_PAGE,
        student=text["student_id"] and g.store.get("students", text["student_id"]),
        roles=exhibits.ROLES,
    )


@pages.post("/texts/<id>/changes")
def change(id: str) -> Any:
    """Puts a passage back, leaves one out, gives the reason for either, or undoes it."""
    text, form = _text(id), request.form
    if form.get("version", type=int) != text["version"]:
        raise ConflictError
    try:
        changes, anchor = _changed(text)
    except (ValueError, LookupError) as error:
        raise error if isinstance(error, InputError) else InputError("No such passage.") from None
    edit("texts", id, changes=changes, words=texts.marked(text | {"changes": changes})["words"])
    return go(".show", id=id, page=request.args.get("page"), _anchor=anchor)


def _changed(text: Record) -> tuple[list[Record], str]:
    """The changes that the form asks for, and the place on the page to return to."""
    form, changes = request.form, text["changes"]
    for action in ("put back", "left out"):
        if span := form.get(action):
            start, end, paragraph = map(int, span.split("-"))
            return texts.with_change(text, action, start, end), f"at-{paragraph}"
    if "passage" in form:
        span_found = texts.span_of(text["content"]["text"], typed_lines("passage"))
        return texts.with_change(text, "left out", *span_found), "changes"
    if "apart" in form:
        passage = text["content"]["set_apart"][int(form["apart"])]["passage"]
        changes.append({"action": "put back", "passage": passage, "start": None, "reason": ""})
    elif "undo" in form:
        del changes[int(form["undo"])]
    else:
        changes[int(form["number"])]["reason"] = typed("reason")
    return changes, "changes"


@pages.post("/texts/<id>/details")
def describe(id: str) -> Any:
    """Sets an exhibit's part in its case, its author, label and description."""
    _text(id)
    role, author = typed("role"), typed("author")
    if role not in exhibits.ROLES:
        raise InputError("Choose the text's part in the case.")
    author = author or (intake.UNNAMED_SUSPECT if role == "known" else "")
    edit(
        "texts",
        id,
        role=role,
        author=author,
        label=typed("label"),
        description=typed("description"),
    )
    flash("Saved.")
    return go(".show", id=id)
