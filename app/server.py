"""Serves the app on loopback, to its owner's browser and nobody else."""

import contextlib
import io
import logging
import os
import secrets
import shutil
import signal
import sqlite3
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

import filelock
import flask
import jinja2
import platformdirs
import waitress
from flask import abort, g, request
from werkzeug.exceptions import HTTPException

from samehand.app import roster, texts, wording
from samehand.app.pages import cases, classes, common, projects, text_review, uploads
from samehand.app.runs import Runner
from samehand.app.store import DATABASE, ConflictError, MissingError, Store
from samehand.pipeline import InputError

_HOSTS = ["127.0.0.1", "localhost"]
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",  # The browser must keep no copy of a page that was deleted.
}
_OPEN_THE_LINK = "Open the link that samehand printed when it started. Each start has a new one."
_EXPLANATIONS = {
    404: "There is no such page. What it showed may have been deleted.",
    413: f"That is too much at once. The limit is {uploads.LIMIT}; bring them in several parts.",
    500: "Something went wrong in samehand. What you had saved is safe. "
    "The window in which you started samehand has the details.",
}


class _UploadedFile(io.FileIO):
    """Closes when fully written, since a class has more files than a process may hold open."""

    def seek(self, *_: int) -> int:
        self.close()
        return 0


class _Request(flask.Request):
    def _get_file_stream(self, *_: Any, **__: Any) -> Any:
        if "incoming" not in g:
            g.incoming = Path(tempfile.mkdtemp(dir=g.store.home / "incoming"))
        return _UploadedFile(str(g.incoming / secrets.token_hex(8)), "x")


def create_app(home: Path, key: str) -> flask.Flask:
    """Builds the Flask app over the data in ``home``, which `prepare_home` has made ready."""
    app = flask.Flask(__name__)
    app.request_class = _Request
    app.config.update(
        HOME=home,
        KEY=key,
        LAUNCH_KEY=secrets.token_urlsafe(32),
        RUNNER=Runner(home),
        SECRET_KEY=key,
        SESSION_COOKIE_NAME="samehand-notice",
        SESSION_COOKIE_SAMESITE="Strict",
        TRUSTED_HOSTS=_HOSTS,
        MAX_CONTENT_LENGTH=uploads.MAX_BYTES,
        MAX_FORM_MEMORY_SIZE=64 << 20,
        MAX_FORM_PARTS=uploads.MAX_FILES + 10,
    )
    app.jinja_options = {"trim_blocks": True, "undefined": jinja2.StrictUndefined}
    app.jinja_env.globals.update(say=wording, uploads=uploads, project_url=common.project_url)
    app.jinja_env.filters.update(counted=wording.counted, when=wording.when, plain=wording.plain)
    app.jinja_env.filters.update(property_title=wording.PROPERTIES.get)
    app.jinja_env.tests.update(baseline=roster.in_baseline, awaiting=roster.awaits_decision)
    app.before_request(_authorize)
    app.after_request(_add_headers)
    app.teardown_request(_clean_up)
    for kind in (HTTPException, InputError, ConflictError, MissingError):
        app.register_error_handler(kind, _error_page)
    for module in (projects, uploads, text_review, classes, cases):
        app.register_blueprint(module.pages)
    return app


def _authorize() -> Any:
    """Admits only requests with the key, to a loopback host name, from the app's own pages."""
    config = flask.current_app.config
    cookie = f"samehand-{request.host.partition(':')[2]}"  # `host` refuses any other name.
    # A link to the first page may be followed from anywhere: it changes nothing.
    is_entering = request.method == "GET" and request.path == "/"
    is_link = is_entering and request.headers.get("Sec-Fetch-Dest", "document") == "document"
    is_own = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    origin = f"http://{request.host}"
    if request.headers.get("Origin", origin) != origin or not (is_own or is_link):
        abort(403, "Another site asked for this page, and samehand refused.")
    if is_entering and (given := request.args.get("key")):
        if _keys_match(given, config["LAUNCH_KEY"]):
            config["LAUNCH_KEY"] = secrets.token_urlsafe(32)
        elif not _keys_match(given, config["KEY"]):
            abort(403, _OPEN_THE_LINK)
        response = flask.redirect("/", 303)
        response.set_cookie(cookie, config["KEY"], httponly=True, samesite="Lax")
        return response
    if not _keys_match(request.cookies.get(cookie, ""), config["KEY"]):
        abort(403, _OPEN_THE_LINK)
    g.store, g.runner = Store(config["HOME"]), config["RUNNER"]
    return None


