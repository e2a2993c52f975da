"""Rich Text Format: what a word processor shows, without what it hides or generates."""

from samehand.formats.documents.rtf.reading import read, recognises, write

__all__ = ["read", "recognises", "write"]
