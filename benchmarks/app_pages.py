"""Times the app's pages for a class of 300 with five assignments, and rewrites docs/app.md's table.

The essays are cut from the English novels, which SAMEHAND_CORPORA must hold.
"""

import argparse
import contextlib
import io
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import psutil
import requests

from samehand.app.store import Store

PAGE = Path(__file__).parents[1] / "docs/app.md"
_ASSIGNMENTS, _WORDS, _REPEATS = 5, 750, 9


def downloads(students: int) -> list[tuple[str, tuple[str, bytes]]]:
    """A Moodle ZIP for each assignment, as the parts of an upload."""
    paths = sorted(Path(os.environ["SAMEHAND_CORPORA"], "novels_en").glob("*.txt"))
    novels = [words for path in paths if len(words := path.read_text("utf-8").split()) > 60_000]
    parts = []
    for assignment in range(_ASSIGNMENTS):
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for student in range(students):
                turn, novel = divmod(student, len(novels))
                start = _WORDS * (1 + turn * _ASSIGNMENTS + assignment)
                name = f"Student {student:03}_{student}_assignsubmission_file/essay.txt"
                archive.writestr(name, " ".join(novels[novel][start : start + _WORDS]))
        parts.append(("files", (f"Essay {assignment + 1}.zip", stream.getvalue())))
    return parts


@contextlib.contextmanager
def serving(home: Path) -> Iterator[tuple[requests.Session, str, psutil.Process]]:
    """A session that has opened the link, the app's address, and its process."""
    command = [sys.executable, "-m", "samehand.pipeline", "app", "--no-browser", "--home", home]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            session, link = requests.Session(), process.stdout.readline().strip()
            session.trust_env = False
            session.get(link).raise_for_status()
            yield session, link.partition("/?")[0], psutil.Process(process.pid)
        finally:
            process.terminate()


def finished(session: requests.Session, url: str) -> None:
    """Waits until the page at ``url`` shows no run under way."""
    while 'id="running"' in session.get(url).text:
        time.sleep(2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--write", action="store_true", help="rewrite the table in the docs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as (session, app, process):
        project = session.post(f"{app}/projects/class", {"name": "Timed"}).url.rpartition("/")[2]
        upload = session.post(f"{app}/projects/{project}/uploads", files=downloads(args.students))
        finished(session, upload.url)
        lines = [
            "| Page | Median, ms | Slowest, ms | Server's processor time, ms |",
            "| --- " * 4 + "|",
        ]

        def timed(title: str, url: str) -> None:
            session.get(url).raise_for_status()
            seconds, before = [], sum(process.cpu_times()[:2])
            for _ in range(_REPEATS):
                start = time.perf_counter()
                session.get(url).raise_for_status()
                seconds.append(time.perf_counter() - start)
            used = (sum(process.cpu_times()[:2]) - before) / _REPEATS
            figures = (f"{1000 * s:.0f}" for s in (statistics.median(seconds), max(seconds), used))
            lines.append(f"| {title} | {' | '.join(figures)} |")

        timed("What five downloads held", upload.url)
        assignment = session.post(upload.url).url
        finished(session, session.post(f"{assignment}/screen", {"false_alarms": 0.05}).url)
        with contextlib.closing(Store(Path(folder))) as store:
            assert store.value("SELECT count(*) FROM findings") == args.students
            text = store.first("SELECT * FROM texts JOIN findings USING (id) ORDER BY rank")
        timed("Home", app)
        timed("The class", f"{app}/classes/{project}")
        timed("The roster", f"{app}/classes/{project}/roster")
        timed("A screened assignment", assignment)
        timed("A student", f"{app}/students/{text['student_id']}")
        timed("Their habits, which load afterwards", f"{app}/texts/{text['id']}/habits")
        timed("A text, with what is left out", f"{app}/texts/{text['id']}")
        timed("The class as CSV", f"{app}/classes/{project}/list.csv")
    print(table := "\n".join(lines))
    if args.write:
        marked = f"<!-- pages -->\n{table}\n<!-- pages -->"
        PAGE.write_text(
            re.sub(r"(?s)<!-- pages -->.*<!-- pages -->", marked, PAGE.read_text("utf-8")), "utf-8"
        )


if __name__ == "__main__":
    main()
