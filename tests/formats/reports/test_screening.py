from math import log10

import pytest

from samehand.app import wording as app_wording
from samehand.formats.reports.screening import _property_table
from samehand.formats.reports.screening_wording import strength
from samehand.stylometry.tasks.screening.records import Finding, Paper


@pytest.mark.parametrize(("ratio", "shown"), [(15.5, "15"), (1 / 169, "160"), (2.59, "2.5")])
def test_a_hand_in_s_ratio_is_never_rounded_up(ratio, shown):
    finding = Finding("Ann", "essay.txt", log10_lr=log10(ratio))
    assert f"about {shown} times" in strength(finding)
    assert f"about {shown} times" in app_wording.reasons(finding.to_json(), {})[0]


@pytest.mark.parametrize(
    ("student", "author", "is_own"),
    [
        ("Amy Lee", "Lee, Amy", True),
        ("leeamy", "Amy Lee", True),
        ("leeamyrose", "Amy-Rose Lee", True),
        ("Amy Rose Lee", "LEE Rose Amy", True),
        ("Amy Lee", "May Lee", False),
        ("1001", "1002", False),
    ],
)
def test_a_file_s_author_is_the_student_only_by_the_same_names(student, author, is_own):
    paper = Paper(student, "essay.docx", True, properties={"author": author})
    ((_, cells),) = _property_table(student, {"file_authors": []}, [paper]).rows
    assert cells == ["The student's name" if is_own else "Name A"]
