"""Extracts the prose from Markdown: CommonMark, pandoc, R Markdown and Obsidian."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from samehand.formats.documents import extraction, html
from samehand.formats.documents.builder import TextBuilder
from samehand.formats.documents.extraction import Cause, Extracted, MarkupBudget, SourceFile

_METADATA = Cause("metadata", "the block of settings at the top")
_MARKUP = Cause("markup", "a label, a tag or a command that sets no prose")
# YAML, TOML, or pandoc's title block. The plug-in would take the text between two rules for YAML.
_FRONT_MATTER = re.compile(
    r"\A\s*+(?:(---|\+\+\+)[ \t]*\n(?:(?:#.*)?\n)*+[\w \"-]+[:=](?s:.*?)\n(?:\1|\.\.\.)[ \t]*\n"
    r"|(?:%(?: .*)?\n){1,3}(?=\n))"
)
_KEY = r"-?@[\w{][\w:./{}-]{0,100}(?<![:./-])"
_BRACKETED = r"[^\[\]]{0,300}"
# Syntax that has no plug-in. Each pattern comes with the cause for which its match is left out;
# where it has a group, that is read in its place.
_EXTENSIONS: list[tuple[str, Cause | None]] = [
    (r"`(?:r|\{r\}|\{python\}) [^`\n]{1,500}`", extraction.FIELD),
    (r"^ {0,3}(?:```(?s:.*?)(?:^ {0,3}```|\Z)|~~~(?s:.*?)(?:^ {0,3}~~~|\Z))", None),
    (r"`[^`\n]{1,500}`|\\(?!@ref)[\[@%#^{]", None),
    (r"(?<![\d%])%%(?s:.*?)(?:%%|\Z)|\{>>(?s:.{0,2000}?)<<\}", extraction.SOURCE_COMMENT),
    (r"\{--(?s:.{0,2000}?)--\}", extraction.DELETED),
    (r"\{(?:\+\+|==|~~[^~]{0,2000}~>)((?s:.{0,2000}?))(?:\+\+|==|~~)\}", extraction.DELETED),
    (rf"!\[\[{_BRACKETED}\]\]|\[\[@{_BRACKETED}\]\]", _MARKUP),
    (
        r"\[\[(?:[^\[\]|\n]{0,300}\||(?:[^\[\]|/\n]{1,100}/)*+)([^\[\]#\n]{0,300})[^\[\]\n]{0,300}\]\]",
        _MARKUP,
    ),
    (r"(?<![\w=])==(?=\S)([^=\n]{1,2000})==", _MARKUP),
    (rf"(?<!\^)\[(?:[^\[\]]{{0,100}}[\s;])?{_KEY}{_BRACKETED}\](?![(\[])", extraction.FIELD),
    (r"\\@ref\([^)\n]{1,100}\)|\{\{<[^>\n]{0,300}>\}\}", extraction.FIELD),
    (
        r"\\[a-z]{0,9}(?:cite[a-z]{0,9}|ref|label)(?:\[[^\]]{0,99}\]){0,2}\{[^}]{0,300}\}",
        extraction.FIELD,
    ),
    (r"\\footnote\{[^}]{0,2000}\}", extraction.NOTE),
    (r"\\(?:emph|textit|textbf|textsc|underline)\{([^}]{0,2000})\}", _MARKUP),
    (r"^\\[a-z]{3,30}(?:\*?\{[^}\n]{0,100}\})*+[ \t]*$|^:::.*|^\w[\w -]{0,40}:: .*", _MARKUP),
    (r"(?<=>)[ \t]?\[![\w-]{1,30}\][+-]?.*", _MARKUP),
    (r"(?<= )\^[\w-]{1,40}$|(?<= )\{(?:[#.][^{}\n]{1,200}|-)\}[ \t]*$", _MARKUP),
    (r"(?<=\))\{[\w #.-]{1,100}=[^{}]{1,200}\}|^\| (?=[^|\n]*+$)", _MARKUP),
    (r"(?<!\S)(?:#[^\W\d][\w/-]{0,60}[ \t]*+){1,20}+$", _MARKUP),
]
# A bare @name is a handle, unless it has a year or a page, or the file cites in brackets too.
_CITED_KEY = rf"(?<![\w/\[]){_KEY}(?: \[{_BRACKETED}\](?![(\[]))?"
_CERTAIN_KEY = r"(?=-?@(?:(?:fig|tbl|sec|eq)[:-]|[\w:.-]{1,100}(?:\d{4}| \[pp?\.)))"
_CITES = re.compile(r"^(?:bibliography|references|csl):|\[-?@\w", re.MULTILINE)
_CALLOUT = re.compile(r"^> ?\[!(?!quote|cite).*(?:\n>.*)*+", re.MULTILINE | re.IGNORECASE)

# The parser is written in Python, and stops at each of these characters.
_WORK_PER_MARK = {**dict.fromkeys("\n|[", 20), **dict.fromkeys("*_]<>`\\&!~#$%+-:=@^{}", 8)}
_CHARACTERS_PER_ELEMENT = 4
_MAX_CELLS = 200_000


def read(source: SourceFile) -> Extracted:
    """Extracts the rendered text. Quotations keep their ``>``."""
    decoded, budget = source.decode(), MarkupBudget(source.name)
    text, out = decoded.text, TextBuilder(budget)
    budget.spend(len(text) // _CHARACTERS_PER_ELEMENT)
    budget.spend(sum(work * text.count(mark) for mark, work in _WORK_PER_MARK.items()))
    budget.spend(text.count("^[") ** 2)  # Each note's end may be searched for past all others.
    cites = _CITES.search(text) is not None
    if matter := _FRONT_MATTER.match(text):
        out.leave_out(matter[0], _METADATA)
        text = text[matter.end() :]
    text = _without_extensions(_CALLOUT.sub(_unquote_callout, text), out, cites=cites)
    html.write(_parser(out, has_tables=_max_table_cells(text) <= _MAX_CELLS).render(text), out)
    return out.finish(keep_quote_marks=True).decoded_as(decoded)


def _unquote_callout(callout: re.Match[str]) -> str:
    """Unquotes an Obsidian callout, which has quotation syntax but is the writer's own text."""
    return re.sub(r"(?m)^> ?", "", callout[0].partition("\n")[2])


