"""A state and an index of accounts in S3 and in GCS, against emulators on loopback."""

import json
import subprocess
import sys

import pytest

from samehand.formats.persistence.account_index import AccountIndex
from samehand.formats.persistence.locks import locked_state
from samehand.formats.persistence.state import State
from samehand.stylometry.tasks.linking.accounts import Account
from samehand.transforms.io.storage import BeamStorage

pytestmark = pytest.mark.external
# Each prints its port, and serves until its input is closed.
SERVERS = {
    "s3": """
from moto.server import ThreadedMotoServer
server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
server.start()
print(server.get_host_and_port()[1], flush=True)
open(0).read()
""",
    "gs": """
import socket
from gcp_storage_emulator.server import create_server
with socket.create_server(("127.0.0.1", 0)) as free:
    port = free.getsockname()[1]
server = create_server("127.0.0.1", port, in_memory=True, default_bucket="kept")
server.start()
print(port, flush=True)
open(0).read()
server.stop()
""",
}
NEEDS = {"s3": ("boto3", "moto.server"), "gs": ("google.cloud.storage", "gcp_storage_emulator")}


@pytest.fixture(params=SERVERS)
def state(request, monkeypatch):
    scheme = request.param
    client, _ = (pytest.importorskip(name) for name in NEEDS[scheme])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", SERVERS[scheme]], **pipes) as server:
        address = f"http://127.0.0.1:{int(server.stdout.readline())}"
        for name in ("AWS_ENDPOINT_URL", "STORAGE_EMULATOR_HOST"):
            monkeypatch.setenv(name, address)
        if scheme == "s3":
            monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
            for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
                monkeypatch.setenv(name, "testing")
            client.Session().client("s3").create_bucket(Bucket="kept")
        yield f"{scheme}://kept/state"


def test_a_state_in_a_bucket(state, problems, rerun, command, signalled, assert_as_fresh, tmp_path):
    def names():
        return [file.path for file in BeamStorage().list_files(state)]

    job = "reevaluate", problems, "--state", state
    assert rerun("--pin-reference", "--workers", 2)["recomputed"] == 10
    with locked_state(State(BeamStorage(), state)):
        status, _, errors = command(*job)
    assert status == 1 and "is in use" in errors

    out = "--out", tmp_path / "out"
    assert signalled("SIGKILL", r"rename .*/out/run\.json", *job, *out).wait() < 0
    assert any("/locks/" in name for name in names()) and any(".samehand" in n for n in names())
    assert rerun("--pin-reference", *out)["reused"] == 10
    assert_as_fresh(tmp_path / "out")

    (problems / "EN001/known01.txt").unlink()
    last = rerun("--pin-reference", "--keep", 1)
    assert (last["recomputed"], last["edited"], last["pruned"]) == (1, ["EN001"], [1, 2])
    shown = json.loads(command("history", "--state", state, "--json")[1])
    assert [run["run"] for run in shown["runs"]] == [3]
    rest = [name for name in names() if not name.startswith(last["folder"])]
    assert sorted(rest) == [f"{state}/history.html", f"{state}/state.json"]


def test_an_index_of_accounts_in_a_bucket(state, writers, command, signalled, tmp_path):
    def posts(name, accounts):
        rows = ({"account": a, "text": writers.text(w, a, 900)} for a, w in accounts.items())
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
        return tmp_path / name

    def run(*arguments, out=f"{state}-links"):
        status, printed, errors = command("link", *arguments, *index, "--out", out, "--json")
        assert status == 0, errors
        return json.loads(printed)

    index = "--index", state
    old, new = posts("old.jsonl", {f"a{n}": n for n in range(26)}), posts("new.jsonl", {"b": 7})
    assert run(old, "--workers", 2)["compared"] == 26
    job = "link", new, *index, "--out", tmp_path / "out"
    with locked_state(State(BeamStorage(), state)):
        status, _, errors = command(*job)
    assert status == 1 and "is in use" in errors

    assert signalled("SIGKILL", r"rename .*/out/run\.json", *job).wait() < 0
    after_kill = run(new, out=tmp_path / "out")
    assert (after_kill["compared"], after_kill["groups"]) == (1, [["a7", "b"]])
    assert run(new)["compared"] == 0

    assert run("--forget", "b")["accounts"] == 26
    kept = AccountIndex.at(BeamStorage(), state)
    stored = {file.path.removeprefix(f"{state}/") for file in BeamStorage().list_files(state)}
    assert stored == {"index.json", *kept.files} and not kept.find(Account, ["b"])
