"""TEI XML: the reading text, without its header, notes, apparatus or editor's additions."""

import html.entities
import re
from collections import Counter
from itertools import islice

from samehand.formats.documents import extraction
from samehand.formats.documents.builder import TextBuilder
from samehand.formats.documents.extraction import Cause, Extracted, MarkupBudget, Paragraph
from samehand.formats.documents.text import join_lines
from samehand.formats.documents.xml_tree import Element, all_text, attribute, child, tag
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import SAME_LINE, Landmark

ROOTS = ("TEI", "TEI.2", "teiCorpus", "teiCorpus.2")

_HEADER = Cause("metadata", "the TEI header")
_MATTER = Cause("front and back matter", "before or after the body of the text")
_NOTE = Cause("notes", "a note, or its mark")
_EDITORS = Cause("editor's text", "added by the editor or the encoder")
_VARIANT = Cause("other readings", "the other side of a choice, or a variant in the apparatus")
_SOURCE = Cause("bibliography", "marked as a reference to a source")
_LEFT_OUT = {
    "teiHeader": _HEADER,
    **dict.fromkeys(("titlePage", "docAuthor", "byline", "imprimatur"), _MATTER),
    **dict.fromkeys(("note", "noteGrp"), _NOTE),
    **dict.fromkeys(("listApp", "listWit", "witDetail", "wit", "rdg", "am"), _VARIANT),
    **dict.fromkeys(("figure", "gap", "desc", "figDesc", "interp", "interpGrp", "fs"), _EDITORS),
    **dict.fromkeys(("index", "spanGrp", "metamark", "certainty", "surplus"), _EDITORS),
    **dict.fromkeys(("incident", "kinesic", "vocal", "listPerson", "listPlace"), _EDITORS),
    **dict.fromkeys(
        ("stage", "speaker", "castList", "set", "camera", "sound", "view"), extraction.STAGE
    ),
    **dict.fromkeys(("listBibl", "biblStruct", "biblFull"), _SOURCE),
    "fw": extraction.HEADER,
    "del": extraction.DELETED,
    "formula": extraction.EQUATION,
    "rt": extraction.RUBY,
}
_BY_DIVISION_TYPE = {
    **dict.fromkeys(("notes", "footnotes", "endnotes"), _NOTE),
    **dict.fromkeys(("editorial", "commentary", "apparatus"), _EDITORS),
    **dict.fromkeys(("contents", "toc", "index", "bibliography"), extraction.CONTENTS),
    **dict.fromkeys(("titlepage", "title_page", "imprint", "colophon"), _MATTER),
}
_NOT_TEXT = {"facsimile", "sourceDoc", "standOff", "binaryObject", "graphic"}
_DIVISIONS = {"div", *(f"div{level}" for level in range(8))}
_PARAGRAPHS = {"p", "ab", "head", "lg", "item", "cell", "u", "salute", "signed", "dateline"}
_BLOCKS = {*_PARAGRAPHS, *_DIVISIONS, "text", "sp", "list", "trailer", "opener", "closer"}
_BLOCKS |= {"prologue", "epilogue"}
_SPACE_SEPARATED = {*_BLOCKS, "l", "lb", "title", "author", "speaker", "stage"}
_PREFERRED = ("corr", "reg", "expan", "lem")
_QUOTED = ("q", "quote", "said", "soCalled")
_QUOTATION_MARKS = tuple("\"'“”„‘’‚«»‹›")
_DASHES = tuple("—–-")
_EDITOR = re.compile(r"#?(?:ed|eds|editor\w*)", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n]+")
_MAX_ENTITY_LENGTH, _MAX_HEADING_LENGTH = 40, 30
_OPENING_ELEMENTS = 4
_MAX_LINES_SAMPLED = 50_000

# Control characters, which XML cannot hold, mark these in the text until `_resolve_marks`.
_PRINTED_BREAK, _NO_BREAK, _NO_SPACE, _SUPPLIED, _END_SUPPLIED = "\x01\x02\x03\x04\x05"
_END_OF_VERSE = "\x06"
_BROKEN_WORD = re.compile(f"(?:[-¬\xad‐⸗] ?| )?{_NO_BREAK}[ {_PRINTED_BREAK}{_NO_BREAK}]*+")
_TIGHT = re.compile(f" ?{_NO_SPACE}[ {_NO_SPACE}]*+")
_SUPPLIED_TEXT = re.compile(f"{_SUPPLIED}([^{_SUPPLIED}{_END_SUPPLIED}]*+){_END_SUPPLIED}")


