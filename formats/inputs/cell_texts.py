"""A text that stands in a table's cell, as a document."""

import hashlib
import re

from samehand.formats.messages.pooling import if_transcript
from samehand.formats.parsing.decoding import Decoded, earlier_damage, unix_lines
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Document

_SURROGATE = re.compile("[\ud800-\udfff]")


def cell_document(name: str, cell: object, row: Decoded, where: str) -> Document:
    """``row`` says how the row's bytes were read, and ``where`` names the row in messages."""
    if isinstance(cell, bytes):  # Some writers of Parquet do not mark a column as text.
        cell = cell.decode("utf-8", "replace")
    if cell is None:
        raise InputError(f"{where}: has no text; fill it in")
    if not isinstance(cell, str):
        raise InputError(f"{where}: holds {limits.one_line(cell, 40)} in place of a text")
    text = _SURROGATE.sub("\ufffd", cell)  # JSON can hold half of an emoji.
    data = text.encode("utf-8")
    limits.check_size(where, len(data), limits.DOCUMENT_BYTES)
    document = Document(
        name,
        unix_lines(text.removeprefix("\ufeff")),
        hashlib.sha256(data).hexdigest(),
        row.encoding,
        row.guessed,
        warnings=row.warnings or earlier_damage(text),
    )
    return if_transcript(document)
