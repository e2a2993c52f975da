import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.files import LocalStorage, read_bytes
from samehand.formats.storage.listing import list_input
from samehand.stylometry.core.errors import InputError


def test_names_that_climb_out_stay_inside(storage, write, zipped, tmp_path):
    root = write({"in/a.zip": zipped({"../../up.txt": "1", "/abs.txt": "2", "w\\x.txt": "3"})})
    with ArchiveStorage(storage) as files:
        paths = [file.path for file in list_input(files, f"{root}/in/a.zip").files]
        assert [path.partition("!/")[2] for path in paths] == ["abs.txt", "up.txt", "w/x.txt"]
        assert read_bytes(files, paths[1]) == b"1"
    assert [path.name for path in tmp_path.rglob("*.*")] == ["a.zip"]


def test_a_large_member_can_be_sought(storage, write, zipped):
    root = write({"a.zip": zipped({"big": b"x" * 2 * limits.MEGABYTE + b"end"})})
    with ArchiveStorage(storage) as files, files.open(f"{root}/a.zip!/big") as stream:
        stream.seek(2 * limits.MEGABYTE)
        assert stream.read() == b"end"


def test_a_damaged_member_is_an_os_error(storage, write, zipped):
    data = zipped({"a.txt": "sound"}, zipfile.ZIP_STORED).replace(b"sound", b"round")
    with ArchiveStorage(storage) as files, pytest.raises(OSError, match="damaged"):
        read_bytes(files, write({"a.zip": data}) + "/a.zip!/a.txt")


def test_limits_and_damage_are_refused_by_name(storage, write, zipped, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1000)
    deep = zipped({"a.txt": "text"})
    for _ in range(limits.ARCHIVE_DEPTH):
        deep = zipped({"inner.zip": deep})
    locked = bytearray(zipped({"a.txt": "text"}))
    locked[locked.index(b"PK\x01\x02") + 8] |= 1
    cases = {
        "nested more than 3 deep": deep,
        "over 200 times its size": zipped({"a.txt": "a" * 1_000_000}),
        "not a whole zip file": deep[:-30],
        "protected by a password": bytes(locked),
        "two files named": zipped({"a/b.txt": "1", "a\\b.txt": "2"}),
    }
    for message, data in cases.items():
        with ArchiveStorage(storage) as files, pytest.raises(InputError, match=message):
            list_input(files, write({"a.zip": data}) + "/a.zip")


def test_inner_archives_share_the_outer_one_s_limits(storage, write, zipped, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 250_000)
    monkeypatch.setattr(limits, "ARCHIVE_EXPANSION", 2)
    inner = zipped({"a.txt": "a" * 100_000})
    root = write({"a.zip": zipped({f"{number}.zip": inner for number in range(5)})})
    with ArchiveStorage(storage) as files:
        listing = list_input(files, f"{root}/a.zip")
    assert (len(listing.files), [each.id for each in listing.broken]) == (
        2,
        ["2.zip", "3.zip", "4.zip"],
    )


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (lambda: {"t.csv": "," * 9_000_000}, "tables of over 30 times"),
        (lambda: {"a/" * 600 + "x.txt": "x"}, "name is too long"),
    ],
)
def test_what_would_unfold_into_much_work_is_refused(storage, write, zipped, members, message):
    with ArchiveStorage(storage) as files, pytest.raises(InputError, match=message):
        list_input(files, write({"a.zip": zipped(members())}) + "/a.zip")


@given(
    st.dictionaries(
        st.text("ab é", min_size=1, max_size=4).map("x{}.txt".format), st.binary(), min_size=1
    ),
    st.sampled_from(
        [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
    ),
)
def test_any_members_are_read_back(tmp_path_factory, zipped, members, compression):
    path = tmp_path_factory.getbasetemp() / "any.zip"
    path.write_bytes(zipped(members, compression))
    with ArchiveStorage(LocalStorage()) as files:
        listed = list_input(files, str(path)).files
        assert {f.path.partition("!/")[2]: read_bytes(files, f.path) for f in listed} == members
