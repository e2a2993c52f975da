"""Extracts the prose that a LaTeX source typesets."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

import regex

from samehand.formats.documents import extraction
from samehand.formats.documents.builder import TextBuilder
from samehand.formats.documents.extraction import Cause, Extracted, MarkupBudget, SourceFile
from samehand.formats.storage.limits import one_line
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError

# --- Preprocessing that pylatexenc cannot do: verbatim text, and the file's own macros

_FIGURE = Cause("figures and tables", "a figure, a table or its caption")
_TITLE = Cause("front and back matter", "a title, an author or a date")

_VERBATIM = {
    **dict.fromkeys(("verbatim", "Verbatim", "lstlisting", "minted", "alltt"), extraction.CODE),
    "comment": extraction.COMMENT,
}
_WITHOUT_PROSE = {
    **dict.fromkeys(("Shaded", "algorithm", "algorithmic", "filecontents"), extraction.CODE),
    **dict.fromkeys(("equation", "align", "alignat", "flalign", "gather"), extraction.EQUATION),
    **dict.fromkeys(("multline", "eqnarray", "displaymath", "math"), extraction.EQUATION),
    **dict.fromkeys(("figure", "wrapfigure", "tikzpicture", "picture", "table"), _FIGURE),
    **dict.fromkeys(("tabular", "tabularx", "longtable", "sidewaystable"), _FIGURE),
    **dict.fromkeys(("thebibliography", "CSLReferences", "theindex"), extraction.CONTENTS),
    "titlepage": _TITLE,
}
_ENVIRONMENT = (
    r"\\begin ?\{(?P<name>%s)(?P<star>\*?)\}(?P<inside>.*?)(?:\\end ?\{(?P=name)(?P=star)\}|\Z)"
)
_NOT_PROSE = re.compile(_ENVIRONMENT % "|".join(_WITHOUT_PROSE), re.DOTALL)
# One pass, so that a % in code is no comment, and a \begin in a comment opens nothing.
_SKIPPED = re.compile(
    (_ENVIRONMENT % "|".join(_VERBATIM))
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
_TIMEOUT_SECONDS = 10  # Braces that never close are searched to the end, once for each.
_MAX_ROUNDS = 5
_MARKUP_PER_EXPANSION = 5


class _Macro(NamedTuple):
    arguments: int
    default: str | None
    body: str


def _preprocess(source: str, out: TextBuilder, reserved: set[str]) -> str:
    """Returns the body with verbatim text removed and macros expanded, except ``reserved`` ones."""
    macros = {}

    def define(found: regex.Match[str]) -> str:
        if found["name"] and found["name"] not in reserved:
            count, body = int(found["count"] or 0), found["group"][1:-1]
            if count and (_REMARK_NAME.search(found["name"]) or _REMARK_BODY.search(body)):
                body = rf"\todo{{#{count}}}"
            macros[found["name"]] = _Macro(count, found["default"], body)
        return ""

    text = _DEFINITION.sub(define, _without_verbatim(source, out), timeout=_TIMEOUT_SECONDS)
    preamble, begins, body = text.partition(r"\begin{document}")
    body = (body if begins else preamble).partition(r"\end{document}")[0]
    for _ in range(_MAX_ROUNDS if macros else 0):
        body = _expand_once(body, macros, out)
    for found in _NOT_PROSE.finditer(body):
        out.leave_out(found["inside"], _WITHOUT_PROSE[found["name"]])
    return _NOT_PROSE.sub(r"\\omitted{}", body)


def _without_verbatim(text: str, out: TextBuilder) -> str:
    def replace(found: re.Match[str]) -> str:
        if found["name"]:
            out.leave_out(found["inside"], _VERBATIM[found["name"]])
            return r"\omitted{}"
        if found["code"]:
            out.leave_out(found["code"], extraction.CODE)
            return r"\omitted{}"
        if found["comment"]:
            out.leave_out(found["comment"], extraction.SOURCE_COMMENT)
            return ""
        if found["link"]:
            return r"\textrm" if found["link"] == "href" else r"\omitted{}"
        return found[0]

    return _SKIPPED.sub(replace, text)


def _expand_once(text: str, macros: dict[str, _Macro], out: TextBuilder) -> str:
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
            argument := _ARGUMENT.match(text, end, timeout=_TIMEOUT_SECONDS)
        ):
            values.append(argument["group"][1:-1])
            end = argument.end()
        # TeX eats the spaces after a command's name, and \xspace puts one back.
        body = macro.body.replace(r"\xspace", " " if command[0].endswith(" ") else "")
        parts = re.split(r"#([1-9])", body)
        parts[1::2] = ["".join(values[int(n) - 1 : int(n)]) for n in parts[1::2]]
        out.budget.spend(_MARKUP_PER_EXPANSION + sum(map(len, parts)))
        pieces += [text[done : command.start()], *parts, "{}" * body[-1:].isalpha()]
        done = end
    return "".join(pieces) + text[done:]


# --- From pylatexenc's nodes to prose

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s++|%[^\n]*+)*+\\documentclass\b")
_HEAD_BYTES = 8192
_MARKUP = Cause("markup", "a command that sets no prose")
_EPIGRAPH = Cause("quotations", "set as an epigraph")

# Commands by what becomes of them, each with its arguments as pylatexenc writes them:
# "*" for a star, "[" for an optional argument and "{" for a required one.
_LEFT_OUT: dict[str, tuple[str, Cause]] = {
    **dict.fromkeys(("footnote", "endnote", "footnotetext", "thanks"), ("[{", extraction.NOTE)),
    **dict.fromkeys(("sidenote", "marginnote", "marginpar"), ("[[{", extraction.NOTE)),
    **dict.fromkeys(("todo", "comment", "pdfcomment", "fxnote"), ("[{", extraction.COMMENT)),
    **dict.fromkeys(("deleted", "sout", "st", "DIFdel"), ("[{", extraction.DELETED)),
    **dict.fromkeys(("title", "subtitle", "author", "date", "address"), ("[{", _TITLE)),
    **dict.fromkeys(("institute", "affiliation", "email", "keywords"), ("[{", _TITLE)),
    **dict.fromkeys(("caption", "includegraphics"), ("*[{", _FIGURE)),
    **dict.fromkeys(
        ("ref", "eqref", "pageref", "autoref", "cref", "Cref"), ("*{", extraction.FIELD)
    ),
    **dict.fromkeys(("label", "index", "vspace", "hspace", "color", "omitted"), ("*[{", _MARKUP)),
    **dict.fromkeys(("setlength", "setcounter", "addtocounter", "rule"), ("[{{", _MARKUP)),
    **dict.fromkeys(("fontsize", "markboth", "addtolength", "newtheorem"), ("{{", _MARKUP)),
    **dict.fromkeys(("addcontentsline", "definecolor"), ("{{{", _MARKUP)),
    **dict.fromkeys(("bibliography", "bibliographystyle", "phantom"), ("{", _MARKUP)),
    **dict.fromkeys(("printbibliography", "footnotemark"), ("[", _MARKUP)),
    **dict.fromkeys(("maketitle", "today", "tableofcontents"), ("", _MARKUP)),
    **dict.fromkeys(("selectlanguage", "pagestyle", "thispagestyle"), ("{", _MARKUP)),
    "ensuremath": ("{", extraction.EQUATION),
    "epigraph": ("{{", _EPIGRAPH),
}
_HEADINGS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
_INCLUDES = ("input", "include", "subfile")
_QUOTES = ("enquote", "textquote", "say")
_OTHER_ARGUMENTS = {
    **dict.fromkeys((*_HEADINGS, "subparagraph", *_QUOTES), "*[{"),
    **dict.fromkeys(("blockquote", "blockcquote"), "[[{"),
    **dict.fromkeys(("textcolor", "colorbox", "foreignlanguage", "hypertarget"), "[{{"),
    **dict.fromkeys(("replaced", "lettrine", "texorpdfstring"), "[{{"),
    **dict.fromkeys(_INCLUDES, "{"),
}
_QUOTATIONS = ("quote", "quotation", "displayquote", "verse")
_TAKE_ARGUMENTS = ("minipage", "multicols", "otherlanguage", "spacing", "addmargin", "CJK", "CJK*")
_SPACING = ("quad", "qquad", "hfill", "newline", "linebreak", "\\", ",", ";", " ", "\n")
_SILENT = ("-", "/", "@", "!")
_LIGATURES = {"``": "“", "''": "”", "---": "—", "--": "–", "!`": "¡", "?`": "¿", "~": " "}
_DIMENSION = re.compile(r"^=? ?-?[\d.]+ ?(?:pt|em|ex|cm|mm|in)\b")
_BLANK_LINE = re.compile(r"\n[ \t]*\n\s*")
_SPACES = re.compile(r"[ \t\n]+")
_UNSPACED_BREAK = re.compile(r"(?<=[\u2e80-\u9fff\uff00-\uffef])\n(?=[\u2e80-\u9fff\uff00-\uffef])")
_WORK_PER_COMMAND = 15  # The parser is written in Python.
_MAX_OPTION_NODES = 20


def recognises(data: bytes) -> bool:
    """Whether the bytes open with ``\\documentclass``, after any comments."""
    return _OPENING.match(data, 0, _HEAD_BYTES) is not None


def read(source: SourceFile) -> Extracted:
    """Extracts the prose between ``\\begin{document}`` and its end. No other file is opened."""
    from pylatexenc import latexwalker

    decoded, out = source.decode(), TextBuilder(MarkupBudget(source.name))
    out.budget.spend(len(decoded.text))
    try:
        body = _preprocess(decoded.text, out, reserved={*_LEFT_OUT, *_OTHER_ARGUMENTS})
        out.budget.spend(_WORK_PER_COMMAND * sum(map(body.count, "\\{$")))
        # Strictly, or a stray $ would turn the rest of the text into a formula.
        walker = latexwalker.LatexWalker(body, _parser_context(), tolerant_parsing=False)
        writer = _Writer(out)
        writer.write(walker.get_latex_nodes()[0])
    except latexwalker.LatexWalkerError as error:
        opened = [context[1] for context in getattr(error, "open_contexts", ())]
        at = opened[0] if opened else getattr(error, "pos", 0) or 0
        raise InputError(
            f"{source.name}: has a brace, a $ or an environment without its partner, near "
            f"{one_line(body[max(at - 20, 0) : at + 40])!r}; fix it, or give the PDF"
        ) from error
    except (RecursionError, TimeoutError, MemoryError) as error:
        raise InputError(f"{source.name}: nests its braces too deep; give the PDF") from error
    found = out.finish()
    if writer.included:
        files = one_line(", ".join(writer.included), 80)
        warning = Caution("unread part", f"the files that it includes were not opened ({files})")
        found = found._replace(warnings=(*found.warnings, warning))
    return found._replace(text=unicodedata.normalize("NFC", found.text)).decoded_as(decoded)


@functools.cache
def _parser_context() -> Any:
    from pylatexenc import latexwalker, macrospec

    arguments = {name: spec for name, (spec, _) in _LEFT_OUT.items()} | _OTHER_ARGUMENTS
    commands = latexwalker.get_default_latex_context_db()
    macros = [macrospec.MacroSpec(name, spec) for name, spec in arguments.items()]
    commands.add_context_category("prose", macros=macros, prepend=True)
    return commands


@functools.cache
def _symbols() -> Any:
    """pylatexenc's table of accents and symbols."""
    from pylatexenc import latex2text

    return latex2text.LatexNodes2Text()


