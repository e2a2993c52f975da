import pytest

from samehand.formats.inputs.case_file import Exhibit, parse_case_file
from samehand.stylometry.core.errors import InputError

LEAST = "case_number: 0123\nexaminer: No\npropositions:\n  same: One.\n  different: Two.\n"


def parsed(text, encoding="utf-8"):
    return parse_case_file(text.encode(encoding), "case.yaml")


def test_values_stay_as_typed_however_the_file_is_saved():
    found = parsed(LEAST)
    assert (found.case_number, found.examiner, found.same) == ("0123", "No", "One.")
    typed = LEAST.replace("case_number", "Case number").replace("same", "Prosecution")
    assert parsed(typed.replace("  ", "\xa0\xa0").replace("\n", "\r\n"), "utf-16") == found


@pytest.mark.parametrize(
    "exhibits", ["[{file: a.txt, label: Q1}]", "{Q1: a.txt}", "{a.txt: {label: Q1}}"]
)
def test_exhibits_are_a_list_or_a_mapping(exhibits):
    assert parsed(f"{LEAST}exhibits: {exhibits}").exhibits == (Exhibit("a.txt", "Q1"),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected lines"),
        (LEAST.replace("examiner: No\n", ""), "lacks examiner"),
        (LEAST + "exibits: []", "did you mean exhibits"),
        (LEAST + "case: 4", "case_number twice"),
        (LEAST.replace("  different: Two.\n", ""), "needs both"),
        (LEAST + "reference: [a, b]", "reference must be plain text"),
        (LEAST + "exhibits: a.txt", "expected a list"),
        (LEAST + "date: a: b", "line 6"),
        (LEAST + "scale: bayes", "samehand or enfsi"),
        (LEAST + "changes: [{action: moved, passage: x}]", "put back or left out"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InputError, match=f"^case.yaml.*{cause}"):
        parsed(text)


def test_a_folder_stands_for_the_files_in_it_that_have_no_exhibit_of_their_own():
    paths = ["/c/mails/1.eml", "/c/mails/old/2.eml", "/c/mails/3.eml", "/c/note.txt"]
    found = parsed(LEAST + "exhibits: {K1: mails/, Q1: 3.eml}").exhibits_of(paths)
    assert [each and each.label for each in found] == ["K1", "K1", "Q1", None]


def test_an_exhibit_is_found_by_the_end_of_its_path():
    paths = ["/cases/known/essay.txt", "/cases/new/essay.txt"]
    found = parsed(LEAST + r"exhibits: ['new\essay.txt', other.txt]").exhibits_of(paths)
    assert found == [None, Exhibit(r"new\essay.txt")]
    with pytest.raises(InputError, match="fits several files"):
        parsed(LEAST + "exhibits: [essay.txt]").exhibits_of(paths)


def test_propositions_may_be_called_as_the_statement_calls_them():
    assert parsed(LEAST.replace("same", "first").replace("different", "second")) == parsed(LEAST)
