"""A local run listens nowhere. It runs in a network namespace, in case it should."""

import shutil
import subprocess
import sys

import pytest

# With no guard of __main__, like most people's scripts.
SCRIPT = """
import multiprocessing, os, sys
from pathlib import Path
import apache_beam as beam
from samehand.pipeline import Execution, verify_corpus

verify_corpus("set", "warm", config="paper", execution=Execution(1))  # Imports, as on Linux.
multiprocessing.set_start_method("spawn")
sys.platform = sys.argv[1]
if sys.platform != "linux":
    del os.fork

def look(_):
    tables = [Path("/proc/net", name) for name in ("tcp", "tcp6", "udp", "udp6", "unix")]
    for table in filter(Path.exists, tables):
        assert table.read_text().splitlines()[1:] == [], "a socket is open"
    Path("pids", str(os.getpid())).touch()

os.mkdir("pids")
verify_corpus(
    "set", "out", config="paper", sinks=[beam.Map(look)], execution=Execution(2, sys.argv[2:])
)
assert set(os.listdir("pids")) - {str(os.getpid())}, "no worker took part"
"""
ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]


@pytest.mark.parametrize("system", ["darwin", "linux --direct_running_mode=multi_threading"])
def test_several_workers_open_no_port_and_give_the_same_verdicts(system, writers, tmp_path):
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("no network namespace can be made here")
    writers.pan_folder(tmp_path / "set", 8, words=100)
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [*ISOLATED, sys.executable, "script.py", *system.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    alone, spread = (tmp_path / name / "verdicts.jsonl" for name in ("warm", "out"))
    assert spread.read_text() == alone.read_text()
