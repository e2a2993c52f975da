"""Cases and the checking of a text, without a browser."""

import io
import re
from pathlib import Path

import pytest

from samehand import pipeline

QUOTATION = "The harbour was never meant for ships of that size, as the engineers well knew."


def compare(user, project, status=200):
    asked = user.row("texts", role="questioned")["id"]
    return user.post(f"/cases/{project}/compare", status, questioned=asked)


def change(user, status=200, **fields):
    text = user.row("texts", role="questioned")
    return user.post(f"/texts/{text['id']}/changes", status, version=text["version"], **fields).text


@pytest.fixture
def letter(user, writers):
    project = user.begin("case")
    user.add(project, {"a.txt": writers.text(1, "a")}, {"role-0": "known", "suspect": "Ann"})
    note = "See the note.[^1]\n\n[^1]: My own aside."
    text = f"Dear all,\n\n> {QUOTATION}\n\n{writers.text(1, 'q')}\n{note}"
    user.add(project, {"letter.md": text}, {"role-0": "questioned"})
    return project


def test_a_chat_split_at_a_date_gives_the_command_lines_ratio(user, chat, tmp_path):
    export = chat(lambda sender, day: 5 if sender == "Ann" and day > 22 else "ABC".index(sender[0]))
    project = user.begin("case")
    upload = user.bring(project, {"chat.txt": export}).request.path
    refused = user.post(upload, **{"role-0": "split", "from": "2026-01-01"}).text
    assert "Ann wrote nothing in 2026-01-01.." in refused and str(user.home) not in refused
    user.post(upload, **{"role-0": "split", "from": "2025-03-23"})
    page = compare(user, project).text
    (path := tmp_path / "chat.txt").write_text(export, "utf-8")
    sides = {"known_sender": "Ann", "questioned_sender": "Ann"}
    dates = {"known_dates": "..2025-03-22", "questioned_dates": "2025-03-23.."}
    direct = pipeline.verify_case(path, path, **sides, **dates)
    run = user.row("runs", task="case")
    assert run["result"]["log10_lr"] == direct.log10_lr
    statement = user.get(f"/runs/{run['id']}/files/{run['result']['report']}").text
    assert "Q1, K1" in statement and "Listed as exhibits" not in statement
    assert "--reference" not in page and "was not validated" in page

    user.add(project, {"chat.txt": export}, {"role-0": "known"})
    assert "both questioned and known" in compare(user, project, 400).text
    user.add(project, {"chat.txt": export.replace("03/2025", "04/2025")}, {"role-1": "known"})
    assert user.row("texts", author="Bo")["name"] == "chat (2).txt [Bo]"


def test_passages_are_put_back_and_left_out_and_the_statement_says_so(user, letter):
    text = user.row("texts", role="questioned")
    page = user.get(f"/texts/{text['id']}").text
    assert QUOTATION in re.search(r"<del>(.*?)</del>", page)[1]
    change(user, **{"put back": re.search(r'name="put back" value="(.*?)"', page)[1]})
    change(user, apart=re.findall(r'name="apart" value="(.*?)"', page)[-1])
    change(user, passage="Dear   all,")
    change(user, number=2, reason="A set form")
    assert "is not in the text" in change(user, 400, passage="No such words")
    gain = len(QUOTATION.split()) + len(["My", "own", "aside"]) - len(["Dear", "all"])
    assert user.row("texts", role="questioned")["words"] == text["words"] + gain

    compare(user, letter)
    run = user.row("runs", task="case")
    statement = user.get(f"/runs/{run['id']}/files/{run['result']['report']}")
    assert all(each in statement.text for each in (QUOTATION, "My own aside", "A set form"))
    assert "sandbox" in statement.headers["Content-Security-Policy"]
    assert user.client.get(f"/runs/{run['id']}/files/result/run.json").status_code == 404
    assert "<mark>harbour</mark>" in user.get(f"/results/{run['id']}/search?term=harb*").text
    for _ in range(3):
        change(user, undo=0)
    assert user.row("texts", role="questioned")["words"] == text["words"]


def test_every_run_stays_in_the_log_and_travels_with_the_case(user, new_user, letter, writers):
    compare(user, letter)
    others = {
        f"Others/{name}/{n}.txt": writers.text(w, n)
        for w, name in enumerate(["Bo", "Ann", "Cy"])
        for n in (1, 2)
    }
    user.add(letter, others, {"others": "reference"})
    assert "4 reference texts" in compare(user, letter).text  # The suspect's own are no reference.
    user.post(f"/cases/{letter}/reference/remove")

    other = new_user("elsewhere")
    other.post("/open", file=(io.BytesIO(user.get(f"/projects/{letter}/export").data), "a.zip"))
    _, second = other.store.rows("SELECT * FROM runs ORDER BY rowid")
    assert "4 reference texts" in other.get(f"/results/{second['id']}").text
    statement = other.get(f"/runs/{second['id']}/files/{second['result']['report']}").text
    assert "Run 1, on letter.md with 1 known and 0 reference texts" in statement
    assert other.get(f"/runs/{second['id']}/files/{second['result']['pdf']}").data[:4] == b"%PDF"
    user.post(f"/projects/{letter}/delete")
    assert b"engineers" not in user.bytes_on_disk()


def test_a_text_that_is_too_short_says_so(user, writers):
    project = user.begin("case")
    files = {"a.txt": writers.text(1), "b.txt": "Too short."}
    user.add(project, files, {"role-0": "known", "role-1": "questioned"})
    page = compare(user, project).text
    assert "could not finish" in page and "b.txt has 2 words" in page and str(user.home) not in page


def test_a_collection_is_grouped_and_segmented(user, writers):
    project = user.begin("collection")
    texts = {f"{w}{n}.txt": writers.text(w, n, 700) for w in (1, 2) for n in "ab"}
    assert "See the hands among them" in user.add(project, texts).text
    grouped = user.post(f"/collections/{project}/run")
    assert "4 texts in " in grouped.text
    assert "1a.txt" in user.get(f"{grouped.request.path}/list.csv").text
    parted = user.post(
        f"/collections/{project}/run", segment=user.row("texts", name="1a.txt")["id"]
    )
    assert "Hand 1" in parted.text


def test_every_link_in_a_template_has_a_route(user):
    sources = Path(user.app.root_path, "templates").iterdir()
    pattern = r"""["']((?:cases|checking|classes|projects|uploads)\.\w+)["']"""
    linked = {name for path in sources for name in re.findall(pattern, path.read_text("utf-8"))}
    assert "cases.result" in linked and linked <= user.app.view_functions.keys()
