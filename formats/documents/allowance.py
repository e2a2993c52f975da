"""The limits on what one document may unfold into, shared by all the parts inside it."""

from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError

MOST_MARKUP = 3_000_000
"""Elements and attributes, or work that takes as long: some ten seconds in all."""
_MARKUP_A_PART = 500
"""Opening one more part of a package takes as long as reading this many elements."""


class Allowance:
    """Counts a document's markup before it is parsed, and refuses it once there is too much."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._markup = 0
        self._unpacked = 0

    def spend(self, markup: int) -> None:
        """Counts so many elements, or work that takes as long."""
        self._markup += markup
        if self._markup > MOST_MARKUP:
            raise InputError(
                f"{self.name}: has more markup than the limit of {MOST_MARKUP:,} elements; "
                "split it, or save it as plain text"
            )

    def spend_on_tags(self, data: bytes) -> None:
        """Counts the elements, attributes and entities of XML or HTML."""
        self.spend(data.count(b"<") - data.count(b"</") + data.count(b"=") + data.count(b"&"))

    def unpack(self, size: int) -> None:
        """Counts one part of a package, of ``size`` bytes."""
        self._unpacked += size
        limits.check_size(f"{self.name}, unpacked", self._unpacked, limits.DOCUMENT_PART_BYTES)
        self.spend(_MARKUP_A_PART)
