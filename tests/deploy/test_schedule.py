"""Each schedule is checked by its own tool, and its command is then run on a small corpus."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from samehand.pipeline.config.loading import load_config
from samehand.pipeline.jobs.history import history

FOLDER = Path(__file__).parents[2] / "deploy" / "schedule"


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def run(*line, **options):
    return subprocess.run(line, capture_output=True, text=True, **options)


@pytest.fixture
def installed(tmp_path, writers):
    """Copies a file with its paths moved into a temporary folder, where the corpus is."""
    writers.pan_folder(tmp_path / "corpus", 14, known=1, words=100)
    (tmp_path / "data").mkdir()
    places = {
        "/opt/samehand/bin": Path(sys.executable).parent,
        "/srv/corpus": tmp_path / "corpus",
        "/srv/posts": tmp_path / "posts",
        "/etc/samehand": FOLDER,
        "/var/lib/samehand": tmp_path / "data",
    }

    def install(name):
        text = re.sub("|".join(places), lambda m: str(places[m[0]]), (FOLDER / name).read_text())
        (tmp_path / "etc").mkdir(exist_ok=True)
        (tmp_path / "etc" / name).write_text(text)
        return tmp_path / "etc" / name

    return install


@pytest.fixture
def nights(tmp_path):
    """Gives the status to expect each night, and then checks that one run was made for each."""

    def each():
        (tmp_path / "corpus/EN014/unknown.txt").write_text("Too short.")
        yield 3
        for number in range(1, 12):
            shutil.rmtree(tmp_path / f"corpus/EN{number:03d}")
        yield 4
        assert [run["status"] for run in history(tmp_path / "data/state")["runs"]] == [3, 4]

    return each()


def test_the_config_loads():
    assert load_config(FOLDER / "samehand.yaml").alerts.max_removed == 10


@pytest.mark.external
def test_cron(installed, nights):
    crontab, table = tool("crontab"), installed("samehand.cron")
    # Only Debian's -n checks a file without installing it; to another crontab it means a host.
    if not Path("/etc/debian_version").exists():
        pytest.skip("needs Debian's crontab, for its syntax check")
    assert run(crontab, "-n", FOLDER / table.name).returncode == 0
    (broken := table.with_suffix(".bad")).write_text(table.read_text().replace("17 2", "77 2"))
    assert run(crontab, "-n", broken).returncode != 0

    *settings, job = (line for line in table.read_text().splitlines() if line and line[0] != "#")
    assert "%" not in job  # Cron would cut the line there.
    environment = dict(line.split("=", 1) for line in settings)
    for status in nights:
        done = run("/bin/sh", "-c", job.split(maxsplit=5)[5], env=environment)
        mail = done.stdout + done.stderr
        assert "alert: problems removed: 11" in mail if status == 4 else mail == ""


@pytest.mark.external
def test_cron_links_each_night_s_posts(installed, writers, tmp_path):
    lines = installed("samehand-link.cron").read_text().splitlines()
    *settings, job = (line for line in lines if line and line[0] != "#")
    assert "%" not in job
    environment = dict(line.split("=", 1) for line in settings)
    (tmp_path / "posts").mkdir()
    for night, authors in (("mon", range(5)), ("tue", [3])):
        rows = [{"account": f"{night}{n}", "text": writers.text(n, night)} for n in authors]
        rows.append({"account": night, "text": "Too short."})
        (tmp_path / f"posts/{night}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        done = run("/bin/sh", "-c", job.split(maxsplit=5)[5], env=environment)
        assert done.stdout + done.stderr == ""
    summaries = sorted(tmp_path.glob("data/links/*/summary.json"))
    assert [json.loads(path.read_text())["compared"] for path in summaries] == [5, 1]


@pytest.mark.external
def test_systemd(installed, nights):
    analyze = tool("systemd-analyze")
    service, timer = (installed(f"samehand-reevaluate.{kind}") for kind in ("service", "timer"))
    checked = run(analyze, "verify", service, timer)
    # An unknown key is only a warning.
    assert checked.returncode == 0 and "samehand" not in checked.stdout + checked.stderr

    keys = dict(re.findall(r"^(\w+)=(.*)", service.read_text().replace("\\\n", " "), re.MULTILINE))
    for status in nights:
        assert run(*shlex.split(keys["ExecStart"])).returncode == status
        assert (str(status) in keys["SuccessExitStatus"].split()) == (status == 3)


@pytest.mark.external
def test_the_timer_fires_on_the_night_when_clocks_go_forward():
    (when,) = re.findall(r"OnCalendar=(.*)", (FOLDER / "samehand-reevaluate.timer").read_text())
    asked = tool("systemd-analyze"), "calendar", "--base-time=2026-03-28 12:00:00", when
    assert "2026-03-29" in run(*asked, env=os.environ | {"TZ": "Europe/Berlin"}).stdout


@pytest.mark.external
def test_airflow(installed, nights, tmp_path):
    airflow = os.environ.get("SAMEHAND_AIRFLOW") or shutil.which("airflow")
    if not airflow:
        pytest.skip("airflow is not on PATH, and SAMEHAND_AIRFLOW does not name it")
    dag = installed("samehand_dag.py")
    dag.write_text(dag.read_text().replace("minutes=15", "seconds=0"))  # A retry would now show.
    environment = os.environ | {
        "AIRFLOW_HOME": str(tmp_path / "airflow"),
        "AIRFLOW__CORE__DAGS_FOLDER": str(dag.parent),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
    }
    run(airflow, "db", "migrate", env=environment, check=True)
    for status in nights:
        done = run(airflow, "dags", "test", "samehand_reevaluate", env=environment)
        assert (done.returncode == 0) == (status == 3), done.stdout + done.stderr
    assert "alert: problems removed: 11" in done.stdout + done.stderr
    (last,) = (tmp_path / "data/state/runs").glob("*/alerts.json")
    assert json.loads(last.read_text())["run"] == 2