def _keys_match(given: str, key: str) -> bool:
    return secrets.compare_digest(given.encode("utf-8", "replace"), key.encode())


def _add_headers(response: flask.Response) -> flask.Response:
    policy = response.headers.get("Content-Security-Policy")  # A report has its own.
    response.headers.update(_HEADERS | ({"Content-Security-Policy": policy} if policy else {}))
    return response


def _clean_up(_: BaseException | None) -> None:
    if "store" in g:
        g.store.close()
    if "incoming" in g:
        shutil.rmtree(g.incoming, ignore_errors=True)


def _error_page(error: Exception) -> Any:
    """Renders a page that says what to do next, and shows what the user had typed."""
    status, title, message = 400, "That did not work", wording.plain(str(error))
    if isinstance(error, ConflictError):
        status, title = 409, "This was changed in another tab"
        message = "Nothing was overwritten. Go back to see it as it is now, and change it again."
    elif isinstance(error, MissingError):
        status, message = 404, _EXPLANATIONS[404]
    elif isinstance(error, HTTPException):
        status = error.code or 500
        message = _EXPLANATIONS.get(status, str(error.description))
    if "store" not in g:  # A stranger gets no page, nor could one load its styles.
        return flask.Response(f"{message}\n", status, mimetype="text/plain")
    typed = [] if status == 413 else [request.form.get(name) for name in wording.TYPED_FIELDS]
    context = {"title": title, "message": message, "typed": list(filter(None, typed))}
    back = (request.method == "POST" and common.own_referrer()) or "/"
    return flask.render_template("error.html", back=back, **context), status


def prepare_home(home: Path) -> None:
    """Brings the data up to date, and clears what a killed server left."""
    shutil.rmtree(home / "incoming", ignore_errors=True)
    for folder in ("incoming", "runs"):
        (home / folder).mkdir(exist_ok=True)
    try:
        with contextlib.closing(Store(home)) as store:
            store.migrate()
            Runner(home).interrupt_all(store)
            store.sweep()
    except sqlite3.DatabaseError as error:
        # A locked file or a full disk leaves the data whole, and an older copy would lose some.
        is_damaged = not isinstance(error, sqlite3.OperationalError)
        advice = "restore a copy" if is_damaged else "close what uses it, or check its disk"
        raise InputError(f"{home / DATABASE}: cannot be opened ({error}); {advice}") from None


def serve(home: Path | None, port: int, browser: bool, announce: Callable[[str], None]) -> None:
    """Serves until it is interrupted. ``announce`` is given the link.

    If the app is running on ``home`` already, this only announces and opens that one.
    Raises `InputError` if the folder or the port cannot be used.
    """
    home = (home or platformdirs.user_data_path("samehand", appauthor=False)).expanduser().resolve()
    others = [each for each in home.glob("[!.]*") if each.name != "lock"]
    if home.is_file() or (others and not (home / DATABASE).exists()):
        raise InputError(f"{home}: holds other files; give --home a new or an empty folder")
    os.umask(0o077)
    home.mkdir(parents=True, exist_ok=True)
    home.chmod(0o700)
    try:
        lock = filelock.FileLock(home / "lock", mode=0o600).acquire(blocking=False)
    except filelock.Timeout:
        link = (home / "link.txt").read_text("utf-8")
        announce(link)
        if browser:  # Without the key, which this browser has as a cookie.
            webbrowser.open(link.partition("?")[0])
        return
    with lock:
        prepare_home(home)
        tempfile.tempdir = str(home / "incoming")
        _run(create_app(home, secrets.token_urlsafe(32)), port, browser, announce)


def _run(app: flask.Flask, port: int, browser: bool, announce: Callable[[str], None]) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = waitress.create_server(
            app, host=_HOSTS[0], port=port, threads=8, max_request_body_size=uploads.MAX_BYTES
        )
    except OSError as error:
        raise InputError(f"--port {port}: {error.strerror}; choose another") from None
    config, address = app.config, f"http://{_HOSTS[0]}:{server.effective_port}/?key="
    (config["HOME"] / "link.txt").write_text(address + config["KEY"], "utf-8")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    announce(address + config["KEY"])
    threading.Thread(target=texts.warm_up, daemon=True).start()
    if browser:  # Other users can see a browser's command line, so that key works only once.
        launch = address + config["LAUNCH_KEY"]
        threading.Thread(target=webbrowser.open, args=(launch,), daemon=True).start()
    try:
        server.run()
    finally:
        with contextlib.closing(Store(config["HOME"])) as store:
            config["RUNNER"].interrupt_all(store)