class _Writer:
    def __init__(self, out: TextBuilder) -> None:
        self.included: list[str] = []
        self._out = out
        self._in_quotation = False

    def write(self, nodes: Iterable[Any]) -> None:
        """Writes the nodes of one group, environment or argument."""
        pending = [node for node in nodes if node is not None][::-1]
        while pending:
            node = pending.pop()
            if hasattr(node, "chars"):
                self._characters(node.chars)
            elif hasattr(node, "specials_chars"):
                self._text(_LIGATURES.get(node.specials_chars, node.specials_chars))
            elif hasattr(node, "displaytype"):
                self._out.write(node.latex_verbatim(), extraction.EQUATION)
            elif hasattr(node, "macroname"):
                self._command(node, pending)
            elif hasattr(node, "environmentname"):
                self._environment(node)
            else:
                self.write(getattr(node, "nodelist", ()))

    def _characters(self, characters: str) -> None:
        for number, part in enumerate(_BLANK_LINE.split(characters)):
            if number:
                self._end_paragraph()
            self._text(_SPACES.sub(" ", _UNSPACED_BREAK.sub("", part)).replace("`", "‘"))

    def _text(self, text: str) -> None:
        self._out.write(text.lstrip(" ") if self._out.last_character() == " " else text)

    def _end_paragraph(self) -> None:
        self._out.end_paragraph(is_quotation=self._in_quotation)

    def _block(self, nodes: Iterable[Any], *, is_quotation: bool = False) -> None:
        self._end_paragraph()
        outer, self._in_quotation = self._in_quotation, self._in_quotation or is_quotation
        self.write(nodes)
        self._end_paragraph()
        self._in_quotation = outer

    def _environment(self, node: Any) -> None:
        """Writes an environment. pylatexenc leaves an unknown one's arguments in its body."""
        pending = node.nodelist[::-1]
        takes_arguments = node.environmentname in _TAKE_ARGUMENTS
        if takes_arguments or (pending and getattr(pending[-1], "chars", "").startswith("[")):
            _take_arguments(pending)
        self._block(pending[::-1], is_quotation=node.environmentname in _QUOTATIONS)

    def _command(self, node: Any, pending: list[Any]) -> None:
        name = node.macroname
        arguments = node.nodeargd.argnlist if node.nodeargd else []
        if name in _LEFT_OUT:
            self._leave_out(arguments, _LEFT_OUT[name][1])
        elif "cite" in name.lower():
            self._leave_out(arguments + _take_arguments(pending), extraction.FIELD)
        elif name in _INCLUDES:
            self.included.append(_latex_source(arguments).strip("{}"))
        elif name.removeprefix("sub") in _HEADINGS or name in _HEADINGS:
            self._block(arguments[-1:])
        elif name in ("blockquote", "blockcquote"):
            self._block(arguments[-1:] + _take_arguments(pending)[-1:], is_quotation=True)
        elif name in ("par", "item"):
            self._end_paragraph()
        elif name in _QUOTES:
            self._text("“")
            self.write(arguments[-1:])
            self._text("”")
        elif name == "href":  # With an option, or braces in its address, which `_SKIPPED` misses.
            self.write(_take_arguments(pending)[1:])
        elif name == "lettrine":
            self.write(arguments[1:])
        elif name in ("replaced", "texorpdfstring"):
            self.write(arguments[1:2])
        elif name in ("TeX", "LaTeX"):
            self._text(name)
        elif name in _SPACING:
            self._text(" ")
        elif name not in _SILENT:
            self._other_command(node, arguments, pending)

    def _other_command(self, node: Any, arguments: list[Any], pending: list[Any]) -> None:
        """Writes an accent or symbol, or else the command's last argument if that may be prose."""
        known = _symbols().latex_context.get_macro_spec(node.macroname)
        is_accent = len(node.macroname) == 1
        if known and known.simplify_repl and (is_accent or not arguments):
            self._text(_symbols().node_to_text(node))
            return
        if pending and hasattr(pending[-1], "chars"):  # As in "\parskip=6pt".
            pending[-1].chars = _DIMENSION.sub("", pending[-1].chars)
        last = (arguments or _take_arguments(pending))[-1:]
        # One word, alone on its line, is a setting such as \pagenumbering{roman}.
        ends_line = not pending or getattr(pending[-1], "chars", "").lstrip(" ").startswith("\n")
        starts_line = node.parsing_state.s[node.pos - 1 : node.pos] in "\n"
        is_setting = starts_line and ends_line and " " not in _latex_source(last)
        if not is_setting or node.macroname.startswith(("text", "emph")):
            self.write(last)

    def _leave_out(self, arguments: list[Any], cause: Cause) -> None:
        self._out.write(_latex_source(arguments) + " ", cause)


def _latex_source(nodes: list[Any]) -> str:
    return " ".join(node.latex_verbatim() for node in nodes if node is not None)


def _take_arguments(pending: list[Any]) -> list[Any]:
    """Pops the options and groups that directly follow a command, and returns the groups."""
    groups = []
    while pending:
        characters = getattr(pending[-1], "chars", "")
        if characters.startswith(("[", "*[")):
            if not _drop_option(pending):
                break
        elif characters == "*":
            pending.pop()
        elif hasattr(pending[-1], "delimiters") and not hasattr(pending[-1], "displaytype"):
            groups.append(pending.pop())
        else:
            break
    return groups


def _drop_option(pending: list[Any]) -> bool:
    """Drops an option such as ``[p.~4]``, which spans several nodes. False if no end is near."""
    for back, node in enumerate(pending[: -_MAX_OPTION_NODES - 1 : -1], 1):
        _, bracket, rest = getattr(node, "chars", "").partition("]")
        if bracket:
            node.chars = rest
            pending[-back:] = [node] if rest else []
            return True
    return False
