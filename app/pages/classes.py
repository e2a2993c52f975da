"""A class: its assignments and their shortlists, its roster, and each student."""

from collections import defaultdict
from typing import Any

import flask
from flask import flash, g, render_template, request

from samehand.app import roster, runs, samples, texts, wording
from samehand.app.pages.projects import csv_file, edit, go, project_of, typed, typed_lines
from samehand.app.store import ConflictError, Record
from samehand.pipeline import InputError

pages = flask.Blueprint("classes", __name__)
_RATES = (0.01, 0.02, 0.05, 0.1, 0.2)
_USUAL_RATE, _SAMPLE_RATE = 0.05, 0.1


def _questions(project_id: str) -> list[Record]:
    sql = "SELECT * FROM name_questions WHERE project_id = ? ORDER BY rowid"
    return list(g.store.rows(sql, project_id))


def _assignments(project_id: str) -> list[Record]:
    sql = "SELECT * FROM assignments WHERE project_id = ? ORDER BY position"
    return list(g.store.rows(sql, project_id))


def _grouped(work: list[Record], key: str) -> dict[str, list[Record]]:
    groups = defaultdict(list)
    for text in work:
        groups[text[key]].append(text)
    return groups


def _class(project_id: str) -> Record:
    """What every page of a class shows something of."""
    return {
        "project": project_of("class", project_id),
        "students": roster.students_of(g.store, project_id),
        "work": roster.work_where(g.store, "texts.project_id = ?", project_id),
        "questions": _questions(project_id),
    }


@pages.post("/samples/class")
def sample() -> Any:
    """Adds the sample class, and screens its last assignment."""
    return _screen(samples.add_class(g.store), _SAMPLE_RATE)


@pages.get("/classes/<id>")
def overview(id: str) -> str:
    """The assignments, term by term."""
    context = _class(id)
    screenings = runs.runs_where(g.store, "project_id = ? AND task = 'screen'", id)
    return render_template(
        "class.html",
        assignments=_assignments(id),
        hand_ins=_grouped(context["work"], "assignment_id"),
        screenings=_grouped(screenings, "assignment_id"),
        **context,
    )


@pages.get("/assignments/<id>")
def assignment(id: str) -> str:
    """The shortlist, and every other hand-in."""
    assignment = g.store.get("assignments", id)
    context = _class(assignment["project_id"])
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
        assignments=_assignments(assignment["project_id"]),
        hand_ins=sorted(hand_ins, key=lambda each: (each["rank"] is None, each["rank"] or 0)),
        absent=[each for key, each in context["students"].items() if key not in handed_in],
        baseline=sum(each["role"] == "known" for each in inputs),
        held_back=sum(not (roster.in_baseline(each) or each["fault"]) for each in earlier),
        log=log,
        done=done,
        is_stale=done and done["settings"]["fingerprint"] != now,
        rates=_RATES,
        rate=log[0]["settings"]["false_alarms"] if log else _USUAL_RATE,
        **context,
    )


@pages.post("/assignments/<id>/screen")
def screen(id: str) -> Any:
    """Begins a screening."""
    if (rate := request.form.get("false_alarms", type=float)) not in _RATES:
        raise InputError("Choose one of the rates on the list.")
    return _screen(id, rate)


def _screen(id: str, rate: float | None) -> Any:
    assignment = g.store.get("assignments", id)
    context, prompts = _class(assignment["project_id"]), roster.prompts_for(g.store, assignment)
    inputs = roster.screening_inputs(assignment, context["work"], context["students"])
    before, now = ({e["author"] for e in inputs if e["role"] == r} for r in ("known", "questioned"))
    if before.isdisjoint(now):
        raise InputError(
            "Nobody who handed this in has work in an earlier assignment. Add earlier work, or "
            "see on the roster whether students are there under two names."
        )
    settings: Record = {"false_alarms": rate, "prompts": prompts}
    settings["fingerprint"] = runs.fingerprint(inputs, prompts)
    run = {"assignment_id": id, "settings": settings, "inputs": inputs}
    g.runner.start(g.store, assignment["project_id"], "screen", **run)
    return go(".assignment", id=id)


@pages.post("/assignments/<id>")
def describe(id: str) -> Any:
    """Sets an assignment's name, term, prompt and place in the order."""
    prompt = typed_lines("prompt")
    texts.marked({"name": "", "content": {"text": ""}, "changes": []}, [prompt])  # Or refuses it.
    with g.store.transaction():
        edit(
            "assignments", id, name=typed("name", required=True), term=typed("term"), prompt=prompt
        )
        order = [each["id"] for each in _assignments(g.store.get("assignments", id)["project_id"])]
        if place := request.form.get("place", type=int):
            order.remove(id)
            order.insert(max(place - 1, 0), id)
        for position, each in enumerate(order, 1):
            g.store.update("assignments", each, position=position)
    flash("Saved.")
    return go(".assignment", id=id)


