from samehand.formats.inputs.collection import list_questioned
from samehand.formats.storage.files import LocalStorage


def test_ids_are_names_and_grow_only_where_they_collide(tmp_path):
    for name in ("a/note.txt", "a/only.v2.txt", "b/note.txt", "b/memo.txt", "b/memo.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("text")
    (tmp_path / "b/broken.zip").write_text("no archive")
    paths = [str(tmp_path / name) for name in ("a", "b", "a/note.txt")]
    listing, unopened = list_questioned(LocalStorage(), paths)
    ids = [entry.work for entry in listing.entries]
    assert ids == ["a/note", "only.v2", "b/memo.md", "b/memo.txt", "b/note"]
    assert [each.path for each in unopened] == [str(tmp_path / "b/broken.zip")]
