"""Extracts the author's text from documents. ``reading.py`` picks the reader for each format."""

from samehand.formats.documents.extraction import DocumentType, Extracted, SourceFile
from samehand.formats.documents.reading import decode_document, is_document_name, read_document

__all__ = [
    "DocumentType",
    "Extracted",
    "SourceFile",
    "decode_document",
    "is_document_name",
    "read_document",
]
