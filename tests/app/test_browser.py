"""Whole jobs in a real browser, each with a restart. Every page is checked with axe-core."""

import csv
import os
import re
import runpy
import shutil
import signal
from pathlib import Path

import pypdfium2
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

pytestmark = pytest.mark.external
ROOT = Path(__file__).parents[2]
NAMES = [
    "Ann Lee",
    "Bo Chen",
    "Cy Park",
    "Di Ross",
    "Ed Fox",
    "Flo Ito",
    "ليلى حسن",
    "王芳",
    "Gus Oh",
]
QUOTATION = "The harbour was never meant for ships of that size, as the engineers well knew."
DROP = """async ([form, files]) => {
    const data = new DataTransfer();
    for (const [name, text] of files) data.items.add(new File([text], name));
    form.dispatchEvent(new DragEvent("drop", {dataTransfer: data, bubbles: true}));
}"""


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH")
    expect.set_options(timeout=200_000)  # Runs take long on a busy machine.
    with runpy.run_path(str(ROOT / "benchmarks/screenshot.py"))["chromium"]() as started:
        yield started


class Visitor:
    def __init__(self, page, served):
        self.page, self.served, self.faults = page, served, []
        page.set_default_timeout(200_000)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on(
            "console", lambda said: "Security Policy" in said.text and self.faults.append(said.text)
        )
        page.on(
            "request",
            lambda sent: sent.url.startswith("http://127.0.0.1:") or self.faults.append(sent.url),
        )
        page.goto(served.link)

    def click(self, name):
        named = {"name": name, "exact": True}
        self.page.get_by_role("button", **named).or_(
            self.page.get_by_role("link", **named)
        ).first.click()

    def fill(self, label, value):
        self.page.get_by_label(label).locator("visible=true").first.fill(value)

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def choose(self, files, within="main"):
        contents = [{"name": n, "mimeType": "", "buffer": data} for n, data in files.items()]
        self.page.locator(within).get_by_label("Choose files").first.set_input_files(contents)
        self.sees("Nothing is added until")

    def download(self, name):
        with self.page.expect_download() as started:
            self.click(name)
        return Path(started.value.path())

    def pdf(self, name):
        pages = pypdfium2.PdfDocument(self.download(name).read_bytes())
        return " ".join(" ".join(each.get_textpage().get_text_range() for each in pages).split())

    def restart(self, how=signal.SIGTERM):
        """Stops the app, starts it again, and returns to the same page."""
        path = self.page.url.removeprefix(self.served.address)
        self.page.goto("about:blank")
        self.served.stop(how)
        self.page.goto(self.served.start().link)
        self.page.goto(self.served.address + path)

    def audit(self, name):
        """The page has no fault that axe-core finds, and fits a telephone's width."""
        assert [
            (v["id"], v["nodes"][0]["html"]) for v in Axe().run(self.page).response["violations"]
        ] == []
        for width in (360, 1200):
            self.page.set_viewport_size({"width": width, "height": 800})
            assert self.page.evaluate("document.documentElement.scrollWidth") <= width, name
            if folder := os.environ.get("SAMEHAND_SCREENSHOTS"):
                self.page.screenshot(path=f"{folder}/{name}-{width}.png", full_page=True)


@pytest.fixture
def visitor(browser, served):
    with browser.new_context() as context:
        visiting = Visitor(context.new_page(), served)
        yield visiting
    assert visiting.faults == []


