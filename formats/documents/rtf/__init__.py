"""Rich Text Format: the visible text, without hidden or generated text."""

from samehand.formats.documents.rtf.reading import read, recognises, write

__all__ = ["read", "recognises", "write"]