@pages.get("/classes/<id>/list.csv")
def listing(id: str) -> Any:
    """Each hand-in with its finding and decision; of one assignment, if the address names it."""
    context, only = _class(id), request.args.get("assignment")
    sql = "SELECT text_id, note FROM decisions WHERE project_id = ? ORDER BY rowid"
    notes = {each["text_id"]: each["note"] for each in g.store.rows(sql, id)}
    heading = "term assignment student file words rank flagged log10_lr reasons decision note"
    rows: list[list[Any]] = [[*heading.split(), "in_baseline"]]
    for text in sorted(context["work"], key=lambda each: (each["position"], each["rank"] or 1e9)):
        finding, student = text["finding"], context["students"].get(text["student_id"], {})
        reasons = " ".join(wording.reasons(finding, context["students"])) if finding else ""
        if only in (None, text["assignment_id"]):
            rows.append(
                [
                    *(text["term"], text["assignment"], student.get("label"), text["name"]),
                    *(text["words"], text["rank"], finding and finding["flagged"]),
                    finding and finding["log10_lr"],
                    text["fault"] or reasons.translate({0x2068: None, 0x2069: None}),
                    *(wording.DECISIONS.get(text["decision"]), notes.get(text["id"])),
                    roster.in_baseline(text),
                ]
            )
    return csv_file(
        g.store.get("assignments", only)["name"] if only else context["project"]["name"], rows
    )


@pages.get("/classes/<id>/roster")
def students(id: str) -> str:
    """The students, and the names that may be one student's."""
    context = _class(id)
    return render_template("roster.html", own=_grouped(context["work"], "student_id"), **context)


@pages.post("/questions/<id>")
def answer(id: str) -> Any:
    """Says whether two names are one student's."""
    with g.store.transaction():
        if not (question := g.store.first("SELECT * FROM name_questions WHERE id = ?", id)):
            raise ConflictError
        g.store.execute("DELETE FROM name_questions WHERE id = ?", id)
        if request.form.get("same") == "yes":
            roster.merge(g.store, question["student_id"], question["other_id"])
    return go(".students", id=question["project_id"])


@pages.get("/students/<id>")
def student(id: str) -> str:
    """A student's work over time, and one hand-in beside an earlier text."""
    project = g.store.get("projects", g.store.get("students", id)["project_id"])
    students = roster.students_of(g.store, project["id"])
    work = roster.work_where(g.store, "student_id = ?", id)
    read = [each for each in work if not each["fault"]]
    chosen = _pick([*filter(roster.awaits_decision, read)] or read, "text", read)
    others = [each for each in read if each is not chosen]
    earlier = [each for each in others if chosen and each["position"] < chosen["position"]]
    beside = _pick([*filter(roster.in_baseline, earlier)] or others, "beside", others)
    sql = "SELECT id, content FROM texts WHERE student_id = ? AND content IS NOT NULL"
    context: Record = {"contents": {each["id"]: each["content"] for each in g.store.rows(sql, id)}}
    if chosen:
        sql = "SELECT * FROM decisions WHERE text_id = ? ORDER BY rowid DESC"
        shortlist = roster.work_where(
            g.store, "texts.assignment_id = ? AND flagged", chosen["assignment_id"]
        )
        waiting = [
            each for each in shortlist if not each["decision"] and each["id"] != chosen["id"]
        ]
        context |= {
            "decisions": g.store.rows(sql, chosen["id"]),
            "screening": next(iter(runs.runs_where(g.store, "id = ?", chosen["run_id"])), None),
            "pack": next(iter(runs.runs_where(g.store, "text_id = ?", chosen["id"])), None),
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


def _pick(likely: list[Record], parameter: str, among: list[Record]) -> Record | None:
    """The text that the address names, or else the last of the likely ones."""
    named = [each for each in among if each["id"] == request.args.get(parameter)]
    return next(reversed(named or likely), None)


@pages.get("/texts/<id>/habits")
def habits(id: str) -> str:
    """The part of a student's page that has a screened hand-in's habits."""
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
    if (decision := typed("decision")) not in wording.DECISIONS:
        raise InputError("Choose a decision.")
    with g.store.transaction():
        edit("texts", id, decision=decision)
        text = g.store.get("texts", id)
        entry = {"text_id": id, "decision": decision, "note": typed_lines("note")}
        g.store.insert("decisions", project_id=text["project_id"], **entry)
    flash("The decision is recorded.")
    return go(".student", id=text["student_id"], text=id)


@pages.post("/texts/<id>/pack")
def pack(id: str) -> Any:
    """Begins the panel's pack and the student's page."""
    text, found = g.store.get("texts", id), g.store.get("findings", id)
    if not g.store.get("runs", found["run_id"])["has_files"]:
        raise InputError("Screen this assignment again, and then make the pack.")
    case = {name: typed(name) for name in ("case_number", "examiner")}
    if any(case.values()) and not all(case.values()):
        raise InputError("Give both the case number and your name, or neither.")
    settings = {"screening": found["run_id"], "document": found["finding"]["document"]}
    settings["case"] = case if all(case.values()) else None
    g.runner.start(g.store, text["project_id"], "pack", text_id=id, settings=settings)
    return go(".student", id=text["student_id"], text=id, _anchor="pack")


@pages.post("/students/<id>/<any(rename, merge, split):action>")
def change_roster(id: str, action: str) -> Any:
    """Renames a student, joins them to another, or parts them into two."""
    with g.store.transaction():
        edit(
            "students", id, **({"name": typed("name", required=True)} if action == "rename" else {})
        )
        if action == "merge":
            roster.merge(g.store, id, typed("other"))
            id = typed("other")
        elif action == "split":
            student, moved = g.store.get("students", id), request.form.getlist("work")
            id = roster.split(g.store, student, moved, typed("name", required=True))
    flash("The roster is changed.")
    return go(".student", id=id)
