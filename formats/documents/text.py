"""Plain text."""

from samehand.formats.documents.extraction import Extracted, Source


def read(source: Source) -> Extracted:
    """All of the file, as it stands."""
    return Extracted(*source.decode())