def _without_extensions(text: str, out: TextBuilder, *, cites: bool) -> str:
    rules = [*_EXTENSIONS, (_CITED_KEY if cites else _CERTAIN_KEY + _CITED_KEY, extraction.FIELD)]
    pattern = "|".join(f"(?P<rule{number}>{rule})" for number, (rule, _) in enumerate(rules))
    pieces, done = [""], 0
    for found in re.finditer(pattern, text, re.MULTILINE):
        cause = rules[int(str(found.lastgroup).removeprefix("rule"))][1]
        if cause is None:  # Code and escapes, in which nothing is markup.
            continue
        kept = "".join([group for group in found.groups() if group is not None][1:])
        out.leave_out(found[0].replace(kept, "", 1), cause)
        before, after = text[done : found.start()], text[found.end() : found.end() + 1]
        # Removing the citation in "as shown [@lee]." must not leave a space before the full stop.
        pieces += [before.rstrip(" \n") if not kept and after in tuple(".,;:!?)") else before, kept]
        done = found.end()
    return "".join(pieces) + text[done:]


def _parser(out: TextBuilder, *, has_tables: bool) -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins import amsmath, attrs, deflist, dollarmath, footnote, tasklists
    from mdit_py_plugins.subscript import sub_plugin
    from mdit_py_plugins.superscript import superscript_plugin

    def left_out(cause: Cause) -> Callable[..., str]:
        def render(_: Any, tokens: Sequence[Any], index: int, *rest: Any) -> str:
            out.leave_out(tokens[index].content, cause)
            # Lets the HTML reader drop a space before a following full stop.
            return "<math> </math>"

        return render

    # In prose, four spaces are an indented paragraph far more often than code.
    parser = MarkdownIt("commonmark").enable("strikethrough").disable("code")
    parser.enable(["table"] if has_tables else [])
    parser.use(footnote.footnote_plugin, always_match_refs=True)
    parser.use(
        dollarmath.dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True
    )
    parser.use(attrs.attrs_plugin, spans=True)
    parser.use(amsmath.amsmath_plugin).use(deflist.deflist_plugin).use(tasklists.tasklists_plugin)
    parser.use(sub_plugin).use(superscript_plugin)
    parser.add_render_rule("fence", left_out(extraction.CODE))
    for kind in ("math_inline", "math_inline_double", "math_block", "math_block_label", "amsmath"):
        parser.add_render_rule(kind, left_out(extraction.EQUATION))
    # Without their targets, of which one long definition could be copied into every link.
    parser.add_render_rule("link_open", lambda *_: "<a>")
    parser.add_render_rule("image", lambda *_: "")
    return parser


def _max_table_cells(text: str) -> int:
    """Returns an upper bound on table cells, since short rows are padded to the header's width."""
    if "|" not in text:
        return 0
    blocks = (block.split("\n") for block in text.split("\n\n") if "|" in block)
    return sum(len(lines) * max(line.count("|") for line in lines) for lines in blocks)
