"""Says which accounts post the same text: reposts, templates and spam."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

_MOST_NAMED, _EXCERPT_CHARACTERS = 1000, 200


class SharedLine(NamedTuple):
    """A line, and the accounts that have it."""

    accounts: list[str]
    """The first thousand."""
    count: int  # type: ignore[assignment]
    text: str
    """Its beginning; empty if none of the accounts is new or changed."""


def merged_lines(copies: Sequence[SharedLine]) -> SharedLine:
    """One line's copies, from different accounts, as one. Their order does not matter."""
    accounts = sorted(name for each in copies for name in each.accounts)[:_MOST_NAMED]
    text = max(each.text[:_EXCERPT_CHARACTERS] for each in copies)
    return SharedLine(accounts, sum(each.count for each in copies), text)


def shared_rows(lines: Iterable[SharedLine]) -> list[dict[str, Any]]:
    """The rows of ``shared.jsonl``: one for each set of accounts, those with most copies first."""
    texts = defaultdict(list)
    for line in lines:
        texts[line.count, tuple(line.accounts)].append(line.text)
    return [
        {
            "accounts": list(names),
            "count": count,
            "lines": len(own),
            "example": max(sorted(own), key=len),
        }
        for (count, names), own in sorted(texts.items(), key=lambda x: (-x[0][0] * len(x[1]), x[0]))
    ]
