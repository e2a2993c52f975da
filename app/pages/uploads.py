"""Uploads: files arrive, a run reads them, and the user says what they are."""

import shutil
import unicodedata
from pathlib import Path
from typing import Any

import flask
from flask import flash, g, render_template, request

from samehand.app import exhibits, intake, roster, runs
from samehand.app.pages.common import form_line, form_text, redirect_to, redirect_to_project
from samehand.app.store import ConflictError, Record, safe_name
from samehand.pipeline import InputError

pages = flask.Blueprint("uploads", __name__)
MAX_BYTES, MAX_FILES = 8 << 30, 20_000
LIMIT = "8 GB and 20,000 files at a time"


def pending(project: Record) -> list[Record]:
    """Lists the uploads that the user has neither confirmed nor discarded."""
    return runs.runs_where(g.store, "project_id = ? AND task = 'read'", project["id"])


def _get_upload(id: str) -> Record:
    upload: Record = g.store.get("runs", id)
    if upload["task"] != "read":
        flask.abort(404)
    return upload


@pages.post("/projects/<id>/uploads")
def receive(id: str) -> Any:
    """Takes files or a pasted text, and begins to read them."""
    g.store.get("projects", id)
    files = [each for each in request.files.getlist("files") if each.filename]
    if not files and not form_text("text"):
        raise InputError("Nothing was chosen or pasted. Go back and drop some files.")
    settings = {"role": form_line("role"), "assignment": form_line("assignment")}
    run_id = g.store.insert("runs", project_id=id, task="read", settings=settings)
    folder = g.store.folder(run_id) / intake.FILES
    try:
        for each in files:
            shutil.move(each.stream.name, _free_path(folder, each.filename or ""))
        if text := form_text("text"):
            name = safe_name(form_line("title") or "Pasted text")
            _free_path(folder, f"{name}.txt").write_text(text, "utf-8-sig")
    except OSError as error:
        runs.end(g.store, run_id, "failed", f"The files could not be kept: {error.strerror}.")
    else:
        g.runner.launch(g.store, run_id)
    if request.headers.get("X-Upload"):  # The page's script goes there itself.
        return flask.url_for(".review", id=run_id)
    return redirect_to(".review", id=run_id)


def _free_path(folder: Path, name: str) -> Path:
    """Returns an unused path inside ``folder``, whatever the browser has called the file."""
    parts = unicodedata.normalize("NFC", name).split("/")
    first = path = folder.joinpath(*(safe_name(part) for part in parts if part))
    number = 1
    while path.exists():
        number += 1
        path = first.with_name(f"{first.stem} ({number}){first.suffix}")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@pages.get("/uploads/<id>")
def review(id: str) -> str:
    """Shows what was found in an upload, and the questions about it."""
    upload = _get_upload(id)
    project = g.store.get("projects", upload["project_id"])
    context: Record = {"project": project, "upload": upload, "found": None}
    if upload["state"] == "done":
        found = context["found"] = intake.load_found(g.store, upload)
        if project["kind"] == "class":
            context |= _class_context(project, found)
        else:
            suspects = exhibits.suspects_in(exhibits.exhibits_of(g.store, project["id"]))
            context |= {"case_items": intake.case_items(found), "suspects": suspects}
    return render_template("upload.html", roles=exhibits.ROLES, **context)


def _class_context(project: Record, found: Record) -> Record:
    named = [each for each in found["texts"] if each["identity"]]
    matches = roster.match_students(g.store, project["id"], [each["identity"] for each in named])
    for each, match in zip(named, matches, strict=True):
        each["match"] = match
    return {
        "groups": intake.assignment_groups(found),
        "students": roster.students_of(g.store, project["id"]),
        "assignments": g.store.rows_of("assignments", project["id"], "position"),
    }


@pages.post("/uploads/<id>/again")
def read_again(id: str) -> Any:
    """Reads the files again, with the user's choice of columns or folders."""
    with g.store.transaction():
        upload, form = _get_upload(id), request.form
        if upload["state"] == "running":
            raise ConflictError
        settings = upload["settings"]
        if table := form.get("table"):
            chosen = {role: form.get(f"column-{role}", "") for role in ("text", "sender", "time")}
            if form.get("rows") == "messages" and not chosen["sender"]:
                raise InputError("Messages need a column that says who sent each.")
            settings.setdefault("columns", {})[table] = chosen | {"rows": form.get("rows", "")}
        if "folders_are_groups" in form:
            settings["folders_are_groups"] = form["folders_are_groups"] == "yes"
        g.store.update("runs", id, state="running", error="", progress=None, settings=settings)
    g.runner.launch(g.store, id)
    return redirect_to(".review", id=id)


@pages.post("/uploads/<id>")
def confirm(id: str) -> Any:
    """Stores the texts as the user has described them."""
    upload, answers = _get_upload(id), request.form.to_dict()
    if upload["state"] != "done":
        raise ConflictError
    project = g.store.get("projects", upload["project_id"])
    if project["kind"] == "case" and intake.load_found(g.store, upload)["chats"]:
        settings = {"upload": id, "answers": answers}
        run_id = g.runner.start(g.store, project["id"], "add", settings=settings)
        return redirect_to(".adding", id=run_id)
    assignment_id = intake.add_upload(g.store, upload, answers)
    flash("Added.")
    if assignment_id:
        return redirect_to("classes.assignment", id=assignment_id)
    return redirect_to_project(project)


@pages.get("/adding/<id>")
def adding(id: str) -> Any:
    """Waits while a chat's messages are picked out."""
    run = g.store.get("runs", id)
    project = g.store.get("projects", run["project_id"])
    if run["state"] == "done" or run["task"] != "add":
        return redirect_to_project(project)
    return render_template("adding.html", project=project, run=run)


@pages.post("/uploads/<id>/discard")
def discard(id: str) -> Any:
    """Drops an upload with its files."""
    project = g.store.get("projects", _get_upload(id)["project_id"])
    g.runner.stop(g.store, id)
    g.store.execute("DELETE FROM runs WHERE id = ?", id)
    g.store.sweep()
    return redirect_to_project(project)
