from pathlib import Path


def test_listing_follows_links_but_not_in_circles(storage, write):
    root = Path(write({"set/a.txt": "12", "elsewhere/b.txt": "345"}))
    (root / "set/linked").symlink_to(root / "elsewhere")
    (root / "set/again").symlink_to(root / "set")
    (root / "set/broken.txt").symlink_to(root / "gone")
    listed = {Path(path).name: size for path, size in storage.list_files(f"{root}/set")}
    assert listed == {"a.txt": 2, "b.txt": 3, "broken.txt": 0}
    assert len(list(storage.list_files(f"{root}/set"))) == 3


def test_a_missing_folder_holds_nothing(storage, tmp_path):
    assert list(storage.list_files(f"{tmp_path}/gone")) == []