def read_tree(root: Element, budget: MarkupBudget) -> Extracted:
    """Extracts each text's body, prologue and epilogue. Of a ``<choice>``, takes the correction."""
    if root.find(".//{*}text") is None:
        raise InputError(f"{budget.name}: is TEI with no <text> element; give its reading text")
    out = TextBuilder(budget)
    writer = _TeiWriter(root, out)
    writer.children(root)
    out.end_paragraph()
    if (texts := sum(1 for _ in root.iter("{*}TEI", "{*}TEI.2"))) > 1:
        message = f"its {texts} TEI documents were read as one; split it if their authors differ"
        out.warnings.append(Caution("several texts", message))
    if root.find(".//{http://www.w3.org/2001/XInclude}include") is not None:
        out.warnings.append(Caution("unread part", "the files that it includes were not opened"))
    kept_before = _resolve_marks(out)
    landmarks = (mark._replace(paragraph=kept_before[mark.paragraph]) for mark in writer.landmarks)
    return out.finish()._replace(landmarks=tuple(landmarks))


class _TeiWriter:
    def __init__(self, root: Element, out: TextBuilder) -> None:
        self._out = out
        self._is_play = _is_play(root)
        self.landmarks: list[Landmark] = []
        self._divisions: list[Counter[str]] = [Counter()]
        """For each open division, how many of each type it has had."""
        self._verses = (0, 0)
        """The paragraph that last had a verse, and how many it has."""
        self._in_speech = self._in_quotation = self._in_paragraph = self._verse_has_text = False
        definitions = root.getroottree().docinfo.internalDTD
        declared = [] if definitions is None else definitions.entities()
        self._entities = {entity.name: entity.content or "" for entity in declared}

    def children(self, element: Element) -> None:
        """Writes what is inside an element."""
        self._text(element.text)
        for inner in element:
            self._element(inner)
            self._text(inner.tail)

    def _text(self, text: str | None) -> None:
        if not text:
            return
        text = _SPACES.sub(" ", text)
        if self._out.last_character() == " ":
            text = text.lstrip(" ")
        is_stage = self._is_play and not self._in_speech
        self._verse_has_text |= not (is_stage or text.isspace())
        self._out.write(text, extraction.STAGE if is_stage else None)

    def _element(self, element: Element) -> None:
        name = tag(element)
        if not name:
            self._entity(element.name)
        elif name in ("front", "back"):
            self._front_or_back(element)
        elif cause := self._why_left_out(element, name):
            self._out.write(all_text(element, _SPACE_SEPARATED) + " ", cause)
            separates_words = name in ("stage", "speaker", "gap", "figure", "note")
            is_before_word = (element.tail or "")[:1].isalnum()
            if separates_words and is_before_word and self._out.last_character().strip():
                self._text(" ")
        elif name in ("choice", "app", "subst", "rdgGrp"):
            self._alternatives(element, name)
        elif name in ("lb", "pb", "cb", "milestone", "space", "caesura"):
            self._break(element, name)
        elif name in (*_DIVISIONS, "prologue", "epilogue"):
            self._division(element, name)
        elif name == "l":
            self._verse(element)
        elif name in _BLOCKS or name == "epigraph" or self._is_block_quotation(element, name):
            self._block(element, name)
        elif name in _QUOTED:
            self._inline_quotation(element)
        elif name in ("w", "pc"):
            self._token(element, name)
        elif name == "supplied":
            self._text(_SUPPLIED)
            self.children(element)
            self._text(_END_SUPPLIED)
        elif name not in _NOT_TEXT:
            self.children(element)
            if name in ("s", "addrLine", "label"):
                self._text(" ")

    def _division(self, element: Element, name: str) -> None:
        """Writes a division, with a landmark named by its number, a short heading, or its count."""
        kind = attribute(element, "type") if name in _DIVISIONS else name
        depth, head = len(self._divisions), child(element, "head")
        self._divisions[-1][kind] += 1
        heading = "" if head is None else " ".join(all_text(head, _SPACE_SEPARATED).split())
        number = attribute(element, "n")
        if number or not 0 < len(heading) <= _MAX_HEADING_LENGTH:
            count = "" if _is_prologue_or_epilogue(element) else self._divisions[-1][kind]
            heading = f"{kind.capitalize()} {number or count}"
        self._out.end_paragraph(is_quotation=self._in_quotation)
        self.landmarks.append(Landmark(len(self._out.paragraphs), 0, depth, heading.strip(" .")))
        self._divisions.append(Counter())
        self._block(element, name)
        self._divisions.pop()
        self.landmarks.append(Landmark(len(self._out.paragraphs), 0, depth))

    def _verse(self, element: Element) -> None:
        """Writes a line of verse, with a landmark for the number that the edition gives it."""
        self._verse_has_text = False
        self.children(element)
        if not self._verse_has_text:
            return
        self._text(_END_OF_VERSE)
        paragraph = len(self._out.paragraphs)
        line = self._verses[1] if self._verses[0] == paragraph else 0
        self._verses = paragraph, line + 1
        if number := re.search(r"\d{1,9}$", attribute(element, "n")):
            self.landmarks.append(Landmark(paragraph, line, number=int(number[0])))
        elif attribute(element, "part") in ("M", "F"):
            self.landmarks.append(Landmark(paragraph, line, number=SAME_LINE))

    def _front_or_back(self, element: Element) -> None:
        """Of front and back matter, only a prologue, an epilogue and a play's speeches are read."""
        self._out.leave_out(element.text or "", _MATTER)
        for inner in element:
            name = tag(inner)
            if _is_prologue_or_epilogue(inner) or (name == "sp" and self._is_play):
                self._element(inner)
            elif name in (*_DIVISIONS, "spGrp") and not self._is_commentary(inner):
                self._front_or_back(inner)
            elif name:
                self._out.leave_out(all_text(inner, _SPACE_SEPARATED), _MATTER)

    def _is_commentary(self, division: Element) -> bool:
        """Whether a division is editorial, such as an introduction, which may quote speeches."""
        is_introduction = attribute(division, "type").lower() == "introduction"
        has_prose = is_introduction and child(division, "p") is not None
        return has_prose or self._why_left_out(division, tag(division)) is not None

    def _why_left_out(self, element: Element, name: str) -> Cause | None:
        if name in _LEFT_OUT:
            return _LEFT_OUT[name]
        if self._is_play and name in ("head", "trailer", "signed"):
            return extraction.STAGE
        if name == "bibl" and (not self._in_paragraph or tag(element.getparent()) == "cit"):
            return _SOURCE
        if not element.attrib:
            return None
        kind = attribute(element, "type").lower()
        if name in _DIVISIONS and kind in _BY_DIVISION_TYPE:
            return _BY_DIVISION_TYPE[kind]
        if name == "ref" and "note" in kind:
            return _NOTE
        is_editors = kind == "editorial" or _EDITOR.fullmatch(attribute(element, "resp"))
        return _EDITORS if is_editors and (name in _BLOCKS or name in ("add", "seg")) else None

    def _entity(self, name: str) -> None:
        """Resolves a character entity without fetching the DTD in which older files define it."""
        text = self._entities.get(name) or html.entities.html5.get(f"{name};", "")
        if text and len(text) <= _MAX_ENTITY_LENGTH and "<" not in text:
            self._text(html.unescape(text))
        else:
            warning = "some of its entities stand for markup or are defined elsewhere; expand them"
            self._out.warnings.append(Caution("unread part", warning))

    def _alternatives(self, element: Element, name: str) -> None:
        sides = [side for side in element if tag(side) not in ("", "note", "wit", "witDetail")]
        if name == "subst":
            chosen = [side for side in sides if tag(side) != "del"]
        elif name == "app" and attribute(element, "from"):
            chosen = []  # The entry points at words that stand in the text already.
        else:
            preferred = [side for side in sides if _is_preferred(side)]
            chosen = (preferred or sides)[:1]
        for side in chosen:
            if tag(side) in ("rdg", "am"):
                self.children(side)
            else:
                self._element(side)
        taken = set(chosen)
        for other in element:
            if tag(other) and other not in taken:
                self._out.leave_out(all_text(other), _LEFT_OUT.get(tag(other), _VARIANT))

    def _break(self, element: Element, name: str) -> None:
        if attribute(element, "break") == "no" or attribute(element, "type") == "inWord":
            self._text(_NO_BREAK)
        elif name == "lb":
            self._text(_PRINTED_BREAK)
        elif name in ("space", "caesura") or attribute(element, "break") == "yes":
            self._text(" ")

    def _is_block_quotation(self, element: Element, name: str) -> bool:
        if name != "quote":
            return False
        has_blocks = any(tag(inner) in ("p", "lg", "l", "ab") for inner in element)
        return has_blocks or not self._in_paragraph or "block" in attribute(element, "rend")

    def _block(self, element: Element, name: str) -> None:
        outer = self._in_speech, self._in_quotation, self._in_paragraph
        self._out.end_paragraph(is_quotation=self._in_quotation)
        self._in_speech = self._in_speech or name == "sp" or _is_prologue_or_epilogue(element)
        self._in_quotation = self._in_quotation or name in ("quote", "epigraph")
        self._in_paragraph = name not in (*_DIVISIONS, "text", "prologue", "epilogue")
        self.children(element)
        self._out.end_paragraph(is_quotation=self._in_quotation)
        self._in_speech, self._in_quotation, self._in_paragraph = outer

    def _inline_quotation(self, element: Element) -> None:
        """Writes a quotation, adding its marks if the encoder replaced them with the element."""
        first = islice(element.iter(), _OPENING_ELEMENTS)
        opening = "".join(each.text or "" for each in first).lstrip()[:1]
        if not opening and len(element):
            opening = (element[0].tail or "").lstrip()[:1]
        is_marked = opening.startswith((*_QUOTATION_MARKS, *_DASHES)) or self._in_quotation
        is_marked = is_marked or self._out.last_character() in _QUOTATION_MARKS
        is_bare = attribute(element, "rend") in ("none", "italic", "italics")
        if is_marked or is_bare or not opening or not self._in_paragraph:
            self.children(element)
            return
        opens, closes = "‘’" if "single" in attribute(element, "rend") else "“”"
        self._text(opens + _NO_SPACE)
        self.children(element)
        self._text(_NO_SPACE + closes)

    def _token(self, element: Element, name: str) -> None:
        """Writes a token of a tokenised text, ignoring white space between tags."""
        join, text = attribute(element, "join"), element.text or ""
        if not join and name == "pc":
            join = "left" if text in tuple(".,;:!?)]”’…") else "right" if text in "([“‘¿¡" else ""
        previous = element.getprevious()
        follows_token = previous is not None and tag(previous) in ("w", "pc") and not previous.tail
        if join in ("left", "both"):
            self._text(_NO_SPACE)
        elif follows_token and name == "w" and not text.startswith(("'", "’")):
            self._text("" if previous.text in ("-", '"', "'") else " ")
        self.children(element)
        if join in ("right", "both"):
            self._text(_NO_SPACE)


