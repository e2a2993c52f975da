"""One class with everything in it, screened once; and its pages in headless Chromium."""

import csv
import json
import re
import runpy
import shutil
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import lxml.html
import pypdfium2
import pytest

from samehand.pipeline.case.explaining import explain
from samehand.pipeline.cli.main import main
from samehand.pipeline.jobs.screen import screen
from samehand.pipeline.jobs.verify import verify_corpus
from samehand.stylometry.core.errors import InputError

HOSTILE = "=<img src=x onerror=window.hit=1>"
GHOSTED, CLASS_SIZE = ["s01", "s02", "s03"], 28
PROMPT = (
    "Describe a journey that changed how you think about home, and explain in about four hundred "
    "words what you would tell a younger traveller before setting out."
)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def write_word(path, text, author):
    body = "".join(f"<w:p><w:r><w:t>{escape(p)}</w:t></w:r></w:p>" for p in text.split("\n\n"))
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(path, "w") as package:
        document = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
        package.writestr("word/document.xml", document)
        package.writestr("docProps/core.xml", f"<c><creator>{escape(author)}</creator></c>")


def write_class(folder, writers, size):
    for number in range(size):
        for work in ("a", "b"):
            write(folder / f"old/s{number:02d}/{work}.txt", writers.text(number, work))
        write(folder / f"new/s{number:02d}/essay.txt", f"{PROMPT}\n\n{writers.text(number, 'q')}")


