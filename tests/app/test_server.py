"""Who is answered, and what happens to the data when the server starts and stops."""

import contextlib
import io
import signal
import socket
import sqlite3
import stat
import subprocess
import sys
import time
import urllib.request
from http.cookiejar import CookieJar

import psutil
import pytest

from samehand.app import server
from samehand.app.store import DATABASE, Store, safe_name
from samehand.pipeline import InputError


def test_no_route_answers_without_the_key(user):
    stranger, id = user.app.test_client(), user.begin("class", "Secret class")
    values = {"id": id, "kind": "case", "table": "projects", "action": "rename"}
    values |= {"name": "result/a.html", "filename": "app.css"}
    addresses = user.app.url_map.bind("localhost")
    for rule in user.app.url_map.iter_rules():
        for method in rule.methods & {"GET", "POST"}:
            path = addresses.build(rule.endpoint, values, method, append_unknown=False)
            response = stranger.open(path, method=method)
            assert response.status_code == 403 and "Secret" not in response.text, path
    for key in ("wrong", "the-ke", "thé-key"):
        assert stranger.get("/", query_string={"key": key}).status_code == 403


def test_the_key_becomes_a_cookie_and_the_browsers_key_works_once(user):
    link = f"/?key={user.app.config['LAUNCH_KEY']}"
    entered = user.app.test_client().get(link)
    assert entered.location == "/" and "HttpOnly" in entered.headers["Set-Cookie"]
    assert user.app.test_client().get(link).status_code == 403


@pytest.mark.parametrize(
    "host", ["example.test", "localhost.example.test", "127.0.0.1.example.test"]
)
def test_only_a_loopback_name_is_answered(user, host):
    response = user.client.get("/?key=the-key", headers={"Host": host})
    assert response.status_code == 400 and "Set-Cookie" not in response.headers


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://example.test"},
        {"Origin": "http://localhost:8888"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_origins_are_refused(user, headers):
    project = user.begin("case")
    assert user.client.post(f"/projects/{project}/delete", headers=headers).status_code == 403
    assert user.client.get(f"/projects/{project}/export", headers=headers).status_code == 403
    assert user.client.get("/", headers=headers | {"Sec-Fetch-Dest": "script"}).status_code == 403
    own = {"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}
    assert user.client.post(f"/projects/{project}/delete", headers=own).status_code == 303


def test_every_answer_has_the_strict_policy(user):
    for path in ("/", "/static/app.js", "/classes/gone"):
        headers = user.client.get(path).headers
        policy = headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert (headers["Cache-Control"], headers["X-Content-Type-Options"]) == (
            "no-store",
            "nosniff",
        )


@pytest.mark.parametrize("limit", [{"MAX_CONTENT_LENGTH": 1000}, {"MAX_FORM_PARTS": 3}])
def test_an_upload_past_the_limit_is_refused_and_not_kept(user, limit):
    project = user.begin("class")
    user.app.config.update(limit)
    files = [(io.BytesIO(b"x" * 500), f"{n}.txt") for n in range(5)]
    assert "The limit is 8 GB" in user.post(f"/projects/{project}/uploads", 413, files=files).text
    assert not [*(user.home / "incoming").iterdir(), *(user.home / "runs").iterdir()]


@pytest.mark.parametrize(
    "name", ["..", "a/../b", "C:\\x", "nul.txt", "a\0b", "語" * 300 + ".docx", ""]
)
def test_any_name_makes_one_harmless_part_of_a_path(tmp_path, name):
    (tmp_path / safe_name(name)).write_text("x")
    (made,) = tmp_path.iterdir()
    assert made.name.endswith(".docx") == name.endswith(".docx") and not made.name.startswith("nul")


def test_data_of_a_later_format_is_left_alone(user):
    user.store.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="later samehand"):
        server.prepare_home(user.home)


def test_a_folder_of_other_files_is_not_taken_over(tmp_path):
    (tmp_path / "runs/mine").mkdir(parents=True)
    with pytest.raises(InputError, match="holds other files"):
        server.serve(tmp_path, 0, False, print)
    assert [each.name for each in tmp_path.rglob("*")] == ["runs", "mine"]


def test_other_commands_load_nothing_of_the_app():
    script = "import sys; from samehand.pipeline.cli.main import _parse; _parse(['read', 'a'])\n"
    script += "assert not {'flask', 'waitress', 'samehand.app'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_locked_database_is_not_called_damaged(tmp_path, monkeypatch):
    server.prepare_home(tmp_path)
    connect = sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **keys: connect(path, **keys | {"timeout": 0})
    )
    with contextlib.closing(connect(tmp_path / DATABASE)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        with pytest.raises(InputError, match=r"is locked\); close what uses it"):
            server.prepare_home(tmp_path)
    server.prepare_home(tmp_path)


def suspend_between_queries(process, home):
    """A process that was suspended during a query would keep the database locked."""
    while True:
        process.suspend()
        while process.status() != psutil.STATUS_STOPPED:
            time.sleep(0.01)
        connection = sqlite3.connect(home / DATABASE, timeout=0)
        with contextlib.closing(connection), contextlib.suppress(sqlite3.OperationalError):
            is_busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not is_busy:
                return
        process.resume()
        time.sleep(0.01)


def test_the_real_server_is_private_and_survives_a_kill(served):
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(CookieJar())
    )
    browser.open(served.link).close()
    process = psutil.Process(served.process.pid)
    listening = [each for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
    assert [(each.family, each.laddr.ip) for each in listening] == [(socket.AF_INET, "127.0.0.1")]
    second = subprocess.run(served.command, capture_output=True, text=True, check=True)
    assert second.stdout.strip() == served.link

    path = browser.open(f"{served.address}/samples/class", b"").url.removeprefix(served.address)
    (worker,) = process.children()
    suspend_between_queries(worker, served.home)  # So that it cannot finish first.
    served.stop(signal.SIGKILL)
    old_link = served.link
    browser.open(served.start().link).close()
    worker.resume()
    worker.wait(60)
    assert served.link.partition("?")[2] != old_link.partition("?")[2]
    page = browser.open(served.address + path).read().decode()
    assert "Screening was interrupted" in page and "Student F" in page
    with contextlib.closing(Store(served.home)) as store:
        assert store.value("SELECT count(*) FROM findings") == 0
        modes = [each.stat().st_mode for each in (served.home, *served.home.rglob("*"))]
    assert not any(mode & (stat.S_IRWXG | stat.S_IRWXO) for mode in modes)


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / DATABASE).write_bytes(b"not a database " * 100)
    with pytest.raises(InputError, match=rf"{DATABASE}: cannot be opened .*; restore a copy"):
        server.prepare_home(tmp_path)
