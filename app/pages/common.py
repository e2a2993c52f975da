"""What all pages share: reading forms, redirecting, and CSV downloads."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import flask
from flask import g, redirect, request, url_for

from samehand.app.store import Record, safe_name
from samehand.pipeline import InputError


def project_url(project: Record) -> str:
    """Returns the URL of a project's first page."""
    endpoint = {"class": "classes.overview", "case": "cases.case"}.get(project["kind"])
    return url_for(endpoint or "cases.collection", id=project["id"])


def get_project(kind: str, id: str) -> Record:
    """Returns a project, or aborts with 404 if it is of another kind."""
    project: Record = g.store.get("projects", id)
    if project["kind"] != kind:
        flask.abort(404)
    return project


def form_line(name: str, *, required: bool = False) -> str:
    """Reads a one-line field of the form."""
    value = " ".join(request.form.get(name, "").split())[:200]
    if required and not value:
        raise InputError(f"The {name} is empty. Go back and fill it in.")
    return value


def form_text(name: str) -> str:
    """Reads a field of the form that may have several lines."""
    return request.form.get(name, "").replace("\r\n", "\n").strip()


def save_form(table: str, id: str, **values: Any) -> None:
    """Saves a form, unless its row has changed since the form was shown."""
    g.store.edit(table, id, request.form.get("version", type=int), **values)


def redirect_to(endpoint: str, **values: Any) -> Any:
    """Answers a form with a redirect."""
    return redirect(url_for(endpoint, **values), 303)


def redirect_to_project(project: Record) -> Any:
    """Answers a form with a redirect to a project's first page."""
    return redirect(project_url(project), 303)


def own_referrer() -> str | None:
    """Returns the page that the request came from, if it is one of the app's."""
    return request.referrer if (request.referrer or "").startswith(request.host_url) else None


def csv_download(name: str, rows: Iterable[Sequence[Any]]) -> Any:
    """Sends a CSV file that Excel reads as UTF-8, and in which no cell can be a formula."""

    def inert(cell: Any) -> Any:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula else cell

    stream = io.StringIO()
    csv.writer(stream).writerows(map(inert, row) for row in rows)
    data = io.BytesIO(stream.getvalue().encode("utf-8-sig"))
    return flask.send_file(data, "text/csv", True, f"{safe_name(name)}.csv")