def _is_prologue_or_epilogue(element: Element) -> bool:
    kind = attribute(element, "type") if tag(element) in _DIVISIONS else tag(element)
    return kind.lower() in ("prologue", "epilogue", "prolog", "epilog", "induction", "chorus")


def _is_preferred(side: Element) -> bool:
    return tag(side) in _PREFERRED or (tag(side) == "rdgGrp" and child(side, "lem") is not None)


def _is_play(root: Element) -> bool:
    """Whether most paragraphs and verses are in speeches. A novel may hold a scene, too."""
    if root.find(".//{*}sp") is None:
        return False
    spoken = unspoken = 0
    for line in islice(root.iter("{*}p", "{*}l", "{*}ab"), _MAX_LINES_SAMPLED):
        around = {tag(each) for each in line.iterancestors("{*}sp", "{*}body", "{*}stage")}
        if "sp" in around:
            spoken += 1
        elif around == {"body"}:
            unspoken += 1
    return spoken > 2 * unspoken


def _resolve_marks(out: TextBuilder) -> list[int]:
    """Replaces the control characters in the paragraphs, and joins words broken across lines.

    Empty paragraphs are dropped. Returns the new index for each old paragraph index, and for the
    end.
    """
    lines, quoted, kept_before = [], [], [0]
    for text, is_quotation in out.paragraphs:
        text = _TIGHT.sub("", _BROKEN_WORD.sub("", _without_supplied_words(text, out)))
        verses = (verse.strip(f" {_PRINTED_BREAK}") for verse in text.split(_END_OF_VERSE))
        text = "\n".join(filter(None, verses))
        found = [line.strip().replace("¬", "\xad") for line in text.split(_PRINTED_BREAK)]
        if any(found):
            lines.append([line for line in found if line])
            quoted.append(is_quotation)
        kept_before.append(len(lines))
    out.paragraphs = list(map(Paragraph, join_lines(lines), quoted))
    return kept_before


def _without_supplied_words(text: str, out: TextBuilder) -> str:
    """Removes whole words that the editor supplied, but keeps letters that complete a word."""
    if _SUPPLIED not in text and _END_SUPPLIED not in text:
        return text

    def replace(found: re.Match[str]) -> str:
        before = text[found.start() - 1 : found.start()] + found[1][:1]
        after = found[1][-1:] + text[found.end() : found.end() + 1]
        if any(len(edge) == 2 and edge.isalpha() for edge in (before, after)):
            return found[1]
        out.leave_out(found[1], _EDITORS)
        return _NO_SPACE if after[-1:] in ".,;:!?" else ""

    resolved = _SUPPLIED_TEXT.sub(replace, text).replace(_SUPPLIED, "").replace(_END_SUPPLIED, "")
    return _SPACES.sub(" ", resolved)
