"""Extracts a PDF's prose step by step, with warnings for what could not be read."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from samehand.formats.documents import legibility
from samehand.formats.documents.extraction import (
    Cause,
    Extracted,
    Paragraph,
    SourceFile,
    join_paragraphs,
)
from samehand.formats.documents.legibility import Fonts, is_legacy
from samehand.formats.documents.pdf import glyphs, lines, margins, overlays
from samehand.formats.documents.pdf.glyphs import (
    Page,
    Rule,
    TextRun,
    pages_of,
    with_accents_on_letters,
    with_tex_codes_named,
)
from samehand.formats.documents.pdf.layout import columns_of, paragraphs_of, without_footnotes
from samehand.formats.documents.pdf.lines import (
    LETTER,
    TextLine,
    in_typed_order,
    mirrored,
    turned_if_vertical,
    without_ruby,
)
from samehand.formats.documents.pdf.margins import usual_leading, without_running_heads
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.omissions import Omissions
from samehand.stylometry.core.records import Caution

MAX_WORDS_PER_PAGE = 20_000
"""A newspaper page has 5,000. The limit exists because layout analysis is superlinear."""

_OCR = "run OCR on it (with ocrmypdf, for instance) or give the original document"
_MIN_CHARACTERS_PER_PAGE = 40
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,64}%PDF-")
_UNREADABLE = "unreadable text"
_MIN_DAMAGED_WORDS = 3
_SHORTEST_NOTE_RULE, _MAX_NOTE_RULES = 30, 50


def recognises(data: bytes) -> bool:
    """Whether the bytes begin as a PDF does."""
    return _OPENING.match(data) is not None


def read(source: SourceFile) -> Extracted:
    """Extracts the body's paragraphs. Raises `InputError` for a scan or a garbled text layer."""
    return read_pages(pages_of(source), source.name)


def read_pages(drawn: Iterable[Page], name: str) -> Extracted:
    """`read`, from what the pages draw."""
    drawn, omissions = list(drawn), Omissions()
    reader = _PageReader(name, is_revised=any(map(overlays.shows_changes, drawn)))
    pages = [reader.lines_of(page, omissions) for page in drawn]
    font_warnings = reader.fonts.check(name)
    if reader.scanned == len(pages) or not any(pages):
        raise InputError(f"{name}: is a scan or has no text layer; {_OCR}")
    pages = without_running_heads(pages, omissions)
    columns = [columns_of(margins.without_marginal_notes(page, omissions)) for page in pages]
    leading = usual_leading([column.lines for page in columns for column in page])
    found = paragraphs_of(without_footnotes(columns, reader.rules, leading, omissions), leading)
    texts = glyphs.with_ligatures_by_number([paragraph.text for paragraph in found])
    found = [each._replace(text=text) for each, text in zip(found, texts, strict=True)]
    legible, warnings = _legible(found, name, omissions)
    return Extracted(
        join_paragraphs(legible),
        warnings=(*reader.warnings(len(pages)), *font_warnings, *warnings),
        left_out=omissions.records(),
    )


