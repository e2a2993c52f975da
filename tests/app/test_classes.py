"""A class through its pages, without a browser."""

import csv
import io
import json
import re
import zipfile

import pytest

from samehand import pipeline

NAMES = ["Ann Lee", "Bo Chen", "Cy Park", "Di Ross"]
SECRET = "Zanzibar quinquennial marmalade"


@pytest.fixture
def essays(writers):
    return lambda work: {name: writers.text(n, work, 250) for n, name in enumerate(NAMES)}


@pytest.fixture
def course(user, essays, moodle):
    """A class with two assignments, in the second of which Ann hands in Bo's essay."""
    project, first, second = user.begin("class"), essays(1), essays(2)
    first["Ann Lee"] += f"\n{SECRET}."
    second["Ann Lee"] = second["Bo Chen"]
    files = {"Essay 10.zip": moodle(second), "Essay 9.zip": moodle(first)}
    user.add(project, files, {"name-0": "First", "name-1": "Second"})
    return project


def screen(user, name):
    id = user.row("assignments", name=name)["id"]
    return user.post(f"/assignments/{id}/screen", false_alarms="0.1").text


def hand_in(user, student, assignment):
    ids = user.row("students", name=student)["id"], user.row("assignments", name=assignment)["id"]
    return user.row("texts", student_id=ids[0], assignment_id=ids[1])


def decide(user, text, decision, status=200, **fields):
    form = {"version": text["version"], "decision": decision, **fields}
    return user.post(f"/texts/{text['id']}/decision", status, **form)


def listed(user, project):
    text = user.get(f"/classes/{project}/list.csv").data.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_the_figures_are_the_command_lines(user, essays, moodle, tmp_path):
    project, files = user.begin("class"), {f"{n}.zip": moodle(essays(n)) for n in (1, 2, 3)}
    user.add(project, files)
    screen(user, "Assignment 3")
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    known = [tmp_path / "1.zip", tmp_path / "2.zip"]
    direct = pipeline.screen(known, tmp_path / "3.zip", tmp_path / "out", false_alarms=0.1)
    ours = {row["student"]: float(row["log10_lr"]) for row in listed(user, project) if row["rank"]}
    assert ours == {row["author"]: row["log10_lr"] for row in direct["screening"]}


def test_flagged_work_stays_out_of_the_baseline_until_it_is_cleared(user, course, essays, moodle):
    page = screen(user, "Second")
    assert "% of it is also in the work of \u2068Bo Chen\u2069" in page
    user.add(course, {"Third.zip": moodle(essays(3))}, {"name-0": "Third"})
    third = f"/assignments/{user.row('assignments', name='Third')['id']}"

    def baseline():
        return int(re.search(r"share of (\d+) earlier", user.get(third).text)[1])

    assert baseline() == 6
    decide(user, hand_in(user, "Bo Chen", "Second"), "own")
    decide(user, hand_in(user, "Ann Lee", "Second"), "other")
    assert baseline() == 7
    decide(user, hand_in(user, "Cy Park", "First"), "open")
    assert baseline() == 6
    second = f"/assignments/{user.row('assignments', name='Second')['id']}"
    assert "have changed since this screening" in user.get(second).text
    student = f"/students/{user.row('students', name='Di Ross')['id']}"
    assert "Side by side" in user.get(student).text
    habits = user.get(f"/texts/{hand_in(user, 'Di Ross', 'Second')['id']}/habits").text
    assert "speaks for one author" in habits


def test_a_second_tab_overwrites_nothing_and_gets_its_note_back(user, course):
    text = hand_in(user, "Ann Lee", "Second")
    decide(user, text, "own", note="Seen the drafts")
    refused = decide(user, text, "other", 409, note="A long note that took an hour")
    assert "A long note that took an hour" in refused.text
    assert user.row("decisions", text_id=text["id"])["note"] == "Seen the drafts"
    assert hand_in(user, "Ann Lee", "Second")["decision"] == "own"


def test_the_roster_asks_remembers_and_splits(user, course, writers):
    def week(number):
        files = {"Lee, Ann.txt": writers.text(0, number), "bo  chen.txt": writers.text(1, number)}
        return user.add(course, files, {"name-0": f"Week {number}"}).text

    assert "1 pair of names may be one student" in week(3)
    user.post(f"/questions/{user.row('name_questions', project_id=course)['id']}", same="yes")
    assert "may be one student" not in week(4)
    assert user.store.value("SELECT count(*) FROM students") == 4

    ann, moved = user.row("students", name="Ann Lee"), hand_in(user, "Ann Lee", "Week 4")["id"]
    user.post(f"/students/{ann['id']}/split", version=ann["version"], work=moved, name="Ann Lee")
    students = [row["student"] for row in listed(user, course) if row["student"].startswith("Ann")]
    assert students == ["Ann Lee"] * 3 + ["Ann Lee #2"]
    other = user.row("texts", id=moved)["student_id"]
    user.post(f"/students/{other}/merge", version=1, other=ann["id"])
    assert user.row("texts", id=moved)["student_id"] == ann["id"]


