import errno
import os

import pytest

from samehand.formats.storage.files import LocalStorage, write_atomically
from samehand.formats.storage.pages import CASE_REPORT as MARK
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.jobs import history


@pytest.fixture
def full_disk(monkeypatch):
    def create(self, path):
        with open(path, "wb") as stream:
            stream.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(LocalStorage, "create", create)


def test_a_full_disk_leaves_the_earlier_page_or_none(tmp_path, full_disk):
    earlier = b"<title>History of re-evaluations"
    (tmp_path / "old.html").write_bytes(earlier)
    found = {"state": "s", "runs": [], "pruned": [], "damaged": []}
    for name in ("old.html", "new.html"):
        with pytest.raises(OSError, match=f"No space.*{name}"):
            history.write_page(found, tmp_path / name)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"old.html": earlier}


def test_a_link_is_followed_and_a_private_file_stays_private(storage, tmp_path):
    page, link = tmp_path / "page.html", tmp_path / "link.html"
    page.touch(0o600)
    link.symlink_to(page)
    write_atomically(storage, str(link), b"new")
    assert (link.is_symlink(), page.read_bytes(), page.stat().st_mode & 0o777) == (
        True,
        b"new",
        0o600,
    )


def test_a_pipe_is_written_and_not_replaced(storage, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(storage, str(tmp_path / "pipe"), b"page")
    assert os.read(reader, 10) == b"page"
    os.close(reader)


def test_an_earlier_run_s_case_reports_are_set_aside_and_marked(storage, tmp_path):
    def publish():
        folder = RunFolder(storage, str(tmp_path))
        folder.publish([folder.stage("report.html", MARK)], {})

    (tmp_path / "mine.html").write_bytes(b"<main>mine")
    publish()
    for number in (b"1", b"2"):
        (tmp_path / "case-a.html").write_bytes(MARK + b"<main>" + number)
        publish()
    pages = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.html")}
    assert pages == {
        "mine.html",
        "report.html",
        "superseded/case-a.html",
        "superseded/case-a-2.html",
    }
    first = (tmp_path / "superseded/case-a.html").read_bytes()
    assert b"from an earlier run" in first and first.endswith(b"1")
