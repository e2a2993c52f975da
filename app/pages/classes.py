"""A class: its assignments and their shortlists, its roster, and each student."""

from collections import defaultdict
from typing import Any

import flask
from flask import flash, g, render_template, request

from samehand.app import roster, runs, samples, texts, wording
from samehand.app.pages.common import (
    csv_download,
    form_line,
    form_text,
    get_project,
    redirect_to,
    save_form,
)
from samehand.app.store import ConflictError, Record
from samehand.pipeline import InputError

pages = flask.Blueprint("classes", __name__)
_RATES = (0.01, 0.02, 0.05, 0.1, 0.2)
_DEFAULT_RATE = 0.05
_SAMPLE_RATE = 0.1


def _grouped(work: list[Record], key: str) -> dict[str, list[Record]]:
    groups = defaultdict(list)
    for text in work:
        groups[text[key]].append(text)
    return groups


def _class_context(project_id: str) -> Record:
    """Returns the template context that a class's pages share."""
    return {
        "project": get_project("class", project_id),
        "students": roster.students_of(g.store, project_id),
        "work": roster.work_where(g.store, "texts.project_id = ?", project_id),
        "questions": g.store.rows_of("name_questions", project_id),
    }


@pages.post("/samples/class")
def add_sample() -> Any:
    """Adds the sample class, and screens its last assignment."""
    return _start_screening(samples.add_class(g.store), _SAMPLE_RATE)


@pages.get("/classes/<id>")
def overview(id: str) -> str:
    """Lists the assignments, term by term."""
    context = _class_context(id)
    screenings = runs.runs_where(g.store, "project_id = ? AND task = 'screen'", id)
    return render_template(
        "class.html",
        assignments=g.store.rows_of("assignments", id, "position"),
        hand_ins=_grouped(context["work"], "assignment_id"),
        screenings=_grouped(screenings, "assignment_id"),
        **context,
    )


@pages.get("/assignments/<id>")
def assignment(id: str) -> str:
    """Shows an assignment's shortlist, and its other hand-ins."""
    assignment = g.store.get("assignments", id)
    context = _class_context(assignment["project_id"])
    inputs = roster.screening_inputs(assignment, context["work"], context["students"])
    log = runs.runs_where(g.store, "assignment_id = ? AND task = 'screen'", id)
    done = next((each for each in log if each["state"] == "done"), None)
    now = runs.fingerprint(inputs, roster.prompts_for(g.store, assignment))
    hand_ins = [each for each in context["work"] if each["assignment_id"] == id]
    earlier = [each for each in context["work"] if each["position"] < assignment["position"]]
    handed_in = {each["student_id"] for each in hand_ins}
    return render_template(
        "assignment.html",
        assignment=assignment,
        assignments=g.store.rows_of("assignments", assignment["project_id"], "position"),
        hand_ins=sorted(hand_ins, key=lambda each: (each["rank"] is None, each["rank"] or 0)),
        absent=[each for key, each in context["students"].items() if key not in handed_in],
        baseline=sum(each["role"] == "known" for each in inputs),
        held_back=sum(not (roster.in_baseline(each) or each["fault"]) for each in earlier),
        log=log,
        done=done,
        is_stale=done and done["settings"]["fingerprint"] != now,
        rates=_RATES,
        rate=log[0]["settings"]["false_alarms"] if log else _DEFAULT_RATE,
        **context,
    )


@pages.post("/assignments/<id>/screen")
def screen(id: str) -> Any:
    """Begins a screening."""
    if (rate := request.form.get("false_alarms", type=float)) not in _RATES:
        raise InputError("Choose one of the rates on the list.")
    return _start_screening(id, rate)


def _start_screening(id: str, rate: float | None) -> Any:
    assignment = g.store.get("assignments", id)
    context = _class_context(assignment["project_id"])
    prompts = roster.prompts_for(g.store, assignment)
    inputs = roster.screening_inputs(assignment, context["work"], context["students"])
    with_earlier_work = {each["author"] for each in inputs if each["role"] == "known"}
    if not any(e["author"] in with_earlier_work for e in inputs if e["role"] == "questioned"):
        raise InputError(
            "Nobody who handed this in has work in an earlier assignment. Add earlier work, or "
            "see on the roster whether students are there under two names."
        )
    settings: Record = {"false_alarms": rate, "prompts": prompts}
    settings["fingerprint"] = runs.fingerprint(inputs, prompts)
    run = {"assignment_id": id, "settings": settings, "inputs": inputs}
    g.runner.start(g.store, assignment["project_id"], "screen", **run)
    return redirect_to(".assignment", id=id)


