"""Word documents: what Word shows is read once, and what it hides or generates is not."""

from samehand.formats.documents.docx.reading import read, recognises

__all__ = ["read", "recognises"]
