"""Accumulates the paragraphs that a reader extracts, and records what it removes."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection

from samehand.formats.documents import extraction
from samehand.formats.documents.extraction import Cause, Extracted, MarkupBudget, Paragraph
from samehand.formats.documents.formatting import Indent, Revisions, mark_indented_quotations
from samehand.formats.documents.legibility import Fonts
from samehand.formats.storage.limits import one_line
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.omissions import Omissions

ONE_LETTER_WORDS = "AIOYÀEÉ"

_CLOSING_PUNCTUATION = tuple(".,;:!?)]")
_DROP_CAP = re.compile(r"[\"'“‘„«»¿¡]?[^\W\d_]['’]?")
_MARKUP_PER_PARAGRAPH = 5  # Keeping one takes as long as reading this many elements.
_MIN_REPEATED_WORDS = 4
_MAX_BOXES_COMPARED = 100


class TextBuilder:
    """A format's reader calls `write` and `end_paragraph` as it goes, and then `finish`."""

    def __init__(self, budget: MarkupBudget, rejected_revisers: Collection[str] = ()) -> None:
        self.budget = budget
        self.revisions = Revisions(rejected_revisers)
        self.fonts = Fonts()
        self.paragraphs: list[Paragraph] = []
        self.warnings: list[str] = []
        self._boxes: list[int] = []
        self._indents: dict[int, Indent] = {}
        self._pieces: list[str] = []
        self._removed: dict[Cause, list[str]] = defaultdict(list)
        self._removed_pieces: list[str] = []
        self._cause: Cause | None = None

    def write(self, text: str, left_out: Cause | None = None, font: str = "") -> None:
        """Appends ``text`` to the paragraph, or records it as removed if ``left_out`` is given."""
        if not text:
            return
        left_out = left_out or self.fonts.why_unreadable(text if self._pieces else f" {text}", font)
        if left_out != self._cause:
            self._end_removed_passage()
            self._cause = left_out
            # Removing the citation in "as shown (Lee 2001)." must not leave a space before the full
            # stop, which would be counted as the author's style.
            if not left_out and self._pieces and text.startswith(_CLOSING_PUNCTUATION):
                self._pieces[-1] = self._pieces[-1].rstrip(" \xa0")
        (self._removed_pieces if left_out else self._pieces).append(text)

    def leave_out(self, passage: str, cause: Cause) -> None:
        """Records a removed passage from outside the running text, such as a page header."""
        self._removed[cause].append(passage)

    def last_character(self) -> str:
        """Returns the current paragraph's last character, or an empty string at its start."""
        return self._pieces[-1][-1:] if self._pieces else ""

    def end_paragraph(
        self, *, is_quotation: bool = False, in_box: bool = False, indent: Indent = Indent.NONE
    ) -> None:
        """Ends the current paragraph. An empty one is dropped."""
        if self._removed_pieces:
            self._end_removed_passage()
        if not self._pieces:
            return
        self.budget.spend(_MARKUP_PER_PARAGRAPH)
        text = "".join(self._pieces)
        self._pieces.clear()
        if not text.strip():
            return
        if self.paragraphs and _is_drop_cap(self.paragraphs[-1].text, text):
            initial = self.paragraphs.pop().text.strip()
            text = initial + (text if initial[-1] in ONE_LETTER_WORDS else text.lstrip())
        elif in_box:
            self._boxes.append(len(self.paragraphs))
        elif indent is not Indent.NONE:
            self._indents[len(self.paragraphs)] = indent
        self.paragraphs.append(Paragraph(text, is_quotation))

    def finish(self, *, keep_quote_marks: bool = False) -> Extracted:
        """Returns the text, with its warnings and the record of what was left out.

        With ``keep_quote_marks``, just those paragraphs are marked that the reader called
        quotations.
        """
        self.end_paragraph()
        self.warnings += self.fonts.check(self.budget.name)
        if not keep_quote_marks:
            self.paragraphs = mark_indented_quotations(self.paragraphs, self._indents)
        paragraphs = self._without_repeated_boxes()
        omissions = Omissions()
        for cause, passages in self._removed.items():
            omissions.add_all(*cause, passages)
        text = extraction.join_paragraphs(paragraphs, keep_quote_marks=keep_quote_marks)
        warnings = tuple(dict.fromkeys(self.warnings))
        return Extracted(text, warnings=warnings, left_out=omissions.records())

    def _end_removed_passage(self) -> None:
        if self._cause and self._removed_pieces:
            self.leave_out("".join(self._removed_pieces), self._cause)
            self._removed_pieces.clear()

    def _without_repeated_boxes(self) -> list[Paragraph]:
        """Drops text boxes that repeat words of the body, such as pull quotes."""
        if not self._boxes:
            return self.paragraphs
        boxes = set(self._boxes)
        body = "\n".join(each.text for at, each in enumerate(self.paragraphs) if at not in boxes)
        repeated = set()
        for at in self._boxes[:_MAX_BOXES_COMPARED]:
            words = self.paragraphs[at].text.strip(' \n"“”.…')
            if words.count(" ") + 1 >= _MIN_REPEATED_WORDS and words in body:
                self.leave_out(words, extraction.REPEATED_BOX)
                repeated.add(at)
        return [each for at, each in enumerate(self.paragraphs) if at not in repeated]


def read_without_others_changes(
    name: str, write: Callable[[TextBuilder], None], author: Callable[[], str]
) -> Extracted:
    """Extracts a document with other people's tracked changes undone.

    ``write`` writes the document to a builder, and is called again if changes must be undone.
    ``author`` gives the name in the file's properties.
    """
    out = TextBuilder(MarkupBudget(name))
    write(out)
    out.end_paragraph()
    characters = sum(len(paragraph.text) for paragraph in out.paragraphs)
    if out.revisions and (others := out.revisions.other_people(author(), characters)):
        out = TextBuilder(MarkupBudget(name), set(others))
        warning = (
            f"those by {one_line(', '.join(others), 80)} were undone, since the file does not name "
            "them as its author; if they are the writer's, accept them and save it again"
        )
        out.warnings.append(Caution("tracked changes", warning))
        write(out)
    return out.finish()


def _is_drop_cap(paragraph: str, following: str) -> bool:
    """Whether ``paragraph`` is a drop cap, which converters split off from its paragraph."""
    initial = paragraph.strip()
    is_capital = _DROP_CAP.fullmatch(initial) is not None and initial.isupper()
    return is_capital and following.lstrip()[0].islower()
