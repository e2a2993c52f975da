"""Web pages: the visible text, without navigation, headers or footers."""

from samehand.formats.documents.html.reading import (
    decode,
    page_of_archive,
    read,
    recognises,
    visible_text,
    write,
)

__all__ = ["decode", "page_of_archive", "read", "recognises", "visible_text", "write"]