@pages.post("/assignments/<id>")
def save_assignment(id: str) -> Any:
    """Sets an assignment's name, term, prompt and place in the order."""
    prompt = form_text("prompt")
    # Raises InputError now for a prompt that a screening would refuse.
    texts.mark_left_out({"name": "", "content": {"text": ""}, "changes": []}, [prompt])
    name, term = form_line("name", required=True), form_line("term")
    with g.store.transaction():
        save_form("assignments", id, name=name, term=term, prompt=prompt)
        project_id = g.store.get("assignments", id)["project_id"]
        order = [each["id"] for each in g.store.rows_of("assignments", project_id, "position")]
        if place := request.form.get("place", type=int):
            order.remove(id)
            order.insert(max(place - 1, 0), id)
        for position, each in enumerate(order, 1):
            g.store.update("assignments", each, position=position)
    flash("Saved.")
    return redirect_to(".assignment", id=id)


@pages.get("/classes/<id>/list.csv")
def download_csv(id: str) -> Any:
    """Sends each hand-in with its finding and decision; of one assignment, if the URL names it."""
    context, only = _class_context(id), request.args.get("assignment")
    notes = {each["text_id"]: each["note"] for each in g.store.rows_of("decisions", id)}
    rows = []
    for text in sorted(context["work"], key=lambda each: (each["position"], each["rank"] or 1e9)):
        if only in (None, text["assignment_id"]):
            rows.append(_csv_row(text, context["students"], notes.get(text["id"])))
    heading = "term assignment student file words rank flagged log10_lr reasons decision note"
    named = g.store.get("assignments", only) if only else context["project"]
    return csv_download(named["name"], [[*heading.split(), "in_baseline"], *rows])


def _csv_row(text: Record, students: dict[str, Record], note: str | None) -> list[Any]:
    finding, student = text["finding"] or {}, students.get(text["student_id"], {})
    reasons = " ".join(wording.reasons(finding, students)) if finding else ""
    reasons = reasons.replace("\u2068", "").replace("\u2069", "")  # Bidi isolates, for the page.
    row = [text["term"], text["assignment"], student.get("label"), text["name"], text["words"]]
    row += [text["rank"], finding.get("flagged"), finding.get("log10_lr"), text["fault"] or reasons]
    return [*row, wording.DECISIONS.get(text["decision"]), note, roster.in_baseline(text)]


@pages.get("/classes/<id>/roster")
def students(id: str) -> str:
    """Shows the roster, and the names that may be one student's."""
    context = _class_context(id)
    return render_template("roster.html", own=_grouped(context["work"], "student_id"), **context)


@pages.post("/questions/<id>")
def answer_name_question(id: str) -> Any:
    """Records whether two names are one student's, and if so merges them."""
    with g.store.transaction():
        if not (question := g.store.first("SELECT * FROM name_questions WHERE id = ?", id)):
            raise ConflictError
        g.store.execute("DELETE FROM name_questions WHERE id = ?", id)
        if request.form.get("same") == "yes":
            roster.merge(g.store, question["student_id"], question["other_id"])
    return redirect_to(".students", id=question["project_id"])