def test_a_class_over_two_terms(visitor, writers, moodle):
    page = visitor.page

    def download(work, **others):
        essays = {name: writers.text(n, work, 350) for n, name in enumerate(NAMES)}
        return moodle(essays | {name.replace("_", " "): text for name, text in others.items()})

    visitor.audit("home-empty")
    page.get_by_label("Name of the class").focus()
    page.keyboard.type("Writing 101\n")
    visitor.sees("Begin with the students' earlier work")
    visitor.audit("class-empty")
    borrowed = writers.text(1, 1, 350)  # Bo Chen's first essay.
    visitor.choose({"Essay 1.zip": download(1), "Essay 2.zip": download(2, Ann_Lee=borrowed)})
    for term in page.get_by_label("Its term").all():
        term.fill("Autumn")
    visitor.audit("class-upload")
    visitor.click("Add to the class")

    visitor.click("Screen this assignment")
    visitor.sees("You can leave this page")
    visitor.restart(signal.SIGKILL)
    visitor.sees("Screening was interrupted")
    visitor.click("Screen this assignment")
    page.reload()
    visitor.audit("assignment-running")
    expect(page.locator("#shortlist")).to_contain_text("Ann Lee")
    visitor.audit("assignment")
    visitor.click("Ann Lee")
    expect(page.locator("#habits")).to_contain_text("speaks for two")
    page.get_by_label("Someone else's work").check()
    visitor.fill("Note", "Says that she found it in the library.")
    visitor.click("Record the decision")
    visitor.click("Make the pack")
    visitor.fill("Note", "Half a note")
    visitor.sees("Show the result")
    expect(page.get_by_label("Note")).to_have_value("Half a note")
    visitor.click("Show the result")
    expect(page.locator("#habits")).to_contain_text("speaks for two")
    visitor.audit("student")
    for name in ("The panel's pack (PDF)", "The student's page (PDF)"):
        printed = visitor.pdf(name)
        assert "Ann Lee" in printed and "Bo Chen" not in printed

    # The next term's download comes from another system, which writes one name the other way round.
    visitor.click("Assignments")
    spring = {f"{name}.txt": writers.text(n, 3, 350).encode() for n, name in enumerate(NAMES)}
    spring["Chen, Bo.txt"] = spring.pop("Bo Chen.txt")
    visitor.choose(spring | {"Hal Ng.docx": b"PK\x03\x04"})
    expect(page.locator("#unreadable")).to_contain_text("Hal Ng.docx")
    visitor.fill("Name of the new assignment", "Essay 3")
    visitor.fill("Its term", "Spring")
    visitor.audit("class-upload-again")
    visitor.click("Add to the class")
    visitor.click("Confirm the names")
    visitor.audit("roster")
    visitor.click("One student")
    visitor.click("Assignments")
    visitor.audit("class")
    visitor.click("Essay 3")
    visitor.sees("1 earlier text will be left out")
    visitor.click("Screen this assignment")
    visitor.sees("of honest work is flagged")
    with visitor.download("Download as CSV").open(encoding="utf-8-sig") as stream:
        compared = {row["student"] for row in csv.DictReader(stream) if row["log10_lr"]}
    assert compared == set(NAMES)

    visitor.click("Settings")
    visitor.audit("settings")
    exported = visitor.download("Save the class as one file")
    visitor.click("Delete the class…")
    visitor.audit("delete")
    visitor.click("Delete")
    page.get_by_label("Open a saved class or case").set_input_files(exported)
    visitor.click("Roster")
    visitor.click("Ann Lee")
    visitor.click("Essay 2")
    visitor.sees("Says that she found it in the library.")


