"""Every job on Prism, Beam's portable engine in Go, with workers in processes of their own.

Prism listens on every interface, so it and the jobs run in a network that has only loopback.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

PRISM = os.environ.get("SAMEHAND_PRISM")
pytestmark = [
    pytest.mark.external,
    pytest.mark.skipif(not PRISM, reason="SAMEHAND_PRISM does not name Prism's binary"),
]
ISOLATED = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
SAMEHAND = ["-m", "samehand.pipeline"]
ON_PRISM = ["--runner=PortableRunner", "--job_endpoint=localhost:8073"]
JOBS = {
    "verify-batch": "verify set --reference batch --set output.shards=2",
    "verify-corpus": "verify few --reference corpus",
    "verify-none": "verify few --reference none",
    "verify-model": "verify few --model model",
    "fit": "fit set",
    "attribute": "attribute --candidates corpus --questioned asked --open-set",
    "study": "study corpus --authors writer0 writer1 --words 100 --classifiers NB "
    "--discretizers none",
    "tune": "tune few --budget 100 --folds 2",
    "screen": "screen --known corpus --questioned asked",
    "cluster": "cluster corpus",
}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


@pytest.fixture(scope="module")
def inputs(writers, tmp_path_factory):
    root = tmp_path_factory.mktemp("inputs")
    writers.pan_folder(root / "set", 24, known=1)
    writers.pan_folder(root / "few", 8, known=2)
    writers.corpus_folder(root / "corpus", 8, words=500)
    for number in range(3):
        (root / f"asked/writer{number}").mkdir(parents=True)
        (root / f"asked/writer{number}/essay.txt").write_text(writers.text(number, 90))
    return root


@pytest.fixture(scope="module")
def beside_prism(inputs, wait_for):
    """Starts Prism, and gives what runs Python in its network."""
    with subprocess.Popen(
        [*ISOLATED, PRISM, "-serve_http=false"], stderr=subprocess.DEVNULL
    ) as prism:
        inside = "nsenter", f"--target={prism.pid}", "--user", "--net", "--preserve-credentials"

        def listens():
            assert prism.poll() is None
            return ":8073" in run(*inside, "ss", "-ltn").stdout

        try:
            wait_for(listens)
            yield lambda *arguments: run(*inside, sys.executable, *map(str, arguments), cwd=inputs)
        finally:
            prism.terminate()


def results(folder):
    """Every file, byte for byte, but for the runner's name, the run's id and its time."""
    record = json.loads((folder / "run.json").read_text())
    files = {name: (folder / name).read_bytes() for name in record["files"]}
    own = [record.pop(key).encode() for key in ("runner", "run_id", "finished")]
    for value in own:
        files = {name: data.replace(value, b"") for name, data in files.items()}
    return {**files, "run.json": record}


def is_quiet(done):
    return not any(
        word in done.stderr.lower() for word in ("grpc", "traceback", ".cc:", "prismrunner")
    )


@pytest.mark.parametrize("name", JOBS)
def test_a_job_gives_the_local_results(name, inputs, samehand, beside_prism, tmp_path):
    job = JOBS[name].split()
    if "--model" in job:
        samehand("fit", "set", "--out", "model", cwd=inputs)
    samehand(*job, "--out", tmp_path / "local", cwd=inputs)
    done = beside_prism(*SAMEHAND, *job, "--out", tmp_path / "prism", *ON_PRISM)
    assert done.returncode == 0 and is_quiet(done), done.stderr
    assert results(tmp_path / "prism") == results(tmp_path / "local")


def test_reevaluate_reuses_and_recomputes_as_it_does_locally(
    writers, samehand, beside_prism, tmp_path
):
    writers.pan_folder(tmp_path / "set", 12, known=1)

    def job(name):
        places = "--state", tmp_path / f"{name}-state", "--out", tmp_path / name
        return "reevaluate", tmp_path / "set", "--pin-reference", *places

    for recomputed in (12, 1):
        samehand(*job("local"))
        done = beside_prism(*SAMEHAND, *job("prism"), *ON_PRISM)
        assert done.returncode == 0 and is_quiet(done), done.stderr
        assert results(tmp_path / "prism") == results(tmp_path / "local")
        assert json.loads((tmp_path / "prism/changes.json").read_text())["recomputed"] == recomputed
        (tmp_path / "set/EN001/unknown.txt").write_text(writers.text(0, 91))


def test_link_fills_and_extends_an_index_as_it_does_locally(
    writers, samehand, beside_prism, tmp_path
):
    posts = tmp_path / "posts.jsonl"
    for prefix, authors in (("a", range(60)), ("b", [7])):
        rows = [{"account": f"{prefix}{n}", "text": writers.text(n, prefix, 600)} for n in authors]
        rows += [{**row, "text": "Click here to win a brand new phone"} for row in rows[:2]]
        posts.write_text("\n".join(map(json.dumps, rows)))
        local, prism = (
            ("link", posts, "--index", tmp_path / f"{name}-index", "--out", tmp_path / name)
            for name in ("local", "prism")
        )
        samehand(*local)
        done = beside_prism(*SAMEHAND, *prism, *ON_PRISM)
        assert done.returncode == 0 and is_quiet(done), done.stderr
        found, expected = results(tmp_path / "prism"), results(tmp_path / "local")
        del found["run.json"]["index"], expected["run.json"]["index"]
        assert found == expected and found["links.jsonl"] and found["shared.jsonl"]


def test_the_runner_that_starts_prism_itself_is_quiet(inputs, samehand, tmp_path):
    job = "verify", "few", "--config", "paper", "--out"
    samehand(*job, tmp_path / "local", cwd=inputs)
    flags = "--runner=PrismRunner", f"--prism_location={PRISM}"
    done = run(*ISOLATED, sys.executable, *SAMEHAND, *job, tmp_path / "prism", *flags, cwd=inputs)
    assert done.returncode == 0 and is_quiet(done), done.stderr
    assert results(tmp_path / "prism") == results(tmp_path / "local")


def test_a_killed_worker_ends_in_one_line_and_leaves_nothing(beside_prism, tmp_path):
    (tmp_path / "fuse").touch()
    witness = Path(__file__).with_name("witness.py"), tmp_path
    job = "verify", "few", "--config", "paper", "--out", tmp_path / "out"
    done = beside_prism(*witness, *job, *ON_PRISM)
    assert not (tmp_path / "fuse").exists() and done.returncode == 1, done.stderr
    lost = "samehand: the run failed: a worker was lost, perhaps for lack of memory\n"
    assert done.stderr == lost, done.stderr
    assert not [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
