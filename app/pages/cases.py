"""A case and a collection: their texts, their runs, and the results."""

from importlib.metadata import version
from typing import Any

import flask
from flask import flash, g, render_template, request

from samehand.app import exhibits, samples, texts, wording
from samehand.app.pages.common import (
    csv_download,
    form_line,
    form_text,
    get_project,
    redirect_to,
    save_form,
)
from samehand.app.store import MissingError, Record
from samehand.pipeline import InputError

pages = flask.Blueprint("cases", __name__)
_LOGGED_TASKS = "task IN ('case', 'cluster', 'segment')"


def _run_log(project_id: str) -> list[Record]:
    """Lists every comparison, finished or not, with its number; the latest first."""
    sql = f"SELECT * FROM runs WHERE project_id = ? AND {_LOGGED_TASKS} ORDER BY rowid"
    found = g.store.rows(sql, project_id)
    return [each | {"number": number} for number, each in enumerate(found, 1)][::-1]


def _render_project(template: str, project: Record, **context: Any) -> str:
    found = exhibits.exhibits_of(g.store, project["id"])
    return render_template(
        template, project=project, texts=found, log=_run_log(project["id"]), **context
    )


@pages.post("/samples/case")
def add_sample() -> Any:
    """Adds the sample case, and runs it."""
    id = samples.add_case(g.store)
    (questioned,) = (e for e in exhibits.exhibits_of(g.store, id) if e["role"] == "questioned")
    return _compare(id, questioned["id"])


@pages.get("/cases/<id>")
def case(id: str) -> str:
    """Shows the exhibits by role, and the log of runs."""
    return _render_project("case.html", get_project("case", id))


@pages.route("/cases/<id>/particulars", methods=["GET", "POST"])
def particulars(id: str) -> Any:
    """Shows or saves the examiner's details of the case, which go into the statement."""
    project = get_project("case", id)
    if request.method == "GET":
        return render_template("particulars.html", project=project)
    given = {name: form_text(name) for name in exhibits.PARTICULARS}
    if bool(given["same"]) != bool(given["different"]):
        raise InputError("Give both propositions, or neither.")
    save_form("projects", id, particulars=given)
    flash("Saved. The next run's statement will have these particulars.")
    return redirect_to(".case", id=id)


@pages.post("/cases/<id>/reference/remove")
def drop_reference(id: str) -> Any:
    """Takes the reference's texts out of the case. The runs that had them stay in the log."""
    g.store.execute("DELETE FROM texts WHERE project_id = ? AND role = 'reference'", id)
    return redirect_to(".case", id=id)


@pages.post("/cases/<id>/compare")
def compare(id: str) -> Any:
    """Begins a run on one questioned text."""
    return _compare(id, form_line("questioned"))


def _compare(id: str, questioned_id: str) -> Any:
    project = get_project("case", id)
    inputs = exhibits.case_inputs(exhibits.exhibits_of(g.store, id), questioned_id)
    settings = {
        "case": exhibits.case_file(project, inputs, _run_log(id)),
        "version": version("samehand"),
    }
    run_id = g.runner.start(g.store, id, "case", settings=settings, inputs=inputs)
    return redirect_to(".result", id=run_id)


@pages.get("/collections/<id>")
def collection(id: str) -> str:
    """Shows a collection's texts and runs."""
    return _render_project("collection.html", get_project("collection", id))


@pages.post("/collections/<id>/run")
def run_collection(id: str) -> Any:
    """Starts to cluster the texts, or to segment the one that the form names."""
    get_project("collection", id)
    text_id, found = form_line("segment"), exhibits.exhibits_of(g.store, id)
    chosen = [each for each in found if not each["fault"] and text_id in ("", each["id"])]
    inputs = exhibits.log_entries(chosen)
    if len(inputs) < (1 if text_id else 2):
        raise InputError("Add at least two texts first.")
    task = "segment" if text_id else "cluster"
    run_id = g.runner.start(g.store, id, task, inputs=inputs, text_id=text_id or None)
    return redirect_to(".result", id=run_id)


def _logged_run(id: str) -> tuple[Record, Record, list[Record]]:
    """Returns a run with its number, its project, and that project's log."""
    project = g.store.get("projects", g.store.get("runs", id)["project_id"])
    log = _run_log(project["id"])
    return next((each for each in log if each["id"] == id), None) or flask.abort(404), project, log


@pages.get("/results/<id>")
def result(id: str) -> str:
    """Shows a run's progress or its result."""
    run, project, log = _logged_run(id)
    context = {"run": run, "project": project, "log": log, "roles": exhibits.ROLES}
    context["given"] = {each["id"]: each for each in run["inputs"]}
    if run["task"] == "segment":
        context["body"] = texts.documents(g.store, run["inputs"], "")[0].text
    return render_template("result.html" if run["task"] == "case" else "hands.html", **context)


@pages.get("/results/<id>/search")
def search(id: str) -> str:
    """Renders the concordance of a term, for each suspect."""
    run, term = g.store.get("runs", id), request.args.get("term", "").strip()[:200]
    found, error = {}, ""
    try:
        for suspect in exhibits.suspects_in(run["inputs"]) if term else ():
            (questioned,) = texts.documents(g.store, run["inputs"], "questioned")
            known = texts.documents(g.store, run["inputs"], "known", suspect)
            (found[suspect],) = texts.habits(g.store, run, known, questioned, term)["searched"]
    except InputError as refusal:
        error = wording.plain(str(refusal))
    except MissingError:
        error = "One of this run's texts has been deleted, so it cannot be searched."
    return render_template("concordance.html", found=found, error=error)


@pages.get("/results/<id>/list.csv")
def download_csv(id: str) -> Any:
    """Sends a clustering's texts, a segmentation's stretches, or a case's habits."""
    run, project, _ = _logged_run(id)
    result, rows = run["result"] or flask.abort(404), []
    if run["task"] == "cluster":
        names = {each["id"]: each["name"] for each in run["inputs"]}
        heading = ["group", "stability", "text"]
        for number, group in enumerate(result["groups"], 1):
            rows += [[number, group["stability"], names[each]] for each in group["texts"]]
    elif run["task"] == "segment":
        heading = ["hand", "start_word", "end_word", "change_log10_lr"]
        rows = [[e["hand"] + 1, *(e[key] for key in heading[1:])] for e in result["stretches"]]
    else:
        heading = ["suspect", "kind", "habit", "questioned", "known", "reference_authors"]
        for suspect, habits in result["habits"].items():
            for kind in ("shared", "differing"):
                for each in habits[kind]:
                    counts = each["questioned"]["times"], each["known"]["times"]
                    authors = each["reference_authors"]
                    rows.append([suspect, kind, each["description"], *counts, authors])
    return csv_download(f"{project['name']}, run {run['number']}", [heading, *rows])