class _PageReader:
    """Converts pages to lines, and collects document-wide statistics on the way."""

    def __init__(self, name: str, *, is_revised: bool) -> None:
        self.scanned = 0
        self.fonts = Fonts()
        self._is_revised, self._with_insertions = is_revised, 0
        self.rules: list[tuple[Rule, ...]] = []
        self._name = name
        self._recognised = self._right_to_left = 0
        self._directions: Counter[int] = Counter()

    def lines_of(self, page: Page, omissions: Omissions) -> list[TextLine]:
        """The page's lines, in the order in which they are drawn."""
        page = turned_if_vertical(glyphs.with_ligatures_by_width(page), omissions)
        long_rules = (rule for rule in page.rules if rule.right - rule.left > _SHORTEST_NOTE_RULE)
        self.rules.append(tuple(long_rules)[:_MAX_NOTE_RULES])
        for run in page.runs:
            self._directions[run.degrees] += len(run.text)
        degrees = max(self._directions, key=self._directions.__getitem__, default=0)
        page = with_tex_codes_named(page)
        changed = overlays.changed_runs(page, is_revised=self._is_revised)
        self._with_insertions += overlays.INSERTED in changed.values()
        runs = overlays.visible_runs(page, degrees, changed | self._in_legacy(page), omissions)
        runs = without_ruby(runs, omissions)
        text = lines.text_of(runs)
        if page.has_picture and len(text) < _MIN_CHARACTERS_PER_PAGE:
            self.scanned += 1
        elif overlays.has_ocr_layer(page):
            self._recognised += 1
        rows = self._rows(runs, text)
        if sum(map(len, rows)) > MAX_WORDS_PER_PAGE:
            raise InputError(f"{self._name}: has a page of over {MAX_WORDS_PER_PAGE:,} words")
        rows = overlays.without_balloons(rows, omissions)
        rows = margins.without_line_numbers(rows, omissions)
        return [TextLine.of(lines.without_note_marks(row, omissions)) for row in rows]

    def warnings(self, pages: int) -> list[Caution]:
        """Returns the warnings for a document of so many ``pages``."""
        findings = (
            (self.scanned, "unread pages", "are pictures, and were not read"),
            (
                self._recognised,
                "recognised text",
                "were read by OCR, whose errors look like habits",
            ),
            (
                self._with_insertions,
                "tracked changes",
                "show insertions, which were left out, since a PDF does not say whose they are",
            ),
            (
                self._right_to_left,
                "letter order",
                "run right to left, which a PDF may store reversed; check them with samehand read",
            ),
        )
        return [Caution(kind, f"{n} of {pages} pages {text}") for n, kind, text in findings if n]

    def _in_legacy(self, page: Page) -> dict[TextRun, Cause]:
        """Finds the runs in known legacy fonts.

        Unknown ones are caught by the legibility checks.
        """
        found: dict[TextRun, Cause] = {}
        for font, group in groupby(page.runs, lambda run: run.font if is_legacy(run.font) else ""):
            runs = list(group)
            if cause := self.fonts.why_unreadable(lines.text_of(runs), font):
                found |= dict.fromkeys(runs, cause)
        return found

    def _rows(self, runs: list[TextRun], text: str) -> list[list[TextRun]]:
        letters = len(LETTER.findall(text))
        if not letters and (
            glyphs.SYLLABIC_LETTER.search(text) or any(run.text == " " for run in runs)
        ):
            spaced = map(glyphs.with_true_spaces, lines.rows_of(runs))
            return [lines.words_of(row) for row in spaced if row]
        if not letters:
            runs = lines.with_initials_in_line(with_accents_on_letters(runs))
            return list(map(lines.words_of, lines.rows_of(runs)))
        is_most = 2 * letters > len(list(filter(str.isalpha, text)))
        rows = [
            lines.words_of(in_typed_order(row, is_right_to_left=is_most))
            for row in lines.rows_of(with_accents_on_letters(runs))
        ]
        if not is_most:
            return rows
        self._right_to_left += 1
        return list(map(mirrored, rows))


def _legible(
    paragraphs: list[Paragraph], name: str, omissions: Omissions
) -> tuple[list[Paragraph], list[Caution]]:
    """Removes garbled paragraphs, and words with unmapped glyphs."""
    whole = " ".join(each.text for each in paragraphs)
    kept, faults, damaged = [], Counter[str](), []
    for paragraph in paragraphs:
        if fault := legibility.why_illegible(paragraph.text):
            faults[fault] += len(paragraph.text)
            omissions.add(_UNREADABLE, fault, legibility.UNREAD.sub("?", paragraph.text))
            continue
        if legibility.UNREAD.search(paragraph.text):
            words = paragraph.text.split(" ")
            damaged += [word for word in words if legibility.UNREAD.search(word)]
            sound = (word for word in words if not legibility.UNREAD.search(word))
            paragraph = paragraph._replace(text=" ".join(sound))
        kept.append(paragraph)
    fault = legibility.why_illegible(" ".join(each.text for each in kept))
    if not fault and 2 * faults.total() > len(whole):
        fault = faults.most_common(1)[0][0]
    if fault:
        raise InputError(f"{name}: its text layer is garbled, since {fault}; {_OCR}")
    shown = [legibility.UNREAD.sub("?", word) for word in damaged if any(map(str.isalpha, word))]
    omissions.add_all(_UNREADABLE, legibility.UNNAMED, shown)
    warnings = [
        Caution(_UNREADABLE, f"{count:,} characters were left out as garbled, since {fault}")
        for fault, count in faults.items()
        if count >= _MIN_CHARACTERS_PER_PAGE
    ]
    if len(shown) >= _MIN_DAMAGED_WORDS:
        lack = f"{len(shown):,} words have characters that could not be read from the PDF's fonts"
        warnings.append(Caution(_UNREADABLE, f"{lack}, and were left out"))
    return kept, warnings
