"""Renders Jinja templates as self-contained HTML pages, with every value escaped."""

import base64
import hashlib
import shlex
import sys
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

# --- Commands that a page offers to be pasted into a terminal.


def command_line(words: Iterable[str]) -> str:
    """The words, quoted for this system's shell: ``cmd.exe`` on Windows, else a POSIX one."""
    if sys.platform != "win32":
        return shlex.join(words)
    import mslex

    return str(mslex.join(list(words)))


# --- Renders Jinja templates as self-contained HTML pages, with every value escaped.


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(figure=_figure, percent=_percent, counted=_counted)
    script = _source("sort.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals.update(
        style=Markup(_source("style.css")), script=Markup(script), script_digest=digest
    )
    return environment


def _source(name: str) -> str:
    return (files("samehand.formats.reports") / "templates" / name).read_text("utf-8")


def _figure(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:.{digits}f}"


def _percent(value: float | None, digits: int = 1) -> str:
    return "–" if value is None else f"{value:.{digits}%}"


def _counted(number: int, noun: str = "") -> str:
    if not noun:
        return f"{number:,}"
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def render(template: str, **context: Any) -> bytes:
    """``template`` extends ``base.html`` and fills its ``title`` and ``body`` blocks."""
    return _environment().get_template(template).render(context).encode("utf-8", "replace")
