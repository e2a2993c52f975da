"""Which of an export's messages a user means, and how its columns and dates are to be read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from samehand.formats.messages.tables import NAMEABLE
from samehand.formats.messages.times import DATE_ORDERS
from samehand.stylometry.core.errors import InputError

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")
_UNIT_BY_COLONS = (timedelta(days=1), timedelta(minutes=1), timedelta(seconds=1))


@dataclass(frozen=True)
class Selection:
    """The default takes every message, and so suits only an export with one sender.

    Raises `InputError` for a malformed field.
    """

    sender: str | None = None
    dates: str | None = None
    """``FROM..TO`` in ISO form. Both ends count, and either may be left out."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """A table's headings for any of ``sender``, ``text``, ``time`` and ``conversation``."""
    date_order: str | None = None
    """``dmy``, ``mdy`` or ``ymd``, for an export whose dates do not show it."""
    side: str | None = None
    """``known``, ``questioned``, or empty for `read`: the flags that a refusal can point to."""

    def __post_init__(self) -> None:
        self.period()
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(f"{self.date_order!r} is no order of dates; give dmy, mdy or ymd")
        if unknown := sorted(self.columns.keys() - set(NAMEABLE)):
            raise InputError(f"{unknown[0]!r} is no column to name; give {', '.join(NAMEABLE)}")

    def period(self) -> tuple[datetime, datetime]:
        """The first moment that counts, and the first after it that does not."""
        first, dots, last = (each.strip() for each in str(self.dates or "..").partition(".."))
        last = last if dots else first
        try:
            if not all(_MOMENT.fullmatch(each) for each in (first, last) if each):
                raise ValueError
            start = datetime.fromisoformat(first) if first else datetime.min
            end = datetime.max
            if last:
                end = datetime.fromisoformat(last) + _UNIT_BY_COLONS[last.count(":")]
        except (ValueError, OverflowError):
            start = end = datetime.min
        if start >= end:
            raise InputError(
                f"{self.dates!r} is no range of dates; write it as 2025-03-01..2025-03-04, "
                "..2025-03-04 or 2025-03-04T18:00.."
            )
        return start, end

    def overlaps(self, other: "Selection") -> bool:
        """Whether some moment lies in both ranges of dates."""
        (start, end), (other_start, other_end) = self.period(), other.period()
        return start < other_end and other_start < end

    def flag(self, name: str) -> str:
        """The flag that sets ``sender`` or ``dates`` here."""
        return f"--{self.side}-{name}" if self.side else f"--{name}"
