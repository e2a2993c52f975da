"""Each way of installing gives a package that runs the demo, far from the checkout."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from samehand.pipeline.runners.package import build_wheel

pytestmark = pytest.mark.external
ROOT = Path(__file__).parent.parent


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the files as they are now, with a wheel built from its sdist."""
    source = tmp_path_factory.mktemp("packaging") / "source"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "*.egg-info", "*.so", "build", "dist")
    )
    shutil.copy(ROOT / ".gitignore", source)
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "test", cwd=source)
    run(sys.executable, "-m", "build", cwd=source)
    return source


@pytest.mark.parametrize("form", ["*.whl", "*.tar.gz", "git"])
def test_a_clean_environment_runs_the_demo(source, form, tmp_path):
    target = f"git+{source.as_uri()}" if form == "git" else next((source / "dist").glob(form))
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    run("env/bin/pip", "install", "--no-compile", target, cwd=tmp_path)
    run("env/bin/samehand", "demo", "--out", "out", cwd=tmp_path)
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["verified"] == summary["problems"] > 0

    (installed,) = tmp_path.glob("env/lib/*/site-packages")
    assert not (installed / "pipeline").exists()
    assert list(installed.glob("samehand/stylometry/kernel/_loops.*"))
    committed = run("git", "ls-files", "configs", "formats", cwd=source).splitlines()
    assert [name for name in committed if not (installed / "samehand" / name).exists()] == []


def test_the_package_builds_without_a_compiler(source, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    (sdist,) = (source / "dist").glob("*.tar.gz")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-cache-dir", sdist, cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = wheel.namelist()
    assert "samehand/stylometry/kernel/__init__.py" in names
    assert not [name for name in names if "_loops" in name]


def test_what_is_staged_for_workers_is_enough_to_run_a_job(writers, tmp_path):
    """Dataflow's workers get this wheel and what it requires, and nothing else."""
    uv = shutil.which("uv") or shutil.which("uv", path=Path(sys.executable).parent)
    if not uv:
        pytest.skip("uv is not installed")
    run(uv, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    run(uv, "pip", "install", "--python", "env", build_wheel(str(tmp_path)), cwd=tmp_path)
    rows = [
        {"id": id, "pair": [known[0], questioned], "language": "English"}
        for id, known, questioned, _ in writers.problems(4, known=1)
    ]
    (tmp_path / "pairs.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    job = "-I -m samehand.pipeline verify pairs.jsonl --out out --json"
    assert json.loads(run("env/bin/python", *job.split(), cwd=tmp_path))["languages"] == {"en": 4}
