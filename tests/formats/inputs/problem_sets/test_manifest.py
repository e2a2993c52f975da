import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.formats.inputs.problem_sets import find_problem, read_labels, read_problems, survey
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.core.errors import InputError

TEXTS = {"k/a, b.txt": "k1", "k/c.txt": "k2", "q.txt": "q"}


@pytest.mark.parametrize(
    "manifest",
    [
        'id,known,questioned\nP 1,"k/a, b.txt|k/c.txt",q.txt',
        'id,known,questioned\nP 1,"k/a, b.txt, k/c.txt",q.txt',
        "Cases\r\n\r\nID;Known 1;Known 2;Unknown\r\n;;;\r\nP 1 ;k\\a, b.txt;./k/c.txt;q.txt\r\n",
        "id\tknown\tquestioned\nP 1\tk/a, b.txt\tq.txt\nP 1\tk/c.txt\tq.txt".encode("utf-16"),
        "case;role;file\nP 1;Questioned;q.txt\nP 1;known;k/a, b.txt\nP 1;known;k/c.txt",
        "id,known,questioned\nP 1,k,q.txt",
        "id,known,questioned\nP 1,k/*.txt,q.txt",
    ],
)
def test_each_form_gives_the_same_problem(read, write, zipped, manifest):
    files = {**TEXTS, "m.csv": manifest}
    root = write({"s.zip": zipped(files), **{f"in/{name}": data for name, data in files.items()}})
    for path in ("in", "in/m.csv", "s.zip"):
        assert read(f"{root}/{path}") == {"P 1": ["k1", "k2", "q"]}


def test_it_may_carry_language_and_truth(storage, write):
    manifest = "id,known,questioned,Language,Truth\na,k,q.txt,Spanish,yes\nb,k,q.txt,,"
    found = survey(storage, write({**TEXTS, "m.csv": manifest, "truth.txt": "a N"}) + "/m.csv")
    assert read_labels(storage, found) == {"a": True}
    assert [find_problem(storage, found, id).language for id in "ab"] == ["es", None]


def test_faulty_rows_are_rejected(read, write):
    rows = ["twice,k,q.txt,Y", "twice,k,q.txt,N", "lost,gone.txt,q.txt,", "half,k,,", ",k,q.txt,"]
    found = read(write({**TEXTS, "m.csv": "\n".join(["id,known,questioned,same", *rows])}))
    causes = {
        "twice": "lines 2, 3: duplicate id",
        "lost": "gone.txt: no such file",
        "half": "names no questioned",
        "m.csv:6": "has no id",
    }
    assert {id: causes[id] in reason for id, reason in found.items()} == dict.fromkeys(causes, True)


def test_a_manifest_in_an_archive_reads_nothing_outside_it(read, write, zipped, tmp_path):
    manifest = f"id,known,questioned\na,../q.txt,{tmp_path}/q.txt"
    found = read(write({"q.txt": "outside", "s.zip": zipped({"m.csv": manifest})}) + "/s.zip")
    assert "s.zip!/q.txt: no such file" in found["a"]


@given(st.text('ab,;"|*\n\r\0é ', max_size=40))
def test_any_rows_give_each_id_once_or_a_refusal(tmp_path_factory, rows):
    folder = tmp_path_factory.getbasetemp() / "manifests"
    folder.mkdir(exist_ok=True)
    (folder / "m.csv").write_bytes(f"id,known,questioned\n{rows}".encode())
    storage = LocalStorage()
    try:
        found = survey(storage, str(folder / "m.csv"))
    except InputError as error:
        assert "m.csv" in str(error)
    else:
        ids = [each.id for each in read_problems(storage, found)]
        assert len(ids) == len(set(ids)) > 0
