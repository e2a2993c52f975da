import zipfile

import pytest

from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.files import read_bytes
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
