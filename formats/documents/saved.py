"""A text that was read once and saved as JSON, with a user's changes to what is measured."""

import re
from typing import Literal

import pydantic

from samehand.formats.storage.limits import one_line
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.omissions import Omission, Omissions, words_by_kind
from samehand.stylometry.core.records import Document

SUFFIX = ".samehand"
"""Such a file is read only where it is named, never found in a folder that someone handed in."""
_QUOTATION_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)


class OmittedPassage(pydantic.BaseModel):
    """Words that the file's reader kept out of the text, such as a footnote or a comment."""

    kind: str
    reason: str
    passage: str


class Change(pydantic.BaseModel):
    """A passage that a user put back or left out."""

    action: Literal["put back", "left out"]
    passage: str
    start: int | None = None
    """Where it begins in the text; None for one of the passages set apart."""
    reason: str = ""


class SavedText(pydantic.BaseModel):
    """A text as it was read from its file, before cleaning.

    Written to ``NAME.samehand`` with ``model_dump_json()``, it can be named wherever a file is,
    and listed in a manifest. Without ``changes`` it gives the figures of the file that it came
    from, and reports give that file's name and hash.

    Examples
    --------
    >>> change = {"action": "left out", "passage": "Dear Sir, ", "start": 0}
    >>> SavedText(name="a.txt", text="Dear Sir, I write.", changes=[change]).document().text
    'I write.'
    """

    format: Literal[1] = 1
    name: str
    text: str
    sha256: str = ""
    encoding: str | None = None
    encoding_guessed: bool = False
    warnings: list[str] = []
    left_out: list[Omission] = []
    set_apart: list[OmittedPassage] = []
    """The whole of the passages that ``left_out`` counts, where they are few enough."""
    sender: str = ""
    properties: dict[str, str | int] = {}
    changes: list[Change] = []

    def removed_spans(self) -> list[tuple[int, int]]:
        """Where the passages are that the user left out, in order."""
        return sorted(
            (each.start, each.start + len(each.passage))
            for each in self.changes
            if each.action == "left out" and each.start is not None
        )

    def document(self) -> Document:
        """The text with the changes made. Each change is also a warning, so reports show it."""
        kept, position = [], 0
        for start, end in self.removed_spans():
            kept.append(self.text[position:start])
            position = max(position, end)
        omissions, warnings, put_back = Omissions(), list(self.warnings), []
        omissions.extend(self.left_out)
        for each in self.changes:
            passage = _QUOTATION_MARKS.sub("", each.passage)
            if each.action == "put back":
                put_back.append(passage)
            else:
                omissions.add("the user's choice", each.reason or "no reason given", passage)
            reason = f" ({each.reason})" if each.reason else ""
            quoted = f"“{one_line(passage, 80)}” was {each.action}{reason}"
            warnings.append(Caution("changed by the user", quoted))
        return Document(
            self.name,
            "".join(kept) + self.text[position:],
            self.sha256,
            self.encoding,
            self.encoding_guessed,
            words_by_kind(omissions.records()),
            tuple(warnings),
            omissions.records(),
            sender=self.sender,
            put_back=tuple(put_back),
        )


def parse(data: bytes, name: str) -> SavedText:
    """Parses a saved text. Raises `InputError` if it is damaged or of a later format."""
    try:
        return SavedText.model_validate_json(data)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        cause = one_line(": ".join([*map(str, first["loc"][:1]), first["msg"]]))
        raise InputError(f"{name}: is no saved text that this samehand reads ({cause})") from None
