"""LaTeX source, as the prose that it typesets."""

from samehand.formats.documents.latex.reading import read, recognises

__all__ = ["read", "recognises"]
