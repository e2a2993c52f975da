"""Home, and what classes, cases and collections have in common: runs, saving and deleting."""

import tempfile
from pathlib import Path
from typing import Any

import flask
from flask import flash, g, redirect, render_template, request

from samehand.app import roster, runs, transfer
from samehand.app.pages.common import (
    form_line,
    own_referrer,
    project_url,
    redirect_to,
    redirect_to_project,
    save_form,
)
from samehand.app.store import safe_name
from samehand.pipeline import InputError

pages = flask.Blueprint("projects", __name__)
# A report is one page with its styles inside. It runs no script here, and can reach nothing.
_REPORT_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)
_DELETABLE = "<any(projects, students, assignments, texts):table>"


@pages.get("/")
def home() -> str:
    """Lists the saved classes, cases and collections."""
    projects = g.store.rows(
        """SELECT id, kind, name, created,
               (SELECT count(*) FROM students WHERE project_id = projects.id) AS students,
               (SELECT count(*) FROM assignments WHERE project_id = projects.id) AS assignments,
               (SELECT count(*) FROM texts WHERE project_id = projects.id) AS texts,
               (SELECT count(*) FROM texts WHERE project_id = projects.id
                AND (decision = 'open' OR (flagged AND decision = ''))) AS waiting
           FROM projects ORDER BY rowid DESC"""
    )
    return render_template("home.html", projects=projects, folder=g.store.home)


@pages.post("/projects/<any('class', case, collection):kind>")
def create(kind: str) -> Any:
    """Makes an empty project."""
    id = g.store.insert("projects", kind=kind, name=form_line("name", required=True))
    return redirect_to_project({"id": id, "kind": kind})


@pages.post("/open")
def open_file() -> Any:
    """Adds a project that some install has exported."""
    file = request.files.get("file")
    if not file:
        raise InputError("No file was chosen.")
    id = transfer.load(g.store, Path(file.stream.name), file.filename or "")
    flash("Opened, as a copy of its own.")
    return redirect_to_project(g.store.get("projects", id))


@pages.route("/projects/<id>/settings", methods=["GET", "POST"])
def settings(id: str) -> Any:
    """Renames a project, and offers to save or delete it."""
    if request.method == "POST":
        save_form("projects", id, name=form_line("name", required=True))
        flash("Renamed.")
        return redirect_to(".settings", id=id)
    return render_template("settings.html", project=g.store.get("projects", id))


@pages.get("/projects/<id>/export")
def export(id: str) -> Any:
    """Sends the whole project as one ZIP file."""
    name = safe_name(g.store.get("projects", id)["name"])
    stream = tempfile.TemporaryFile(dir=g.store.home / "incoming")  # noqa: SIM115
    transfer.export(g.store, id, stream)
    stream.seek(0)
    return flask.send_file(stream, "application/zip", True, f"{name}.samehand.zip")


@pages.route(f"/{_DELETABLE}/<id>/delete", methods=["GET", "POST"])
def delete(table: str, id: str) -> Any:
    """Asks for confirmation, then deletes a row and all that was derived from it."""
    store, thing = g.store, g.store.get(table, id)
    project = thing if table == "projects" else store.get("projects", thing["project_id"])
    if request.method == "GET":
        return render_template("delete.html", project=project, table=table, thing=thing)
    # A case's log must stay whole. Anywhere else, a run's files hold copies of the texts.
    keeps_log = project["kind"] == "case" and table != "projects"
    purges = not keeps_log and not thing.get("fault")
    if purges:
        for run in runs.runs_where(store, "project_id = ? AND state = 'running'", project["id"]):
            g.runner.stop(store, run["id"])
    with store.transaction():
        if table == "students":
            roster.forget_unread_files(store, thing)
        store.execute(f"DELETE FROM {table} WHERE id = ?", id)
        if purges:
            _purge_runs(project["id"], with_uploads=table == "students")
    store.sweep()
    flash("Deleted.")
    return redirect("/" if table == "projects" else project_url(project), 303)


def _purge_runs(project_id: str, with_uploads: bool) -> None:
    """Takes deleted texts out of the log, and drops the files of the runs that had them."""
    g.store.execute(
        """DELETE FROM students WHERE project_id = ?
           AND NOT EXISTS (SELECT 1 FROM texts WHERE student_id = students.id)""",
        project_id,
    )
    remaining = g.store.rows("SELECT id FROM texts WHERE project_id = ?", project_id)
    kept = {row["id"] for row in remaining}
    for run in g.store.rows_of("runs", project_id):
        inputs = [each for each in run["inputs"] if each["id"] in kept]
        is_touched = len(inputs) < len(run["inputs"])
        if is_touched and run["task"] == "screen":
            students, result = {each["student_id"] for each in inputs}, run["result"]
            if result:
                named = result["file_authors"]
                result["file_authors"] = [e for e in named if len(students & {*e["students"]}) > 1]
            g.store.update(
                "runs", run["id"], inputs=inputs, result=result, has_files=False, error=""
            )
        elif is_touched or (with_uploads and run["task"] == "read"):
            g.store.execute("DELETE FROM runs WHERE id = ?", run["id"])


@pages.get("/runs/<id>/progress")
def progress(id: str) -> Any:
    """Renders the progress of a run under way. The status 286 tells htmx to stop polling."""
    if run := runs.latest_where(g.store, "id = ? AND state = 'running'", id):
        return flask.get_template_attribute("parts.html", "progress_of")(run)
    return '<p>It is over. <a href="">Show the result</a></p>', 286, {"HX-Trigger": "finished"}


@pages.post("/runs/<id>/cancel")
def cancel(id: str) -> Any:
    """Stops a run, and goes back to the page that showed it."""
    run = g.store.get("runs", id)
    g.runner.stop(g.store, id)
    project = g.store.get("projects", run["project_id"])
    return redirect(own_referrer() or project_url(project), 303)


@pages.get("/runs/<id>/files/<path:name>")
def file(id: str, name: str) -> Any:
    """Sends a report, figure or PDF that a run wrote."""
    run = g.store.get("runs", id)
    if not name.startswith("result/") or Path(name).suffix not in transfer.DOCUMENT_SUFFIXES:
        flask.abort(404)
    title = safe_name(request.args.get("as", "statement"))
    response = flask.send_from_directory(
        g.store.folder(run["id"]) / "result",
        name.removeprefix("result/"),
        as_attachment=name.endswith(".pdf"),
        download_name=title + Path(name).suffix,
    )
    response.headers["Content-Security-Policy"] = _REPORT_POLICY
    return response
