import json

import openpyxl
import pytest

TEXT = "``It's late,'' she said -- see www.example.org now.\n\n> Their words.\n> More of them.\n"


@pytest.fixture
def letter(tmp_path):
    path = tmp_path / "letter.txt"
    path.write_text(TEXT)
    return path


def test_the_text_is_printed_as_measured_with_what_was_left_out(samehand, letter):
    status, out, errors = samehand("read", letter)
    assert (status, errors) == (0, [])
    assert '\n"It\'s late," she said—see now.\n' in out
    assert "Left out, addresses (1 word): a web address\n  | www.example.org\n" in out
    assert "Left out, quotations (5 words)" in out
    assert "Warning, too short: letter.txt: " in out


def test_each_paragraph_is_printed_on_a_line_of_its_own(samehand, letter):
    letter.write_text("It was late, and we went home.\n\nThe next day it rained.\n")
    out = samehand("read", letter)[1]
    assert "\nIt was late, and we went home.\nThe next day it rained.\n" in out


def test_a_workbook_without_messages_is_told_which_columns_it_needs(refusal, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["sender", "Inhalt des Felds"])
    workbook.active.append(["Ann", "It was late, and we went home."])
    workbook.save(tmp_path / "posts.xlsx")
    assert "columns for sender and text" in refusal("read", tmp_path / "posts.xlsx")


def test_json_follows_the_settings(samehand, letter):
    _, out, _ = samehand("read", letter, "--json", "--set", "cleaning.borrowed=false")
    (document,) = json.loads(out)["documents"]
    assert document["text"].endswith("More of them.")
    assert [each["kind"] for each in document["left_out"]] == ["addresses"]


def test_a_file_that_cannot_be_read_is_named_and_the_rest_go_on(samehand, refusal, letter):
    missing = letter.with_name("gone.txt")
    status, out, _ = samehand("read", missing, letter, "--json")
    found = json.loads(out)
    assert (status, len(found["documents"])) == (3, 1)
    assert "gone.txt: no such file" in found["rejected"][0]["reason"]
    assert "gone.txt: no such file" in refusal("read", missing)


def test_a_text_cannot_drive_the_terminal(samehand, tmp_path):
    path = tmp_path / "a.html"
    path.write_text("<p>Seen, and long enough to pass for text.<p hidden>Not &#x1b;[2J seen.")
    assert "\x1b" not in samehand("read", path)[1]


def test_what_is_not_prose_and_what_is_ignored_go_too(samehand, tmp_path):
    prompt = "Write about a walk that you took last year, and say what you saw on the way there."
    own = (
        "We left before it was light, and by noon we had lost the path twice. My brother said that "
        "he knew the way, so we followed him over a wall and into a field of wet cabbages. It was "
        "nearly dark when we came down to the road, and nobody spoke to him until the bus arrived."
    )
    figures = " ".join(f"{row} {row * 7.31:.2f} {row * 113}" for row in range(1, 30))
    (tmp_path / "prompt.txt").write_text(prompt)
    (tmp_path / "essay.txt").write_text(f"{prompt}\n\n{own}\n\n{figures}")
    arguments = tmp_path / "essay.txt", "--ignore", tmp_path / "prompt.txt", "--json"
    (document,) = json.loads(samehand("read", *arguments)[1])["documents"]
    assert (document["text"], len(document["left_out"])) == (own, 2)
