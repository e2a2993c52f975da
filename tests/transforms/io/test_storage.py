import pickle
import time
from types import SimpleNamespace

import pytest
from apache_beam.io.aws import s3io
from apache_beam.io.aws.clients.s3 import boto3_client
from apache_beam.io.aws.clients.s3.fake_client import FakeS3Client

from samehand.formats.storage.files import read_bytes, write_bytes
from samehand.stylometry.core.errors import InputError
from samehand.transforms.io.storage import BeamStorage


@pytest.fixture(params=["disk", "bucket"])
def root(request, tmp_path, monkeypatch):
    if request.param == "disk":
        return str(tmp_path)
    client, real = FakeS3Client(), s3io.S3IO
    monkeypatch.setattr(s3io, "S3IO", lambda options: real(client=client, options=options))
    return "s3://bucket"


def test_paths_are_literal_and_bytes_are_as_stored(root):
    storage = pickle.loads(pickle.dumps(BeamStorage()))
    folder = f"{root}/a [b]*"
    write_bytes(storage, f"{folder}/in/x.gz", b"not packed")
    write_bytes(storage, f"{folder}/empty", b"")
    write_bytes(storage, f"{root}/a b/other", b"stays")
    storage.rename(f"{folder}/in/x.gz", f"{folder}/y.gz")
    assert sorted(storage.list_files(folder)) == [(f"{folder}/empty", 0), (f"{folder}/y.gz", 10)]
    with storage.open(f"{folder}/y.gz") as stream:
        stream.seek(4)
        assert stream.read() == b"packed"
    assert storage.is_file(f"{folder}/y.gz") and not storage.is_file(folder)
    assert abs(storage.modified(f"{folder}/y.gz") - time.time()) < 86_400
    storage.delete(folder)
    assert list(storage.list_files(folder)) == []
    assert read_bytes(storage, f"{root}/a b/other") == b"stays"


def test_a_missing_file_is_the_usual_error(root):
    for call in (BeamStorage().open, BeamStorage().size):
        with pytest.raises(FileNotFoundError):
            call(f"{root}/gone")


def test_a_scheme_that_cannot_be_read_says_what_to_do(monkeypatch):
    monkeypatch.setattr(s3io, "BOTO3_INSTALLED", False)
    with pytest.raises(InputError, match=r"install samehand\[aws\]"):
        BeamStorage().is_file("s3://bucket/a")
    with pytest.raises(InputError, match="cannot read ftp://"):
        BeamStorage().is_file("ftp://host/a")


def test_an_empty_page_does_not_end_a_listing(monkeypatch):
    def page(key, following):
        found = [{"Key": key, "Size": 1, "ETag": "", "LastModified": None}] if key else []
        return (
            {"KeyCount": len(found), "IsTruncated": bool(following)}
            | ({"Contents": found} if found else {})
            | ({"NextContinuationToken": following} if following else {})
        )

    pages = {None: page("", "1"), "1": page("in/a", "2"), "2": page("", "3"), "3": page("in/b", "")}
    client, real = object.__new__(boto3_client.Client), s3io.S3IO
    client.client = SimpleNamespace(list_objects_v2=lambda **x: pages[x.get("ContinuationToken")])
    monkeypatch.setattr(s3io, "S3IO", lambda options: real(client=client, options=options))
    found = BeamStorage().list_files("s3://bucket/in")
    assert [file.path for file in found] == ["s3://bucket/in/a", "s3://bucket/in/b"]
