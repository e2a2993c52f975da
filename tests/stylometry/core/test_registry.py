import math
import pickle

import pytest

from samehand.stylometry.core.cautions import Caution, about_document
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.registry import Registry


def test_a_package_adds_entries_but_replaces_none(tmp_path, monkeypatch):
    info = tmp_path / "numbers-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: numbers\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[test.numbers]\npi = math:pi\none = math:e\n")
    monkeypatch.syspath_prepend(tmp_path)
    numbers = Registry("number", "test.numbers", {"one": 1})
    assert dict(numbers) == {"one": 1, "pi": math.pi}
    assert numbers.get("two") is None
    with pytest.raises(InputError, match=r"^the number 'two' is not one of one, pi$"):
        numbers["two"]


@pytest.mark.parametrize(
    ("warning", "line"),
    [
        (Caution("unread pages", "2 are pictures"), "unread pages: a.pdf: 2 are pictures"),
        ("2 are pictures", "reading: a.pdf: 2 are pictures"),
        (Caution("other language", "a.pdf is Greek", "a.pdf"), "other language: a.pdf is Greek"),
    ],
)
def test_a_documents_warning_has_a_kind_and_names_its_file(warning, line):
    named = about_document(pickle.loads(pickle.dumps(warning)), "a.pdf")
    assert (named, named.kind, named.document) == (line, line.split(":")[0], "a.pdf")
