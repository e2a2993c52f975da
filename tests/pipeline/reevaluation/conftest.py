import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from samehand.pipeline.cli.main import main
from samehand.pipeline.jobs.verify import verify_corpus

HERE = Path(__file__).parent


@pytest.fixture
def problems(tmp_path, writers):
    writers.pan_folder(tmp_path / "in", 10, words=150)
    return tmp_path / "in"


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def command(capsys):
    """The status, standard output and standard error of a command run in this process."""
    return lambda *arguments: (main(list(map(str, arguments))), *capsys.readouterr())


@pytest.fixture
def rerun(command, problems, state):
    def run(*options, status=0):
        ended, out, errors = command("reevaluate", problems, "--state", state, "--json", *options)
        assert ended == status, errors
        return json.loads(out)

    return run


@pytest.fixture
def assert_as_fresh(problems, tmp_path):
    def check(*folders, **options):
        fresh = tmp_path / "fresh"
        verify_corpus(problems, fresh, **options)
        record = json.loads((fresh / "run.json").read_text())
        for folder in map(Path, folders):
            # The page may say which command made it.
            for name in set(record["files"]) - {"report.html"}:
                assert (folder / name).read_bytes() == (fresh / name).read_bytes(), name
            own = json.loads((folder / "run.json").read_text())
            for key in ("input_sha256", "references", "model", "reference", "method_version"):
                assert own.get(key) == record.get(key)

    return check


@pytest.fixture
def signalled():
    """Starts a command that sends itself a signal at one step. See ``signalled.py``."""
    started = []

    def start(signal, step, *arguments):
        line = [sys.executable, HERE / "signalled.py", signal, step, *arguments]
        started.append(subprocess.Popen(list(map(str, line)), stderr=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def stored_state(state):
    """Two runs as release 0.1 wrote them, on four problems by the invented writers."""
    return shutil.copytree(HERE / "state-1", state)
