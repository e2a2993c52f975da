"""Word documents: the visible text, without hidden or generated text."""

from samehand.formats.documents.docx.reading import read, recognises

__all__ = ["read", "recognises"]
