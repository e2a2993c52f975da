"""Markdown, as the prose that it renders to: no marks, link targets, code blocks or metadata."""

import re
from collections.abc import Sequence
from typing import Any

from samehand.formats.documents import causes, html
from samehand.formats.documents.allowance import Allowance
from samehand.formats.documents.causes import Cause
from samehand.formats.documents.extraction import Extracted, Source
from samehand.formats.documents.flow import Flow

_FRONT_MATTER = re.compile(
    r"\A(---|\+\+\+)[ \t]*\n[\w-]+ ?[:=].*?\n(?:\1|\.\.\.)[ \t]*\n", re.DOTALL
)
_NOTE = re.compile(r"^\[\^[^\]\s]{1,40}\]:.*(?:\n {4}.*)*+|\[\^[^\]\s]{1,40}\]", re.MULTILINE)
_METADATA = Cause("metadata", "the block of settings at the top")
_CODE = Cause("code", "a fenced block")

# The parser is written in Python, and stops at each of these characters.
_WORK_A_MARK = {**dict.fromkeys("\n|[", 20), **dict.fromkeys("*_]<>`\\&!~#$%+-:=@^{}", 8)}
_CHARACTERS_AN_ELEMENT = 4
_MOST_CELLS = 200_000


def read(source: Source) -> Extracted:
    """The rendered text. Quotations keep their ``>``."""
    from markdown_it import MarkdownIt

    decoded, allowance = source.decode(), Allowance(source.name)
    text, flow = decoded.text, Flow(allowance)
    allowance.spend(len(text) // _CHARACTERS_AN_ELEMENT)
    allowance.spend(sum(work * text.count(mark) for mark, work in _WORK_A_MARK.items()))
    for pattern, cause in ((_FRONT_MATTER, _METADATA), (_NOTE, causes.NOTE)):
        for passage in pattern.finditer(text):
            flow.leave_out(passage[0], cause)
        text = pattern.sub("", text)

    def leave_out_code(_: Any, tokens: Sequence[Any], index: int, *rest: Any) -> str:
        flow.leave_out(tokens[index].content, _CODE)
        return ""

    # In prose, four spaces are an indented paragraph far more often than code.
    parser = MarkdownIt("commonmark").enable("strikethrough").disable("code")
    if _cells_at_most(text) <= _MOST_CELLS:
        parser.enable("table")
    parser.add_render_rule("fence", leave_out_code)
    # Without their targets, of which one long definition could be copied into every link.
    parser.add_render_rule("link_open", lambda *_: "<a>")
    parser.add_render_rule("image", lambda *_: "")
    html.write(parser.render(text), flow)
    return flow.finish(always_mark=True).decoded_as(decoded)


def _cells_at_most(text: str) -> int:
    """A table's short rows are filled up to the width of its heading."""
    if "|" not in text:
        return 0
    blocks = (block.split("\n") for block in text.split("\n\n") if "|" in block)
    return sum(len(lines) * max(line.count("|") for line in lines) for lines in blocks)
