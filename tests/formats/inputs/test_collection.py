from samehand.formats.inputs.collection import list_collection
from samehand.formats.storage.files import LocalStorage


def ids(path):
    return sorted(entry.work for entry in list_collection(LocalStorage(), str(path)).entries)


def test_an_id_is_the_path_without_the_extension_unless_that_is_taken(tmp_path):
    (tmp_path / "ann").mkdir()
    for name in ("a.txt", "a.md", "b.v2.txt"):
        (tmp_path / "ann" / name).write_text("Some words.")
    assert ids(tmp_path) == ["ann/a.md", "ann/a.txt", "ann/b.v2"]


def test_the_rows_of_a_table_keep_their_ids(tmp_path):
    (tmp_path / "all.csv").write_text("id,text\nx,Some words.\ny,More words.\n")
    assert ids(tmp_path / "all.csv") == ["x", "y"]