@pytest.fixture(scope="module")
def run(writers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    old, new = folder / "old", folder / "new"
    write_class(folder, writers, CLASS_SIZE)
    for name in GHOSTED:
        write(new / name / "essay.txt", writers.text(100, name))
    write(new / "s04/essay.txt", writers.text(5, "for a friend"))
    lent = " ".join(writers.text(6, "q").split()[100:160])
    write(new / "s07/essay.txt", f"{writers.text(7, 'q')}\n\n{lent}")
    write(new / "s08/second.txt", writers.text(8, "again"))
    shutil.rmtree(new / "s09")
    write(new / "newcomer/essay.txt", writers.text(50, "q"))
    (new / "s10/essay.txt").unlink()
    (new / "s10/essay.docx").write_bytes(b"PK\x03\x04cut short")
    write(new / "s11/essay.txt", writers.text(11, "a"))
    (new / "s00/essay.txt").unlink()
    write_word(new / "s00/essay.docx", writers.text(101, "q"), f"Someone {HOSTILE}")
    (new / "s13/essay.txt").unlink()
    write_word(new / "s13/essay.docx", writers.text(13, "q"), f"Someone {HOSTILE}")
    for side in (old, new):
        (side / "s00").rename(side / HOSTILE)
    result = screen(old, new, folder / "out", language="en")
    return folder / "out", result, {row["author"]: row for row in result["screening"]}


def test_outsiders_are_flagged_and_come_first(run):
    _, result, _ = run
    rows = result["screening"]
    assert [row["rank"] for row in rows] == list(range(1, len(rows) + 1))
    assert {row["author"] for row in rows if row["flagged"]} == {HOSTILE, *GHOSTED, "s04", "s11"}
    assert (rows[0]["author"], rows[0]["reason"]) == ("s11", "own earlier work")
    assert all(row["reason"] == "style" and row["log10_lr"] < 0 for row in rows[1:6])
    assert result["swaps"]["low"] < result["swaps"]["caught"] > 0.6


def test_a_classmate_an_outside_hand_and_a_lent_passage_are_named(run):
    _, result, rows = run
    assert (rows["s04"]["closest"], rows["s05"]["closest"]) == ("s05", None)
    assert result["groups"] == [GHOSTED]
    sharing = {name: row["shares_with"] for name, row in rows.items() if row["shares_with"]}
    assert sharing == {"s06": ["s07"], "s07": ["s06"]}


def test_nobody_is_dropped(run):
    out, result, rows = run
    assert len(rows) == CLASS_SIZE + 1
    statuses = {name: row["status"] for name, row in rows.items() if row["log10_lr"] is None}
    assert statuses == {
        "s09": "no hand-in",
        "newcomer": "no earlier work",
        "s10": "unusable",
        "s11": "copied",
    }
    assert rows["s11"]["copied_from"] == ["s11/a.txt"]
    both = [row["document"] for row in result["screening"] if row["author"] == "s08"]
    assert sorted(both) == ["s08/essay.txt", "s08/second.txt"]
    assert "s10/essay.docx" in (out / "rejected.jsonl").read_text()
    assert json.loads((out / "run.json").read_text())["status"] != 0


def test_the_list_gives_the_ratios_of_verify_with_the_class_as_its_batch(writers, tmp_path):
    write_class(tmp_path, writers, 10)
    write(tmp_path / "new/s00/essay.txt", f"{PROMPT}\n\n{writers.text(100, 'q')}")
    rows = screen(*(tmp_path / name for name in ("old", "new", "out")), language="en")["screening"]
    for name in (row["author"] for row in rows):
        folder = tmp_path / "problems" / name
        for number, path in enumerate(sorted((tmp_path / "old" / name).iterdir())):
            write(folder / f"known{number:02d}.txt", path.read_text("utf-8"))
        write(folder / "unknown.txt", (tmp_path / "new" / name / "essay.txt").read_text("utf-8"))
    verify_corpus(tmp_path / "problems", tmp_path / "verified", language="en")
    lines = (tmp_path / "verified/verdicts.jsonl").read_text().splitlines()
    verified = {each["id"]: each["log10_lr"] for each in map(json.loads, lines)}
    assert {row["author"]: row["log10_lr"] for row in rows} == pytest.approx(verified, abs=1e-4)
    stored = [(tmp_path / run / "reference-en.npz").read_bytes() for run in ("out", "verified")]
    assert stored[0] == stored[1]


def test_explain_gives_the_lists_ratio_and_validates_on_the_class(run, tmp_path, capsys):
    out, _, rows = run
    case = "case_number: A1\nexaminer: The integrity office\n"
    propositions = "propositions: {same: The student wrote it., different: Another did.}\n"
    write(tmp_path / "case.yaml", case + propositions)
    flags = ["--json", "--validate", f"--case={tmp_path / 'case.yaml'}", f"--out={tmp_path}"]
    assert main(["explain", str(out), "s04", *flags]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["log10_lr"] == pytest.approx(rows["s04"]["log10_lr"], abs=1e-4)
    assert found["validation"]["performance"]["authors"] >= 15
    page = Path(found["report"]).read_text("utf-8")
    assert "The integrity office" in page and "s05" not in page


def words_of(path):
    if path.endswith(".pdf"):
        pages = pypdfium2.PdfDocument(path)
        text = " ".join(page.get_textpage().get_text_range() for page in pages)
    else:
        text = lxml.html.parse(path).find(".//main").text_content()
    return " ".join(re.findall(r"\w+", text.casefold()))


def test_neither_the_pack_nor_the_students_page_names_or_quotes_a_classmate(writers, tmp_path):
    names = ["Ann Lee", "Bo Kimura", "Cy Okafor", *(f"Pupil Number{n}" for n in range(7))]
    for number, name in enumerate(names):
        for work in "ab":
            write(tmp_path / f"old/{name}/{work}.txt", writers.text(number, work))
        write(tmp_path / f"new/{name}/essay.txt", writers.text(number, "q"))
    # Bo wrote Ann's essay, on his own computer, and two fifths of it is from his earlier work.
    lent = " ".join(writers.text(1, "a").split()[:160])
    own = writers.text(1, "for Ann", 240).replace(". ", ". Okafor, ")
    (tmp_path / "new/Ann Lee/essay.txt").unlink()
    write_word(tmp_path / "new/Ann Lee/from kimura_bo.docx", f"{lent}\n\n{own}", "B. Kimura")
    result = screen(*(tmp_path / name for name in ("old", "new", "out")), language="en")
    row = result["screening"][0]
    assert (row["author"], row["flagged"], row["shares_with"]) == ("Ann Lee", True, ["Bo Kimura"])

    found = explain(tmp_path / "out", "Ann Lee", search=["Okafor", lent.split()[20]])
    theirs = re.findall(r"\w+", writers.text(1, "a").casefold())
    runs = [" ".join(theirs[at : at + 7]) for at in range(len(theirs) - 7)]
    for path in found.report, found.pdf, found.student_page, found.student_pdf:
        words = words_of(path)
        assert "ann lee" in words and "a classmate" in words
        assert not [each for each in ("kimura", "okafor", "number", *runs) if f" {each} " in words]
    pack, letter = words_of(found.pdf), words_of(found.student_pdf)
    assert "how this hand in was picked" in pack and "not quoted" in pack and "name a" in pack
    assert "not a finding that you did anything wrong" in letter and "ratio" not in letter.split()
    assert len(pypdfium2.PdfDocument(found.student_pdf)) == 1


def test_a_copy_without_a_ratio_gets_a_pack(run, tmp_path, capsys):
    assert main(["explain", str(run[0]), "s11", "--json", f"--out={tmp_path / 'pack.pdf'}"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["log10_lr"], found["pdf"]) == (None, str(tmp_path / "pack.pdf"))
    assert "stands in the student s earlier work s11 a txt" in words_of(found["pdf"])
    assert "work that you handed in before" in words_of(found["student_pdf"])


@pytest.mark.parametrize(
    ("name", "why"), [("newcomer", "no earlier work"), ("Newcomr", "did you mean newcomer")]
)
def test_explain_says_why_a_student_has_no_case(run, name, why):
    with pytest.raises(InputError, match=why):
        explain(run[0], name)


def test_a_file_author_of_several_students_heads_the_page(run):
    out, result, _ = run
    assert result["file_authors"] == [{"name": f"Someone {HOSTILE}", "students": [HOSTILE, "s13"]}]
    head = (out / "report.html").read_text("utf-8").partition("<h2")[0]
    assert "The files of 2 students name" in head and "hand-ins of 3 students" in head


def test_the_prompt_is_not_measured(run):
    assert run[2]["s12"]["words"] <= 400


def test_the_sheet_has_every_row_and_runs_nothing(run):
    out, result, _ = run
    with (out / "screening.csv").open(encoding="utf-8-sig") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["rank"] for row in rows] == [str(row["rank"]) for row in result["screening"]]
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    assert f"Someone {HOSTILE}" in [row["file_author"] for row in rows]


def test_a_small_class_uses_the_verifier_with_a_reference_and_an_ignored_text(
    writers, tmp_path, capsys
):
    write_class(tmp_path, writers, 2)
    write(tmp_path / "new/s00/essay.txt", writers.text(1, "for a friend"))
    write(tmp_path / "prompt.txt", PROMPT)
    write_class(tmp_path / "others", writers, 14)
    for name in ("s00", "s01"):
        shutil.rmtree(tmp_path / "others/old" / name)
    flags = {"known": "old", "questioned": "new", "out": "out", "ignore": "prompt.txt"}
    flags["reference"] = "others/old"
    assert main(["screen", "--json", *(f"--{k}={tmp_path / v}" for k, v in flags.items())]) == 0
    result = json.loads(capsys.readouterr().out)
    first, second = result["screening"]
    assert (first["author"], first["closest"], second["flagged"]) == ("s00", "s01", False)
    assert first["log10_lr"] < second["log10_lr"] - 0.5
    assert (result["swaps"], second["words"]) == (None, 400)
    assert result["warnings"][0].startswith("small class")

    files = ["--known", tmp_path / "old/s00", "--questioned", tmp_path / "new/s00/essay.txt"]
    files += ["--reference", tmp_path / "others/old", "--out", tmp_path / "verified"]
    assert main(["verify", *map(str, files)]) == 0
    verdict = json.loads((tmp_path / "verified/verdicts.jsonl").read_text())
    assert verdict["log10_lr"] == pytest.approx(first["log10_lr"], abs=1e-4)

    write(tmp_path / "new/s00/essay.txt", writers.text(0, "q"))
    with pytest.raises(InputError, match="no longer gets the ratio"):
        explain(tmp_path / "out", "s00")


def test_sections_have_their_own_lines_and_share_passages(writers, tmp_path, monkeypatch):
    monkeypatch.setattr("samehand.stylometry.tasks.screening.section.MAX_STUDENTS", 10)
    monkeypatch.setattr("samehand.transforms.screen._MAX_FULL_PAGES", 5)
    write_class(tmp_path, writers, 20)
    write(tmp_path / "new/s01/essay.txt", writers.text(15, "a"))
    others = {f"other {n}": [writers.text(n, "a"), writers.text(n, "b")] for n in range(30, 36)}
    folders = (tmp_path / name for name in ("old", "new", "out"))
    result = screen(*folders, false_alarms=0.1, reference=others, language="en")
    # The copy takes no part in its section's line.
    sizes = [(each["compared"], each["swaps"]) for each in result["sections"]]
    assert sizes == [(9, 81), (10, 90)]
    first = result["screening"][0]
    assert (first["author"], first["flagged"], first["shares_with"]) == ("s01", True, ["s15"])
    pages = [(tmp_path / "out" / row["page"]).read_text("utf-8") for row in result["screening"]]
    assert ["Habits of writing" in page for page in (pages[0], pages[-1])] == [True, False]


@pytest.mark.parametrize("copiers", [2, 3, 7, 11])
def test_one_essay_under_several_names_is_flagged_ahead_of_style(writers, tmp_path, copiers):
    write_class(tmp_path, writers, 14)
    names = [f"s{number:02d}" for number in range(copiers)]
    for number, name in enumerate(names):
        words = writers.text(0, "q").split(" ")
        words[number::25] = ["indeed"] * len(words[number::25])
        write(tmp_path / f"new/{name}/essay.txt", f"{PROMPT}\n\n{' '.join(words)}")
    write(tmp_path / "new/s13/essay.txt", writers.text(100, "q"))
    result = screen(*(tmp_path / name for name in ("old", "new", "out")), language="en")
    copies, rest = result["screening"][:copiers], result["screening"][copiers:]
    assert sorted(row["author"] for row in copies if row["flagged"]) == names
    assert all(sorted([row["author"], *row["shares_with"]]) == names for row in copies)
    assert {row["reason"] for row in copies} == {"same as another student's"}
    assert not any(row["copied_share"] for row in rest)
    assert "mostly the same as another" in (tmp_path / "out" / copies[0]["page"]).read_text("utf-8")


@pytest.mark.parametrize(("size", "holders", "own_words"), [(12, 12, 80), (12, 4, 250), (3, 3, 80)])
def test_a_prompt_that_is_longer_than_the_answers_is_no_copy(
    writers, tmp_path, size, holders, own_words
):
    write_class(tmp_path, writers, size)
    prompt = writers.text(200, words=300)
    for number in range(holders):
        answer = writers.text(number, "q", own_words)
        write(tmp_path / f"new/s{number:02d}/essay.txt", f"{prompt}\n\n{answer}")
    write(tmp_path / "new/blank/essay.txt", prompt)
    result = screen(*(tmp_path / name for name in ("old", "new", "out")), language="en")
    assert [row["author"] for row in result["screening"] if row.get("copied_share")] == []


def test_downloads_go_by_assignment_and_a_suggested_name_can_be_confirmed(writers, tmp_path):
    for week, names in enumerate((["Ann Lee", "Bo Kim"],) * 2 + (["Ann Lee", "Kim Bo"],), 1):
        with zipfile.ZipFile(tmp_path / f"Essay {week}.zip", "w") as archive:
            for number, name in enumerate(names):
                folder = f"{name}_{week}{number}_assignsubmission_file"
                archive.writestr(f"{folder}/essay.txt", writers.text(number, week))
    *known, questioned = sorted(tmp_path.glob("*.zip"))
    out = tmp_path / "out"
    rows = screen(known, questioned, out, language="en")["screening"]
    assert [row["author"] for row in rows if row["status"] == "compared"] == ["Ann Lee"]
    page = (out / rows[0]["page"]).read_text("utf-8")
    assert all(f"Essay {week} › essay.txt" in page for week in (1, 2))

    sheet = (out / "names.csv").read_text("utf-8-sig")
    write(tmp_path / "names.csv", sheet.replace("Kim Bo,Bo Kim,", "Kim Bo,Bo Kim,yes"))
    result = screen(known, questioned, out, names=tmp_path / "names.csv", language="en")
    assert (result["statuses"]["compared"], result["suggestions"]) == (2, [])


def test_a_class_with_only_similar_names_gets_its_suggestions(writers, tmp_path, capsys):
    write(tmp_path / "old/Ann Lee/a.txt", writers.text(1, "a"))
    write(tmp_path / "old/Bo Kim/a.txt", writers.text(2, "a"))
    write(tmp_path / "new/leeann_41_901_essay.txt", writers.text(1, "q"))
    flags = {"known": "old", "questioned": "new", "out": "out"}
    main(["screen", *(f"--{k}={tmp_path / v}" for k, v in flags.items())])
    printed = capsys.readouterr()
    assert "No hand-in could be compared" in printed.out
    assert "leeann is like Ann Lee" in printed.err


@pytest.mark.parametrize("rate", ["5", "0", "nan", "few"])
def test_a_rate_that_is_no_fraction_is_refused(rate, capsys):
    flags = ["--known=a", "--questioned=b", "--out=c", f"--false-alarms={rate}"]
    assert main(["screen", *flags]) == 2
    assert "0.05" in capsys.readouterr().err


@pytest.mark.external
def test_a_flag_leads_to_its_case_and_concordance(run):
    pytest.importorskip("playwright")
    if not (shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    script = Path(__file__).parents[3] / "benchmarks" / "screenshot.py"
    with runpy.run_path(str(script))["chromium"]() as browser:
        page, complaints = browser.new_page(), []
        for event in ("console", "pageerror", "dialog", "requestfailed"):
            page.on(event, lambda found: complaints.append(found))

        def is_inert_and_fits():
            page.set_viewport_size({"width": 380, "height": 800})
            state = "[window.hit, document.images.length, document.documentElement.scrollWidth]"
            return page.evaluate(state) == [None, 0, 380] and HOSTILE in page.inner_text("main")

        page.goto((run[0] / "report.html").as_uri())
        assert is_inert_and_fits()
        assert "honest student" in page.inner_text("#honest")
        assert "no detector of machine writing" in page.inner_text("#limits")
        links = page.locator("#hand-ins a[href^=cases]")
        assert all((run[0] / each.get_attribute("href")).is_file() for each in links.all())
        page.click("#hand-ins th:has-text('Student')")
        assert links.all_inner_texts()[1:4] == GHOSTED

        page.click("#hand-ins tr:has-text('flagged') a:has-text('onerror')")
        assert page.inner_text("h1").startswith("Flagged")
        assert page.inner_text("#ratio") == f"{run[2][HOSTILE]['log10_lr']:.2f}"
        assert f"Someone {HOSTILE}" in page.inner_text("#properties")
        concordance = page.locator("details.concordance").first
        assert not concordance.locator("mark").last.is_visible()
        concordance.locator("summary").click()
        assert concordance.locator("mark").last.is_visible()
        assert is_inert_and_fits()
        page.click("text=The whole class")
        assert page.inner_text("h1").startswith("Flagged for a closer look: 6 of")
        assert complaints == []
