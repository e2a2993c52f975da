import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.formats.inputs.truth import read_answers, read_truth
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.core.errors import InputError


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffcase 1 Y\r\n\r\nCafé N\r\n",
        "# checked twice\ncase 1\tyes\rCafe\u0301\tNO",
        '"case 1",TRUE\n"Café",FALSE\n,\n',
        "Answers for 2024;;\n;;\nProblem ID;Note;Same Author\ncase 1;a, b;1\n;;\nCafé;;0\nopen;;\n",
        "sep=;\nid;truth\ncase 1;WAHR\nCafé;FALSCH\n".encode("cp1252"),
        "label\tid\ny\tcase 1\nn\tCafé\n".encode("utf-16"),
        '{"id": "case 1", "same": true}\n\n{"id": "Café", "same": false, "authors": []}',
        '{"problems": [\n{"name": "case 1", "answer": "Y"}, {"name": "Café", "answer": "N"}]\n}',
        '{"case 1": true, "Café": false}',
    ],
)
def test_each_form_gives_the_same_labels(storage, write, content):
    assert read_truth(storage, write({"t": content}) + "/t") == {"case 1": True, "Café": False}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a Y\nb N\na N", "line 3: 'a' is labelled both"),
        ("a1 maybe\nb N", "line 1: cannot read 'a1 maybe'"),
        ("a1,not 1\nb,0", "line 1: cannot read"),
        ("id,same\na,0.5", "line 2: '0.5' is not a label"),
        ("id,same\na,b,Y", "line 2: has more cells"),
        ("id,same,same\na,Y,N", "two columns named 'same'"),
        ('{"id": "a"}', 'needs the fields "id" and "same"'),
        (b"PK\x03\x04", "is not a workbook"),
        ("", "holds no labels"),
    ],
)
def test_a_fault_is_named(storage, write, content, message):
    with pytest.raises(InputError, match=message):
        read_truth(storage, write({"t.csv": content}) + "/t.csv")


def test_a_repeat_that_agrees_is_a_warning(storage, write, caplog):
    assert read_truth(storage, write({"t": "a Y\na Y"}) + "/t") == {"a": True}
    assert "more than once: a" in caplog.text


PIECES = st.sampled_from([*'\n\r\t ,;"{}[]:#', "id", "same", "score", "Y", "N", "0.5", "a", '"id"'])


@given(st.binary(max_size=60) | st.lists(PIECES).map(lambda pieces: "".join(pieces).encode()))
def test_any_truth_or_answers_file_is_read_or_named(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "arbitrary"
    path.write_bytes(data)
    for read in (read_truth, read_answers):
        try:
            assert all(id and 0 <= v <= 1 for id, v in read(LocalStorage(), str(path)).items())
        except InputError as error:
            assert str(error).startswith(str(path))
