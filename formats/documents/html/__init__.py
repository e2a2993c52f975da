"""Web pages: the text that a reader sees, without navigation and page furniture."""

from samehand.formats.documents.html.reading import (
    decode,
    page_of_archive,
    read,
    recognises,
    visible_text,
    write,
)

__all__ = ["decode", "page_of_archive", "read", "recognises", "visible_text", "write"]
