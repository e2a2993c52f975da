import io
import signal
import subprocess
import sys
import zipfile

import pytest

from samehand.app import runs, server, worker
from samehand.app.store import Store
from samehand.pipeline import Execution


@pytest.fixture(scope="session")
def moodle():
    def download(essays, name="essay.txt"):
        """A Moodle ZIP of each student's text."""
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for number, (student, text) in enumerate(essays.items(), 100):
                archive.writestr(f"{student}_{number}_assignsubmission_file/{name}", text)
        return stream.getvalue()

    return download


@pytest.fixture(scope="session")
def chat(writers):
    def export(writer_of):
        """A WhatsApp chat over 13 to 28 March. ``writer_of(sender, day)`` says who typed."""
        return "".join(
            f"{day}/03/2025, 1{turn}:00 - {sender}: "
            f"{writers.text(writer_of(sender, day), (day, turn, sender), 20).strip()}\n"
            for day in range(13, 29)
            for turn in range(3)
            for sender in ("Ann", "Bo", "Cy")
        )

    return export


class User:
    """Someone who has opened the link, in an app that does each run before it answers."""

    def __init__(self, home):
        home.mkdir()
        server.prepare_home(home)
        self.home, self.app = home, server.create_app(home, "the-key")
        self.client, self.store = self.app.test_client(), Store(home)
        self.client.get("/?key=the-key")

    def get(self, path):
        response = self.client.get(path, follow_redirects=True)
        assert response.status_code == 200, response.text
        return response

    def post(self, path, status=200, **fields):
        response = self.client.post(path, data=fields, follow_redirects=True)
        assert response.status_code == status, response.text
        return response

    def begin(self, kind, name="Trial"):
        return self.post(f"/projects/{kind}", name=name).request.path.rpartition("/")[2]

    def bring(self, project, files, **fields):
        """Uploads files, and gives the page that shows what was found."""
        parts = [
            (io.BytesIO(data.encode() if isinstance(data, str) else data), name)
            for name, data in files.items()
        ]
        return self.post(f"/projects/{project}/uploads", files=parts, **fields)

    def add(self, project, files, answers=None):
        return self.post(self.bring(project, files).request.path, **(answers or {}))

    def row(self, table, **where):
        condition = " AND ".join(f"{column} = ?" for column in where)
        (found,) = self.store.rows(f"SELECT * FROM {table} WHERE {condition}", *where.values())
        return found

    def bytes_on_disk(self):
        return b"".join(path.read_bytes() for path in self.home.rglob("*") if path.is_file())


@pytest.fixture
def new_user(tmp_path, monkeypatch):
    def launch(_, store, run_id):
        store.folder(run_id).mkdir(parents=True, exist_ok=True)
        worker.perform(store, run_id)

    monkeypatch.setattr(runs.Runner, "launch", launch)
    monkeypatch.setattr(worker.Worker, "_execution", lambda _: Execution(workers=1))
    return lambda name: User(tmp_path / name)


@pytest.fixture
def user(new_user):
    return new_user("home")


class Served:
    """``samehand app`` as a process."""

    def __init__(self, home):
        self.home, self.process = home, None
        self.command = [sys.executable, "-m", "samehand.pipeline", "app", "--no-browser"]
        self.command += ["--home", str(home)]

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.PIPE, text=True)
        self.link = self.process.stdout.readline().strip()
        self.address = self.link.partition("/?")[0]
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.wait()
        self.process.stdout.close()


@pytest.fixture
def served(tmp_path):
    app = Served(tmp_path / "served").start()
    yield app
    app.stop()
