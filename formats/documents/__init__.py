"""A file's bytes as the words that its author wrote, whichever program saved them."""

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
