"""PDF files with a text layer. A PDF says where each letter is drawn; the rest is inferred."""

from samehand.formats.documents.pdf.reading import read, recognises

__all__ = ["read", "recognises"]
