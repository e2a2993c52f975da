"""Does what pylatexenc cannot: skips verbatim text, and expands the file's own macros."""

import re
from typing import NamedTuple

import regex

from samehand.formats.documents import causes
from samehand.formats.documents.causes import Cause
from samehand.formats.documents.flow import Flow

PICTURE = Cause("figures and tables", "a figure, a table or its caption")
TITLE = Cause("front and back matter", "a title, an author or a date")

_VERBATIM = {
    **dict.fromkeys(("verbatim", "Verbatim", "lstlisting", "minted", "alltt"), causes.CODE),
    "comment": causes.COMMENT,
}
_WITHOUT_PROSE = {
    **dict.fromkeys(("Shaded", "algorithm", "algorithmic", "filecontents"), causes.CODE),
    **dict.fromkeys(("equation", "align", "alignat", "flalign", "gather"), causes.EQUATION),
    **dict.fromkeys(("multline", "eqnarray", "displaymath", "math"), causes.EQUATION),
    **dict.fromkeys(("figure", "wrapfigure", "tikzpicture", "picture", "table"), PICTURE),
    **dict.fromkeys(("tabular", "tabularx", "longtable", "sidewaystable"), PICTURE),
    **dict.fromkeys(("thebibliography", "CSLReferences", "theindex"), causes.CONTENTS),
    "titlepage": TITLE,
}
_ENVIRONMENT = (
    r"\\begin ?\{(?P<name>%s)(?P<star>\*?)\}(?P<inside>.*?)(?:\\end ?\{(?P=name)(?P=star)\}|\Z)"
)
_NOT_PROSE = re.compile(_ENVIRONMENT % "|".join(_WITHOUT_PROSE), re.DOTALL)
_SOURCE_COMMENT = Cause("comments", "a comment in the source")
# One pass, so that a % in code is no comment, and a \begin in a comment opens nothing.
_SKIPPED = re.compile(
    _ENVIRONMENT
    % "|".join(_VERBATIM)
    + r"|(?P<code>\\(?:verb\*?|lstinline)(?P<mark>[^\w\s{\[])[^\n]{0,500}?(?P=mark)"
    r"|^<<[^\n]*>>=.*?(?:^@|\Z))"
    r"|\\(?P<link>url|href|nolinkurl) ?\{[^{}\n]*+\}"
    r"|(?P<comment>%[^\n]*+(?:\n[ \t]*+(?!\n))?|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z))"
    r"|\\[\\%]",
    re.DOTALL | re.MULTILINE,
)
_GROUP = r"(?P<group>\{(?:[^{}\\]++|\\.|(?&group))*+\})"
_DEFINITION = regex.compile(
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|[gex]?def)\*?\s*+"
    r"\{?\\(?P<name>[A-Za-z@]++)\}?\s*+(?:\[(?P<count>\d)\]|(?:#(?P<count>\d))++)?"
    rf"(?:\[(?P<default>[^\]]*+)\])?\s*+{_GROUP}"
    r"|\\(?:re)?newenvironment\s*+(?&group)(?:\[[^\]]*+\])*+\s*+(?&group)\s*+(?&group)",
    regex.DOTALL,
)
_ARGUMENT = regex.compile(rf"\s*+{_GROUP}", regex.DOTALL)
_OPTION = re.compile(r"\[([^\]]{0,500})\]")
_COMMAND = re.compile(r"\\(?:([A-Za-z]++) *+|\\)")
# Co-authors and supervisors define a command that prints their remarks in colour, with a label.
_REMARK_NAME = re.compile(r"comment|todo|fixme|feedback|note$", re.IGNORECASE)
_REMARK_BODY = re.compile(r"\\(?:text)?color\b.{0,80}?[:\[].{0,30}?#1", re.DOTALL)
_SECONDS = 10  # Braces that never close are searched to the end, once for each.
_MAX_ROUNDS = 5
_MARKUP_PER_EXPANSION = 5


class _Macro(NamedTuple):
    arguments: int
    default: str | None
    body: str


def prepared(source: str, flow: Flow, reserved: set[str]) -> str:
    """Returns the body with verbatim text removed and macros expanded, except ``reserved`` ones."""
    macros = {}

    def define(found: regex.Match[str]) -> str:
        if found["name"] and found["name"] not in reserved:
            count, body = int(found["count"] or 0), found["group"][1:-1]
            if count and (_REMARK_NAME.search(found["name"]) or _REMARK_BODY.search(body)):
                body = rf"\todo{{#{count}}}"
            macros[found["name"]] = _Macro(count, found["default"], body)
        return ""

    text = _DEFINITION.sub(define, _without_verbatim(source, flow), timeout=_SECONDS)
    preamble, begins, body = text.partition(r"\begin{document}")
    body = (body if begins else preamble).partition(r"\end{document}")[0]
    for _ in range(_MAX_ROUNDS if macros else 0):
        body = _expanded(body, macros, flow)
    for found in _NOT_PROSE.finditer(body):
        flow.leave_out(found["inside"], _WITHOUT_PROSE[found["name"]])
    return _NOT_PROSE.sub(r"\\omitted{}", body)


def _without_verbatim(text: str, flow: Flow) -> str:
    def replace(found: re.Match[str]) -> str:
        if found["name"]:
            flow.leave_out(found["inside"], _VERBATIM[found["name"]])
            return r"\omitted{}"
        if found["code"]:
            flow.leave_out(found["code"], causes.CODE)
            return r"\omitted{}"
        if found["comment"]:
            flow.leave_out(found["comment"], _SOURCE_COMMENT)
            return ""
        if found["link"]:
            return r"\textrm" if found["link"] == "href" else r"\omitted{}"
        return found[0]

    return _SKIPPED.sub(replace, text)


def _expanded(text: str, macros: dict[str, _Macro], flow: Flow) -> str:
    """The text with each use of a macro replaced once."""
    pieces, done = [], 0
    for command in _COMMAND.finditer(text):
        if command.start() < done or command[1] not in macros:
            continue
        macro, end = macros[command[1]], command.end()
        values = []
        if macro.default is not None:
            option = _OPTION.match(text, end)
            values.append(option[1] if option else macro.default)
            end = option.end() if option else end
        while len(values) < macro.arguments and (
            argument := _ARGUMENT.match(text, end, timeout=_SECONDS)
        ):
            values.append(argument["group"][1:-1])
            end = argument.end()
        # TeX eats the spaces after a command's name, and \xspace puts one back.
        body = macro.body.replace(r"\xspace", " " if command[0].endswith(" ") else "")
        parts = re.split(r"#([1-9])", body)
        parts[1::2] = ["".join(values[int(n) - 1 : int(n)]) for n in parts[1::2]]
        flow.budget.spend(_MARKUP_PER_EXPANSION + sum(map(len, parts)))
        pieces += [text[done : command.start()], *parts, "{}" * body[-1:].isalpha()]
        done = end
    return "".join(pieces) + text[done:]
