"""Extracts a PDF's prose step by step, with warnings for what could not be read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from samehand.formats.documents import extraction, legibility
from samehand.formats.documents.extraction import Cause, Extracted, Paragraph, SourceFile
from samehand.formats.documents.legibility import UNMAPPED_GLYPH, Fonts, is_legacy
from samehand.formats.documents.pdf import glyphs, layout, lines, margins, overlays
from samehand.formats.documents.pdf.glyphs import Page, Rule, TextRun
from samehand.formats.documents.pdf.lines import TextLine
from samehand.formats.parsing.decoding import PDF_OPENING
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.omissions import Omissions

_MAX_WORDS_PER_PAGE = 20_000
"""A newspaper page has 5,000. The limit exists because layout analysis is superlinear."""

_OCR_ADVICE = "run OCR on it (with ocrmypdf, for instance) or give the original document"
_MIN_CHARACTERS_PER_PAGE = 40
_UNREADABLE = "unreadable text"
_PAGE_WARNINGS = {
    "unread pages": "are pictures, and were not read",
    "recognised text": "were read by OCR, whose errors look like habits",
    "tracked changes": "show insertions, which were left out, since a PDF does not say whose "
    "they are",
    "letter order": "run right to left, which a PDF may store reversed; check them with "
    "samehand read",
}
_MIN_DAMAGED_WORDS = 3
_MIN_NOTE_RULE_LENGTH, _MAX_NOTE_RULES = 30, 50


def recognises(data: bytes) -> bool:
    """Whether the bytes begin as a PDF does."""
    return PDF_OPENING.match(data) is not None


def read(source: SourceFile) -> Extracted:
    """Extracts the body's paragraphs. Raises `InputError` for a scan or a garbled text layer."""
    return read_pages(glyphs.pages_of(source), source.name)


def read_pages(drawn: Iterable[Page], name: str) -> Extracted:
    """Extracts the paragraphs from pages that PDFium has listed."""
    drawn, omissions = list(drawn), Omissions()
    reader = _PageReader(name, is_revised=any(map(overlays.shows_changes, drawn)))
    pages = [reader.lines_of(page, omissions) for page in drawn]
    font_warnings = reader.fonts.check(name)
    if reader.scanned_pages == len(pages) or not any(pages):
        raise InputError(f"{name}: is a scan or has no text layer; {_OCR_ADVICE}")
    pages = margins.without_headers_and_footers(pages, omissions)
    columns = [layout.columns_of(margins.without_marginal_notes(page, omissions)) for page in pages]
    leading = margins.usual_leading([column.lines for page in columns for column in page])
    columns = layout.without_footnotes(columns, reader.rules, leading, omissions)
    found = layout.paragraphs_of(columns, leading)
    texts = glyphs.with_ligatures_by_glyph_id([paragraph.text for paragraph in found])
    found = [each._replace(text=text) for each, text in zip(found, texts, strict=True)]
    legible, warnings = _without_garbled_text(found, name, omissions)
    return Extracted(
        extraction.join_paragraphs(legible),
        warnings=(*reader.warnings(len(pages)), *font_warnings, *warnings),
        left_out=omissions.records(),
    )


