"""Pools an account's posts into one text, and finds the lines that several accounts have posted."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.filtering.copies import text_digest
from samehand.stylometry.filtering.words import RUN_WORDS, Words
from samehand.stylometry.text.cleaning import clean
from samehand.stylometry.text.languages import detect
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.verifier.settings import VerifierSettings

_MAX_NAMED = 1000
_EXCERPT_CHARACTERS = 200


class Post(NamedTuple):
    """One post. An account's posts are pooled in the order of their ``position``."""

    account: str
    text: str
    position: tuple[int, ...] = ()


class Account(NamedTuple):
    """An account's posts, from which its style can be computed again."""

    account: str
    posts: list[str]
    language: str
    lines: list[int]
    """The distinct hashes of its cleaned text's lines; see `_line_keys`."""


def with_posts(
    earlier: Account | None, posts: Iterable[Post], settings: VerifierSettings
) -> Account | None:
    """Adds posts to an account, without duplicates. Returns None if none is new."""
    ordered = sorted(posts, key=lambda post: (post.position, post.text))
    known = earlier.posts if earlier else []
    texts = list(dict.fromkeys([*known, *(post.text for post in ordered)]))
    if len(texts) == len(known):
        return None
    text = clean_posts(texts, settings)
    lines = sorted(set(_line_keys(text)) - {0})
    return Account(ordered[0].account, texts, settings.language or detect(text), lines)


def sample_accounts(languages: Mapping[str, str], size: int, seed: int) -> set[str]:
    """Draws ``size`` accounts of each language, by a seeded hash of their names."""
    drawn, sample = Counter[str](), set()
    for account in sorted(languages, key=lambda name: text_digest(f"{seed} {name}")):
        drawn[languages[account]] += 1
        if drawn[languages[account]] <= size:
            sample.add(account)
    return sample


def reference_texts(
    accounts: Iterable[Account], settings: VerifierSettings
) -> Iterator[CorpusText]:
    """Yields the accounts that are long enough, as texts for a reference."""
    for each in accounts:
        text = clean_posts(each.posts, settings)
        if count_words(text, at_most=settings.min_words) >= settings.min_words:
            yield CorpusText(each.account, "", Document(each.account, text), each.language)


def clean_posts(posts: Iterable[str], settings: VerifierSettings) -> str:
    """Joins and cleans posts, as ``verify`` does a sender's messages."""
    return clean("\n".join(posts), settings.cleaning)[0]


def _line_keys(text: str) -> list[int]:
    """A hash of each line's words, whatever their case, marks and numbers; 0 for a short line.

    >>> one, two, short = _line_keys("Win 5 cars, click here\\nwin 70 cars: CLICK here!\\nme too")
    >>> one == two != 0, short
    (True, 0)
    """
    words = Words(text)
    ends = words.starts.searchsorted([0, *accumulate(len(line) + 1 for line in text.split("\n"))])
    return [
        int.from_bytes(hashlib.sha256(words.codes[start:end].tobytes()).digest()[:8]) >> 1
        if end - start >= RUN_WORDS
        else 0
        for start, end in pairwise(ends.tolist())
    ]


def without_lines(text: str, shared: Container[int]) -> tuple[str, dict[int, str]]:
    """Removes the lines whose keys are ``shared``. Returns the rest, and those lines by key."""
    lines = list(zip(_line_keys(text), text.split("\n"), strict=True))
    kept = "\n".join(line for key, line in lines if key not in shared)
    return kept, {key: line for key, line in lines if key in shared}


class SharedLine(NamedTuple):
    """A line that several accounts have posted: a repost, a template or spam."""

    accounts: list[str]
    """The first `_MAX_NAMED` of the ``count`` accounts."""
    count: int  # type: ignore[assignment]
    text: str
    """Its beginning; empty if none of the accounts is new or changed."""


def shared_lines(
    hashes: Mapping[str, Sequence[int]], texts: Mapping[str, Mapping[int, str]]
) -> dict[int, SharedLine]:
    """Regroups each account's shared lines by hash. ``texts`` has their text, where it is known."""
    copies = defaultdict(list)
    for account, keys in hashes.items():
        for key in keys:
            copies[key].append(SharedLine([account], 1, texts.get(account, {}).get(key, "")))
    return {key: merge_shared_lines(each) for key, each in copies.items()}


def merge_shared_lines(copies: Sequence[SharedLine]) -> SharedLine:
    """Merges the records of one line from different accounts, in any order."""
    accounts = sorted(name for each in copies for name in each.accounts)[:_MAX_NAMED]
    text = max(each.text[:_EXCERPT_CHARACTERS] for each in copies)
    return SharedLine(accounts, sum(each.count for each in copies), text)


def shared_rows(lines: Iterable[SharedLine]) -> list[dict[str, Any]]:
    """The rows of ``shared.jsonl``: one for each set of accounts that share lines."""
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
        for (count, names), own in texts.items()
    ]
