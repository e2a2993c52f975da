"""Plain text: inline markup that exports and editions add, and the joining of printed lines."""

import contextlib
import re
import sys
from itertools import pairwise, starmap

from samehand.formats.documents import extraction
from samehand.formats.documents.extraction import Cause, Extracted, SourceFile
from samehand.formats.documents.legibility import refuse_legacy_spelling
from samehand.formats.documents.plays import speeches_of
from samehand.stylometry.core.omissions import Omissions
from samehand.stylometry.text.lines import Hyphenation, hyphenated_parts

# Google Docs puts [a] in the text and "[a]The comment" at its end, and [1] for a note below a rule.
_FIRST_COMMENT = re.compile(r"\n\[a\](?=\S)")
_COMMENT_MARK = re.compile(r"\[[a-z]{1,2}\]")
_FIRST_NOTE = re.compile(r"\n_{16}\s+\[1\] ?")
_NOTE_MARK = re.compile(r"\[\d{1,3}\]")

_AOZORA_NOTE = Cause("editor's text", "a note of Aozora Bunko's typists")
_AOZORA_MATTER = Cause("front and back matter", "Aozora Bunko's heading or colophon")
_KANA_RUBY = re.compile(r"(?<=[々〆ヶ\u3400-\u9fff\uf900-\ufaff])《[ぁ-ヿ／″＼]{1,40}》")
_ANY_RUBY = re.compile(r"《[^《》\n]{0,80}》|｜(?=[^｜《\n]{1,80}《)")
_TYPISTS_NOTE = re.compile(r"［＃(?:[^［］\n]|［[^［］\n]{0,200}］){0,400}］")
_RARE_CHARACTER = re.compile(
    r"※［＃[^］\n]{0,100}?(?:([12])-(\d\d?)-(\d\d?)|U\+([0-9A-F]{4,5}))[^］\n]{0,40}］"
)
_LEGEND = re.compile(r"\A(?:.*\n){0,12}?-{20,}\s(?:.*\n){1,60}?-{20,}\s")
_COLOPHON = re.compile(r"^(?:底本：|［＃本文終わり］)", re.MULTILINE)


def read(source: SourceFile) -> Extracted:
    """Decodes the file, and removes the comments and notes of a Google Docs export."""
    found, omissions = Extracted(*source.decode()), Omissions()
    text = found.text
    text = _without_appendix(text, _FIRST_COMMENT, _COMMENT_MARK, extraction.COMMENT, omissions)
    text = _without_appendix(text, _FIRST_NOTE, _NOTE_MARK, extraction.NOTE, omissions)
    return found._replace(text=text, left_out=omissions.records())


def without_inline_markup(found: Extracted, name: str) -> Extracted:
    """Removes markup that is typed into the text itself.

    That is Aozora Bunko's ruby and notes, and a play's speaker labels and stage directions. Raises
    ``InputError``, naming ``name``, for text that was typed in a legacy font.
    """
    refuse_legacy_spelling(found.text, name)
    omissions = Omissions()
    omissions.extend(found.left_out)
    text, landmarks = speeches_of(_without_aozora_marks(found.text, omissions), omissions)
    if text is found.text:
        return found
    return found._replace(text=text, left_out=omissions.records(), landmarks=landmarks)


def _without_appendix(
    text: str, first: re.Pattern[str], mark: re.Pattern[str], cause: Cause, omissions: Omissions
) -> str:
    """Cuts off a list of comments or notes, if each of them has its mark in the text above."""
    starts = [found.start() for found in first.finditer(text)]
    if not starts:
        return text
    body, appendix = text[: starts[-1]], text[starts[-1] :]
    labels = {found[0] for line in appendix.split("\n") if (found := mark.match(line))}
    # In "[a]fter the flood", a scholar has changed a quotation's capital.
    anchors = {m[0] for m in mark.finditer(body) if not _opens_word(body, m)}
    if not labels <= anchors:
        return text
    omissions.add(*cause, mark.sub(" ", appendix).lstrip("\n_"))
    return mark.sub(lambda m: "" if m[0] in labels and not _opens_word(body, m) else m[0], body)


def _opens_word(text: str, mark: re.Match[str]) -> bool:
    before, after = text[mark.start() - 1 : mark.start()], text[mark.end() : mark.end() + 1]
    return after.islower() and not before.isalnum()


def _without_aozora_marks(text: str, omissions: Omissions) -> str:
    """Removes Aozora Bunko's markup. Only kana in 《》 count, since Chinese puts titles there."""
    if text.isascii() or not ("［＃" in text or "《" in text or "底本：" in text):
        return text
    colophon = _COLOPHON.search(text)
    if not ("［＃" in text or _KANA_RUBY.search(text) or (colophon and "入力：" in text)):
        return text
    if colophon:
        omissions.add(*_AOZORA_MATTER, text[colophon.start() :])
        text = text[: colophon.start()]
    if (legend := _LEGEND.match(text)) and "記号について" in legend[0]:
        omissions.add(*_AOZORA_MATTER, legend[0])
        text = text[legend.end() :]
    text = _RARE_CHARACTER.sub(_rare_character, text)
    for marks, cause in ((_TYPISTS_NOTE, _AOZORA_NOTE), (_ANY_RUBY, extraction.RUBY)):
        omissions.add_all(*cause, marks.findall(text))
        text = marks.sub("", text)
    return text.strip("\n")


def _rare_character(note: re.Match[str]) -> str:
    """Decodes a character that Aozora Bunko gives by its Unicode or JIS X 0213 code."""
    if note[4]:
        code = int(note[4], 16)
        return chr(code) if code <= sys.maxunicode and not 0xD800 <= code < 0xE000 else "※"
    with contextlib.suppress(ValueError):
        plane = b"\x8f" if note[1] == "2" else b""
        return (plane + bytes(0xA0 + int(n) for n in note.group(2, 3))).decode("euc_jis_2004")
    return "※"


# --- Joining printed lines, for PDF and TEI

_TIGHT_END = re.compile(r"\S[-‐–—/]$")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u2e80-\u9fff\uff00-\uffef]")


def join_lines(paragraphs: list[list[str]]) -> list[str]:
    """Joins each paragraph's printed lines into one, and rejoins hyphenated words.

    It takes a whole document, whose spelling elsewhere decides on each hyphen and dash.
    """
    pairs = [pair for lines in paragraphs for pair in pairwise(lines)]
    breaks = [parts for pair in pairs if (parts := hyphenated_parts(*pair))]
    everything = "\n".join(line for lines in paragraphs for line in lines)
    hyphenation = Hyphenation(everything, breaks, len(pairs))
    has_tight_dashes = len(re.findall(r"\S—\S", everything)) >= everything.count(" — ")

    def with_joint(line: str, following: str) -> str:
        if line.endswith("\xad"):
            return line[:-1]
        if parts := hyphenated_parts(line, following):
            return line[:-1] + hyphenation.joint(*parts)
        is_tight = (
            _TIGHT_END.search(line[-2:])
            or (following[0] == "—" and has_tight_dashes)
            or (_UNSPACED_SCRIPT.match(line[-1]) and _UNSPACED_SCRIPT.match(following))
        )
        return line if is_tight else line + " "

    return ["".join(starmap(with_joint, pairwise(lines))) + lines[-1] for lines in paragraphs]