@pages.get("/students/<id>")
def student(id: str) -> str:
    """Shows a student's work over time, and one hand-in beside an earlier text."""
    project = g.store.get("projects", g.store.get("students", id)["project_id"])
    students = roster.students_of(g.store, project["id"])
    work = roster.work_where(g.store, "student_id = ?", id)
    read = [each for each in work if not each["fault"]]
    chosen = _pick_text([*filter(roster.awaits_decision, read)] or read, "text", read)
    others = [each for each in read if each is not chosen]
    earlier = [each for each in others if chosen and each["position"] < chosen["position"]]
    beside = _pick_text([*filter(roster.in_baseline, earlier)] or others, "beside", others)
    sql = "SELECT id, content FROM texts WHERE student_id = ? AND content IS NOT NULL"
    context: Record = {"contents": {each["id"]: each["content"] for each in g.store.rows(sql, id)}}
    if chosen:
        sql = "SELECT * FROM decisions WHERE text_id = ? ORDER BY rowid DESC"
        flagged = "texts.assignment_id = ? AND flagged"
        shortlist = roster.work_where(g.store, flagged, chosen["assignment_id"])
        waiting = [e for e in shortlist if not e["decision"] and e["id"] != chosen["id"]]
        context |= {
            "decisions": g.store.rows(sql, chosen["id"]),
            "screening": runs.latest_where(g.store, "id = ?", chosen["run_id"]),
            "pack": runs.latest_where(g.store, "text_id = ?", chosen["id"]),
            "next": min(waiting, key=lambda each: each["rank"] or 0, default=None),
        }
    return render_template(
        "student.html",
        project=project,
        student=students[id],
        students=students,
        work=work,
        chosen=chosen,
        others=others,
        beside=beside,
        **context,
    )


def _pick_text(likely: list[Record], parameter: str, among: list[Record]) -> Record | None:
    """Returns the text that the URL's ``parameter`` names, or else the last likely one."""
    named = [each for each in among if each["id"] == request.args.get(parameter)]
    return next(reversed(named or likely), None)


@pages.get("/texts/<id>/habits")
def habits(id: str) -> str:
    """Renders a screened hand-in's habits, for the student's page."""
    run = g.store.get("runs", g.store.get("findings", id)["run_id"])
    screened = [each for each in run["inputs"] if each["id"] == id]
    own = [each for each in run["inputs"] if each["student_id"] == screened[0]["student_id"]]
    known = texts.documents(g.store, own, "known")
    try:
        found = texts.habits(g.store, run, known, *texts.documents(g.store, screened, "questioned"))
    except InputError as error:
        return render_template("habits.html", habits=None, error=error)
    return render_template("habits.html", habits=found)


@pages.post("/texts/<id>/decision")
def decide(id: str) -> Any:
    """Records whose work the officer takes a hand-in to be. Earlier decisions stay on record."""
    if (decision := form_line("decision")) not in wording.DECISIONS:
        raise InputError("Choose a decision.")
    with g.store.transaction():
        save_form("texts", id, decision=decision)
        text = g.store.get("texts", id)
        entry = {"text_id": id, "decision": decision, "note": form_text("note")}
        g.store.insert("decisions", project_id=text["project_id"], **entry)
    flash("The decision is recorded.")
    return redirect_to(".student", id=text["student_id"], text=id)


@pages.post("/texts/<id>/pack")
def pack(id: str) -> Any:
    """Starts the run that writes the panel's pack and the student's page."""
    text, found = g.store.get("texts", id), g.store.get("findings", id)
    if not g.store.get("runs", found["run_id"])["has_files"]:
        raise InputError("Screen this assignment again, and then make the pack.")
    case = {name: form_line(name) for name in ("case_number", "examiner")}
    if any(case.values()) and not all(case.values()):
        raise InputError("Give both the case number and your name, or neither.")
    settings = {"screening": found["run_id"], "document": found["finding"]["document"]}
    settings["case"] = case if all(case.values()) else None
    g.runner.start(g.store, text["project_id"], "pack", text_id=id, settings=settings)
    return redirect_to(".student", id=text["student_id"], text=id, _anchor="pack")


@pages.post("/students/<id>/<any(rename, merge, split):action>")
def change_roster(id: str, action: str) -> Any:
    """Renames a student, merges them with another, or splits them into two."""
    with g.store.transaction():
        renamed = {"name": form_line("name", required=True)} if action == "rename" else {}
        save_form("students", id, **renamed)
        if action == "merge":
            roster.merge(g.store, id, form_line("other"))
            id = form_line("other")
        elif action == "split":
            student, moved = g.store.get("students", id), request.form.getlist("work")
            id = roster.split(g.store, student, moved, form_line("name", required=True))
    flash("The roster is changed.")
    return redirect_to(".student", id=id)