def test_a_download_that_comes_twice_adds_only_what_is_new(user, course, essays, moodle, writers):
    again = moodle(
        essays(1) | {"Ann Lee": f"{essays(1)['Ann Lee']}\n{SECRET}.", "Ed": writers.text(9)}
    )
    first = user.row("assignments", name="First")["id"]
    user.add(course, {"again.zip": again}, {"assignment-0": first})
    assert user.store.value("SELECT count(*) FROM texts WHERE assignment_id = ?", first) == 5


def test_a_table_is_asked_about(user, essays):
    stream = io.StringIO()
    csv.writer(stream, delimiter=";").writerows([["Wer", "Aufsatz"], *essays(1).items()])
    page = user.bring(user.begin("class"), {"form.csv": stream.getvalue()})
    assert "Which columns?" in page.text and '<option value="Aufsatz">' in page.text
    columns = {"column-text": "Aufsatz", "column-sender": "Wer", "rows": "texts"}
    assert (
        "Found 4 texts" in user.post(f"{page.request.path}/again", table="form.csv", **columns).text
    )
    user.post(page.request.path)
    assert [each["name"] for each in user.store.rows("SELECT name FROM students")] == NAMES


def test_deleting_a_student_leaves_no_trace_of_them(user, course):
    screen(user, "Second")
    decide(user, hand_in(user, "Ann Lee", "Second"), "open", note="Spoke of a xylophone")
    user.add(course, {"Ann Lee's photo.png": "", "Di Ross.txt": "A late note."})
    user.bring(course, {"Ann Lee.txt": SECRET})
    traces = [SECRET.encode(), b"Ann Lee", b"xylophone"]
    assert all(each in user.bytes_on_disk() for each in traces)
    user.post(f"/students/{user.row('students', name='Ann Lee')['id']}/delete")
    assert [each for each in traces if each in user.bytes_on_disk()] == []
    assert list((user.home / "runs").iterdir()) == []
    page = user.get(f"/assignments/{user.row('assignments', name='Second')['id']}").text
    assert "also in the work of a classmate" in page

    user.post(f"/projects/{course}/delete")
    assert b"Bo Chen" not in user.bytes_on_disk()


def test_another_install_opens_a_saved_class(user, new_user, course):
    screen(user, "Second")
    decide(user, hand_in(user, "Ann Lee", "Second"), "other", note="Admitted")
    saved, other = user.get(f"/projects/{course}/export").data, new_user("elsewhere")
    for each in (other, user):
        opened = each.post("/open", file=(io.BytesIO(saved), "a.zip")).request.path.split("/")[-1]
        assert opened != course and listed(each, opened) == listed(user, course)
    second = other.get(f"/assignments/{other.row('assignments', name='Second')['id']}").text
    assert "have changed since" not in second


@pytest.mark.parametrize("fault", ["no zip", "later", "column", "foreign row", "id"])
def test_a_bad_saved_file_is_refused_and_adds_nothing(user, course, fault):
    with zipfile.ZipFile(io.BytesIO(user.get(f"/projects/{course}/export").data)) as archive:
        data = json.loads(archive.read("samehand.json"))
    text = data["tables"]["texts"][0]
    data["format"] += fault == "later"
    text |= {"column": {"1) --": 1}, "foreign row": {"project_id": user.begin("case")}}.get(
        fault, {}
    )
    text["id"] = "../x" if fault == "id" else text["id"]
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("samehand.json", json.dumps(data))
    file = io.BytesIO(b"text" if fault == "no zip" else stream.getvalue())
    refusal = user.post("/open", 400, file=(file, "theirs.zip")).text
    assert "theirs.zip" in refusal and ("a later samehand" in refusal) == (fault == "later")
    assert user.store.value("SELECT count(*) FROM texts") == 8


def test_names_and_texts_stay_text(user, writers):
    project, markup = user.begin("class", "<i>class</i>"), "<img src=x>"
    files = {f"../../{markup}.txt": f"{writers.text(1)} a {markup} b"}
    user.add(project, files, {"student-0": f"=1+1 {markup}", "name-0": markup, "term-0": markup})
    text = user.row("texts", project_id=project)
    decide(user, text, "open", note=f"@SUM(1) {markup}")
    paths = ["/", f"/classes/{project}", f"/classes/{project}/roster", f"/texts/{text['id']}"]
    paths += [f"/assignments/{text['assignment_id']}", f"/students/{text['student_id']}"]
    for path in paths:
        page = user.get(path).text
        assert markup not in page and "<i>" not in page and "&lt;" in page
    (row,) = listed(user, project)
    assert (row["student"][:2], row["note"][:2]) == ("'=", "'@")
    assert [each.name for each in user.home.parent.iterdir()] == ["home"]