def test_a_chat_case(visitor, chat):
    page = visitor.page
    visitor.fill("Name of the case", "Who held the phone")
    visitor.click("Begin a case")
    visitor.audit("case-empty")
    export = chat(lambda sender, day: 5 if sender == "Ann" and day > 22 else "ABC".index(sender[0]))
    page.evaluate(DROP, [page.query_selector("#questioned .drop"), [["chat.txt", export]]])
    visitor.sees("Found messages from 3 senders")
    visitor.restart()
    page.get_by_label("Part of Ann").select_option("split")
    visitor.audit("case-upload-chat")
    visitor.fill("Questioned from", "2025-03-23")
    visitor.click("Add to the case")
    expect(page.locator("#questioned")).to_contain_text("chat.txt [Ann, 2025-03-23..] 360 words")
    expect(page.locator("#known")).to_contain_text("chat.txt [Ann, ..2025-03-22] 600 words")

    visitor.click("Compare")
    visitor.click("Cancel")
    visitor.sees("Comparing was cancelled")
    visitor.click("Back to the exhibits")
    visitor.click("Compare")
    expect(page.locator("h1")).to_contain_text(re.compile("different authors|Cannot tell"))
    visitor.fill("A word, phrase or mark", "the")
    page.keyboard.press("Enter")
    expect(page.locator("#lines mark").first).to_have_text("the", ignore_case=True)
    expect(page.locator("#log")).to_contain_text("Cancelled")
    visitor.audit("result-chat")
    assert "This is run 2 in the case's log" in visitor.pdf("The statement (PDF)")


def test_a_letter_with_several_suspects(visitor, writers, tmp_path):
    page = visitor.page
    visitor.fill("Name of the case", "The unsigned letter")
    visitor.click("Begin a case")
    suspects = writers.corpus_folder(tmp_path / "Suspects", 3, words=400)
    page.locator("#known").get_by_label("Choose a folder").set_input_files(suspects)
    visitor.sees("Found 9 texts")
    visitor.audit("case-upload")
    visitor.click("Add to the case")
    page.locator("#questioned").get_by_text("Paste a text instead").click()
    visitor.fill("Title", "Letter")
    letter = f"To whom it may concern,\n\n> {QUOTATION}\n\n{writers.text(1, 'letter')}"
    page.locator("#questioned textarea").fill(letter)
    visitor.click("Read it")
    visitor.click("Add to the case")

    visitor.click("Letter.txt")
    expect(page.locator("#text del")).to_contain_text(QUOTATION)
    visitor.audit("text")
    visitor.click("Put back")
    expect(page.locator("#text ins")).to_contain_text(QUOTATION)
    visitor.fill("Reason", "The writer quotes their own diary")
    visitor.click("Save the reason")
    visitor.click("Leave out paragraph 1")
    expect(page.locator("#text del")).to_have_text("To whom it may concern,")
    visitor.audit("text-changed")
    visitor.click("Particulars")
    visitor.fill("Case number", "2026/0117")
    visitor.audit("particulars")
    visitor.click("Save the particulars")

    visitor.restart(signal.SIGKILL)
    visitor.audit("case")
    visitor.click("Compare")
    expect(page.locator("#ranking th[scope=row]").first).to_have_text("writer1")
    visitor.audit("result-suspects")
    statement = visitor.pdf("The statement (PDF)")
    assert "2026/0117" in statement and "The writer quotes their own diary" in statement
    visitor.click("Read it here, with its plots")
    visitor.sees("writer1")


def test_the_samples_take_one_click_and_a_collection_two_questions(visitor, writers):
    page = visitor.page
    visitor.click("Try a sample class")
    expect(page.locator("#shortlist")).to_contain_text("Student F")
    visitor.click("samehand")
    visitor.click("Try a sample case")
    expect(page.locator("#validation")).to_contain_text("A wrong verdict")
    visitor.audit("result")
    visitor.click("samehand")
    visitor.audit("home")

    visitor.fill("Name of the collection", "Pamphlets")
    visitor.click("Begin a collection")
    files = {f"{n}{w}.txt": writers.text(n, w).encode() for n in range(3) for w in "abc"}
    visitor.choose(
        files | {"joined.txt": (writers.text(2, 7, 800) + writers.text(3, 7, 800)).encode()}
    )
    visitor.click("Add to the collection")
    visitor.audit("collection")
    visitor.click("See the hands among them")
    expect(page.locator("#groups section", has_text="0a.txt")).to_contain_text("0b.txt")
    visitor.audit("hands")
    visitor.click("Texts and runs")
    visitor.click("Find where the hand changes")
    visitor.sees("Hand 2")
    visitor.audit("stretches")
