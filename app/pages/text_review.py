"""The page that shows what is left out of one text, and lets the user change that."""

from typing import Any

import flask
from flask import flash, g, render_template, request

from samehand.app import exhibits, intake, roster, texts
from samehand.app.pages.common import form_line, form_text, redirect_to, save_form
from samehand.app.store import ConflictError, Record
from samehand.pipeline import InputError

pages = flask.Blueprint("text_review", __name__)
_PARAGRAPHS_PER_PAGE = 300


def _readable_text(id: str) -> Record:
    text: Record = g.store.get("texts", id)
    if text["fault"]:
        flask.abort(404)
    return text


def _wording_to_ignore(text: Record) -> list[str]:
    """Returns a hand-in's prompts, or a case's wording to ignore."""
    if text["assignment_id"]:
        return roster.prompts_for(g.store, g.store.get("assignments", text["assignment_id"]))
    sql = "SELECT content FROM texts WHERE project_id = ? AND role = 'ignored' AND id != ?"
    return [each["content"]["text"] for each in g.store.rows(sql, text["project_id"], text["id"])]


@pages.get("/texts/<id>")
def show(id: str) -> str:
    """Shows the text, with what is not measured struck through."""
    text, page = _readable_text(id), max(request.args.get("page", 1, type=int), 1)
    marked = texts.mark_left_out(text, _wording_to_ignore(text))
    paragraphs = list(texts.paragraphs(text, marked["left_out"]))
    return render_template(
        "text.html",
        project=g.store.get("projects", text["project_id"]),
        text=text,
        content=texts.saved_text(text),
        marked=marked,
        paragraphs=paragraphs[(page - 1) * _PARAGRAPHS_PER_PAGE : page * _PARAGRAPHS_PER_PAGE],
        page=page,
        has_more=len(paragraphs) > page * _PARAGRAPHS_PER_PAGE,
        student=text["student_id"] and g.store.get("students", text["student_id"]),
        roles=exhibits.ROLES,
    )


@pages.post("/texts/<id>/changes")
def change(id: str) -> Any:
    """Puts a passage back, leaves one out, gives the reason for either, or undoes it."""
    text, form = _readable_text(id), request.form
    if form.get("version", type=int) != text["version"]:
        raise ConflictError
    try:
        changes, anchor = _requested_changes(text)
    except InputError:
        raise
    except (ValueError, LookupError):
        raise InputError("No such passage.") from None
    words = texts.mark_left_out(text | {"changes": changes})["words"]
    save_form("texts", id, changes=changes, words=words)
    return redirect_to(".show", id=id, page=request.args.get("page"), _anchor=anchor)


def _requested_changes(text: Record) -> tuple[list[Record], str]:
    """Returns the text's changes after the form's, and the page anchor to return to."""
    form, changes = request.form, text["changes"]
    for action in ("put back", "left out"):
        if span := form.get(action):
            start, end, paragraph = map(int, span.split("-"))
            return texts.with_change(text, action, start, end), f"at-{paragraph}"
    if "passage" in form:
        span_found = texts.span_of(text["content"]["text"], form_text("passage"))
        return texts.with_change(text, "left out", *span_found), "changes"
    if "apart" in form:
        passage = text["content"]["set_apart"][int(form["apart"])]["passage"]
        changes.append({"action": "put back", "passage": passage, "start": None, "reason": ""})
    elif "undo" in form:
        del changes[int(form["undo"])]
    else:
        changes[int(form["number"])]["reason"] = form_line("reason")
    return changes, "changes"


@pages.post("/texts/<id>/details")
def save_details(id: str) -> Any:
    """Sets an exhibit's part in its case, its author, label and description."""
    _readable_text(id)
    role, author = form_line("role"), form_line("author")
    if role not in exhibits.ROLES:
        raise InputError("Choose the text's part in the case.")
    author = author or (intake.UNNAMED_SUSPECT if role == "known" else "")
    details = {name: form_line(name) for name in ("label", "description")}
    save_form("texts", id, role=role, author=author, **details)
    flash("Saved.")
    return redirect_to(".show", id=id)
