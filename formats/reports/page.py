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


def render(template: str, **context: Any) -> bytes:
    """Renders a page. ``template`` extends ``base.html``, and fills its ``title`` and ``body``."""
    return _environment().get_template(template).render(context).encode("utf-8", "replace")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_read_template),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(figure=_figure, signed=_signed, percent=_percent, counted=counted)
    script = _read_template("sort.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals.update(
        style=Markup(_read_template("style.css")), script=Markup(script), script_digest=digest
    )
    return environment


def _read_template(name: str) -> str:
    return (files("samehand.formats.reports") / "templates" / name).read_text("utf-8")


def _figure(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:z.{digits}f}"


def _signed(value: float, digits: int = 2) -> str:
    return f"{value:+z.{digits}f}"


def _percent(value: float | None, digits: int = 1) -> str:
    return "–" if value is None else f"{value:.{digits}%}"


def counted(number: int, noun: str = "") -> str:
    """Formats a count, as in ``1 text`` and ``1,200 texts``."""
    if not noun:
        return f"{number:,}"
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def command_line(words: Iterable[str]) -> str:
    """Quotes a command for this system's shell: ``cmd.exe`` on Windows, else a POSIX one."""
    if sys.platform != "win32":
        return shlex.join(words)
    import mslex

    return str(mslex.join(list(words)))