class _PageReader:
    """Converts pages to lines, and collects document-wide statistics on the way."""

    def __init__(self, name: str, *, is_revised: bool) -> None:
        self.fonts = Fonts()
        self.rules: list[tuple[Rule, ...]] = []
        self.scanned_pages = 0
        self._ocr_pages = self._rtl_pages = self._pages_with_insertions = 0
        self._name = name
        self._is_revised = is_revised
        self._directions: Counter[int] = Counter()

    def lines_of(self, page: Page, omissions: Omissions) -> list[TextLine]:
        """The page's lines, in the order in which they are drawn."""
        page = lines.rotate_if_vertical(glyphs.with_ligatures_by_width(page), omissions)
        long_rules = (rule for rule in page.rules if rule.right - rule.left > _MIN_NOTE_RULE_LENGTH)
        self.rules.append(tuple(long_rules)[:_MAX_NOTE_RULES])
        for run in page.runs:
            self._directions[run.degrees] += len(run.text)
        degrees = max(self._directions, key=self._directions.__getitem__, default=0)
        page = glyphs.with_tex_codes_decoded(page)
        changed = overlays.changed_runs(page, is_revised=self._is_revised)
        self._pages_with_insertions += overlays.INSERTED in changed.values()
        marked = changed | self._legacy_font_runs(page)
        runs = overlays.visible_runs(page, degrees, marked, omissions)
        runs = lines.without_ruby(runs, omissions)
        text = lines.text_of(runs)
        if page.has_picture and len(text) < _MIN_CHARACTERS_PER_PAGE:
            self.scanned_pages += 1
        elif overlays.has_ocr_layer(page):
            self._ocr_pages += 1
        rows = self._rows(runs, text)
        if sum(map(len, rows)) > _MAX_WORDS_PER_PAGE:
            raise InputError(f"{self._name}: has a page of over {_MAX_WORDS_PER_PAGE:,} words")
        rows = overlays.without_balloons(rows, omissions)
        rows = margins.without_line_numbers(rows, omissions)
        return [TextLine.of(lines.without_note_marks(row, omissions)) for row in rows]

    def warnings(self, pages: int) -> Iterator[Caution]:
        """Yields the warnings for a document of so many ``pages``."""
        counts = {
            "unread pages": self.scanned_pages,
            "recognised text": self._ocr_pages,
            "tracked changes": self._pages_with_insertions,
            "letter order": self._rtl_pages,
        }
        for kind, count in counts.items():
            if count:
                yield Caution(kind, f"{count} of {pages} pages {_PAGE_WARNINGS[kind]}")

    def _legacy_font_runs(self, page: Page) -> dict[TextRun, Cause]:
        """Finds the runs in known legacy fonts. The check for garbled text catches the others."""
        found: dict[TextRun, Cause] = {}
        for font, group in groupby(page.runs, lambda run: run.font if is_legacy(run.font) else ""):
            runs = list(group)
            if cause := self.fonts.why_unreadable(lines.text_of(runs), font):
                found |= dict.fromkeys(runs, cause)
        return found

    def _rows(self, runs: list[TextRun], text: str) -> list[list[TextRun]]:
        rtl_letters = len(lines.RTL_LETTER.findall(text))
        if not rtl_letters and (
            glyphs.SYLLABIC_LETTER.search(text) or any(run.text == " " for run in runs)
        ):
            spaced = map(glyphs.with_spaces_by_position, lines.rows_of(runs))
            return [lines.words_of(row) for row in spaced if row]
        if not rtl_letters:
            runs = lines.with_drop_caps_in_line(glyphs.with_accents_on_letters(runs))
            return list(map(lines.words_of, lines.rows_of(runs)))
        is_mostly_rtl = 2 * rtl_letters > len(list(filter(str.isalpha, text)))
        rows = [
            lines.words_of(lines.in_logical_order(row, is_right_to_left=is_mostly_rtl))
            for row in lines.rows_of(glyphs.with_accents_on_letters(runs))
        ]
        if not is_mostly_rtl:
            return rows
        self._rtl_pages += 1
        return list(map(lines.mirrored, rows))


def _without_garbled_text(
    paragraphs: list[Paragraph], name: str, omissions: Omissions
) -> tuple[list[Paragraph], list[Caution]]:
    """Removes garbled paragraphs, and words with unmapped glyphs."""
    whole = " ".join(each.text for each in paragraphs)
    kept, garbled, damaged = [], Counter[str](), []
    for paragraph in paragraphs:
        if reason := legibility.why_illegible(paragraph.text):
            garbled[reason] += len(paragraph.text)
            omissions.add(_UNREADABLE, reason, UNMAPPED_GLYPH.sub("?", paragraph.text))
            continue
        if UNMAPPED_GLYPH.search(paragraph.text):
            words = paragraph.text.split(" ")
            damaged += [word for word in words if UNMAPPED_GLYPH.search(word)]
            intact = (word for word in words if not UNMAPPED_GLYPH.search(word))
            paragraph = paragraph._replace(text=" ".join(intact))
        kept.append(paragraph)
    reason = legibility.why_illegible(" ".join(each.text for each in kept))
    if not reason and 2 * garbled.total() > len(whole):
        reason = garbled.most_common(1)[0][0]
    if reason:
        raise InputError(f"{name}: its text layer is garbled, since {reason}; {_OCR_ADVICE}")
    shown = [UNMAPPED_GLYPH.sub("?", word) for word in damaged if any(map(str.isalpha, word))]
    omissions.add_all(_UNREADABLE, legibility.UNMAPPED, shown)
    warnings = [
        Caution(_UNREADABLE, f"{count:,} characters were left out as garbled, since {reason}")
        for reason, count in garbled.items()
        if count >= _MIN_CHARACTERS_PER_PAGE
    ]
    if len(shown) >= _MIN_DAMAGED_WORDS:
        cause = "have characters that could not be read from the PDF's fonts"
        warnings.append(Caution(_UNREADABLE, f"{len(shown):,} words {cause}, and were left out"))
    return kept, warnings
