"""A disk or bucket that fails says nothing of the file, so it never rejects a problem."""

import builtins
import errno
import itertools
import json
import shutil

import pytest
from apache_beam.io.aws import s3io
from apache_beam.io.aws.clients.s3.fake_client import FakeS3Client
from apache_beam.io.aws.clients.s3.messages import S3ClientError

from samehand.formats.inputs.corpus import list_corpus, read_corpus
from samehand.formats.inputs.problem_sets import survey
from samehand.formats.inputs.problem_sets.reading import read_problems
from samehand.formats.storage.files import write_bytes
from samehand.stylometry.core.errors import RunError
from samehand.stylometry.core.records import Problem, Rejection
from samehand.transforms.io.storage import BeamStorage

PLACES = ["set", "set.zip", "pairs.jsonl", "corpus", "texts.parquet", "mail"]


class Bucket(FakeS3Client):
    """Answers each read with the next of ``statuses``; 200 is an answer."""

    statuses = itertools.repeat(200)
    failures = 0

    def _maybe_fail(self):
        if (status := next(self.statuses)) != 200:
            self.failures += 1
            raise S3ClientError("not now", status)

    def get_range(self, *arguments):
        self._maybe_fail()
        return super().get_range(*arguments)


class Flaky(Bucket):
    def get_object_metadata(self, request):
        self._maybe_fail()
        return super().get_object_metadata(request)

    def list(self, request):
        self._maybe_fail()
        return super().list(request)


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)


@pytest.fixture
def filled(tmp_path, writers, monkeypatch):
    import pyarrow.parquet

    writers.pan_folder(tmp_path / "set", 4, words=60)
    shutil.make_archive(tmp_path / "set", "zip", tmp_path / "set")
    writers.corpus_folder(tmp_path / "corpus", 2, words=60)
    texts = [writers.text(number, words=60) for number in range(4)]
    (tmp_path / "pairs.jsonl").write_text(json.dumps({"id": "a", "pair": texts[:2]}) + "\n")
    table = pyarrow.table({"author": list("aabb"), "text": texts})
    pyarrow.parquet.write_table(table, tmp_path / "texts.parquet")
    (tmp_path / "mail").mkdir()
    mails = (f"From: {n}@example.org\nSubject: {n}\n\n{text}\n\n" for n, text in enumerate(texts))
    start = "From x Mon Jan  1 00:00:00 2024\n"
    (tmp_path / "mail/all.mbox").write_text("".join(start + mail for mail in mails))

    def fill(client, real=s3io.S3IO):
        monkeypatch.setattr(s3io, "S3IO", lambda options: real(client=client, options=options))
        for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
            write_bytes(BeamStorage(), f"s3://b/{path.relative_to(tmp_path)}", path.read_bytes())
        return client

    return fill


def reader(path):
    """Lists ``path`` now, and gives what reads its texts."""
    storage = BeamStorage()
    if path.rpartition("/")[2] in PLACES[:3]:
        found = survey(storage, path)
        return lambda: list(read_problems(storage, found))
    listing = list_corpus(storage, path)
    return lambda: list(read_corpus(storage, listing))


@pytest.mark.parametrize("place", PLACES)
def test_a_passing_fault_changes_nothing(place, filled):
    bucket = filled(Flaky())
    clean = reader(f"s3://b/{place}")()
    bucket.statuses = itertools.cycle([403, 200, 200, 200, 200, 200])
    assert reader(f"s3://b/{place}")() == clean and bucket.failures
    assert clean and not any(isinstance(each, Rejection) for each in clean)


@pytest.mark.parametrize("status", [403, 503])
@pytest.mark.parametrize("place", PLACES)
def test_a_lasting_fault_fails_the_run(place, status, filled):
    bucket = filled(Bucket())
    read = reader(f"s3://b/{place}")
    bucket.statuses = itertools.repeat(status)
    with pytest.raises(RunError, match=r"s3://b/.*: its storage failed"):
        read()


@pytest.mark.parametrize(
    ("number", "times", "outcome"),
    [(errno.ESTALE, 2, Problem), (errno.EIO, 99, RunError), (errno.EACCES, 1, Rejection)],
)
def test_a_disks_fault_is_told_from_a_files(number, times, outcome, writers, tmp_path, monkeypatch):
    writers.pan_folder(tmp_path / "set", 1, words=60)
    read, calls = reader(f"{tmp_path}/set"), itertools.count()

    def failing(path, *rest):
        if path.endswith("unknown.txt") and next(calls) < times:
            raise OSError(number, "trouble", path)
        return builtins.open(path, *rest)

    monkeypatch.setattr("samehand.formats.storage.files.open", failing, raising=False)
    if outcome is RunError:
        with pytest.raises(RunError, match=r"unknown\.txt: its storage failed"):
            read()
    else:
        assert list(map(type, read())) == [outcome]
