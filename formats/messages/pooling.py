"""Joins a sender's messages into a document: one message a line, in the export's order."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from samehand.formats.messages import whatsapp
from samehand.formats.messages.exports import Export, read_messages
from samehand.formats.messages.records import UNREADABLE, ExportFile, Message, clean_name
from samehand.formats.messages.tables import Selection
from samehand.formats.parsing.decoding import mojibake_warnings
from samehand.formats.parsing.tables import heading_key
from samehand.formats.storage import limits
from samehand.formats.storage.archives import with_archives
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import printable
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.omissions import Omission, Omissions, words_by_kind
from samehand.stylometry.core.records import Document
from samehand.stylometry.text.tokens import count_words

_MIN_TEXT_WORDS = 200
"""In a corpus, a sender's messages are pooled into texts of at least this length."""

_MAX_SENDERS_LISTED = 20
_LABEL = re.compile(r" \[[^\[\]]*\]$")
# A slash in a name would be taken for the end of a folder.
_LABEL_SUBSTITUTIONS = str.maketrans("/[]", "-()")


def export_document(storage: Storage, export: Export, selection: Selection) -> Document:
    """Returns the selected messages of an export as a document, with the hash of its files."""
    document = _pool(collect_messages(storage, export), printable(export.path), selection)
    digest = hashlib.sha256()
    with with_archives(storage) as files:
        for path in [export.path] if files.is_file(export.path) else export.paths:
            with files.open(path) as stream:
                while block := stream.read(limits.MEGABYTE):
                    digest.update(block)
    return replace(document, sha256=digest.hexdigest())


def select_if_chat(document: Document, selection: Selection | None = None) -> Document:
    """Returns the selected messages if the text is a pasted WhatsApp chat, else the document."""
    text, selection = whatsapp.restore_line_breaks(document.text), selection or Selection()
    if document.sender or not whatsapp.recognises(text):
        return document
    messages = list(whatsapp.read(ExportFile(document.name, text, selection.date_order)))
    return replace(_pool(messages, document.name, selection), sha256=document.sha256)


def collect_messages(storage: Storage, export: Export) -> list[Message]:
    """Reads all of an export's messages, and gives each account one distinct sender name."""
    messages, size = [], 0
    for message in read_messages(storage, export):
        messages.append(message)
        size += len(message.text) + limits.BYTES_PER_MESSAGE
        limits.check_size(export.path, size, limits.EXPORT_BYTES)
    written = [each for each in messages if each.sender]
    names = {each.account: each.sender for each in written}
    # Telegram's pages have names only, and its JSON beside them has ids too.
    uses = Counter(name for account, name in names.items() if account != name)
    for account, name in names.items():
        if uses[name] > 1 and account != name:
            names[account] = f"{name} ({account})"
    return [each._replace(sender=names[each.account]) if each.sender else each for each in messages]


def _pool(messages: Sequence[Message], name: str, selection: Selection) -> Document:
    """Joins one sender's messages within the selected dates, and records what is left out.

    Raises `InputError`, listing the senders, unless the selection matches exactly one; and if dates
    are selected that cannot be read, or in which the sender wrote nothing.
    """
    sender = _choose_sender(messages, name, selection)
    own = [each for each in messages if each.sender == sender]
    chosen = _within_dates(own, name, selection) if selection.dates else own
    notices = [each for each in messages if not each.sender]
    others = _word_count(each for each in messages if each.sender != sender)
    outside_dates = _word_count(own) - _word_count(chosen)
    # Without excerpts: a report should not quote people who are no part of the case.
    unselected = (
        Omission("other senders", "sent by someone else", others),
        Omission("other dates", "sent outside the range of dates", outside_dates),
    )
    label = ", ".join(filter(None, (sender, selection.dates)))
    document = _build_document([*chosen, *notices], name, label, [o for o in unselected if o.words])
    return replace(document, warnings=(*document.warnings, *_omission_warnings(messages, sender)))


def texts_by_sender(messages: Iterable[Message], name: str) -> Iterator[tuple[int, Document]]:
    """Splits each sender's messages into texts of `_MIN_TEXT_WORDS` or more, numbered from 1.

    The last few messages join the text before them, so that none is lost for being short.
    """
    batches: dict[str, list[list[Message]]] = defaultdict(lambda: [[]])
    words: Counter[str] = Counter()
    for message in messages:
        batches[message.sender][-1].append(message)
        words[message.sender] += count_words(message.text)
        if words[message.sender] >= _MIN_TEXT_WORDS:
            batches[message.sender].append([])
            words[message.sender] = 0
    for sender, own in sorted(batches.items()):
        if len(own) > 1:
            own[-2:] = [own[-2] + own[-1]]
        if sender and any(each.text for each in own[0]):
            for number, batch in enumerate(own, 1):
                yield number, _build_document(batch, name, f"{sender}, {number}")


def unreadable_rows(messages: Iterable[Message]) -> list[str]:
    """Returns the error for each row of a table that gave no message."""
    return [fault for each in messages for cause, fault in each.left_out if cause == UNREADABLE]


def unlabelled_name(document: Document) -> str:
    """A document's name, without the sender and dates that pooling adds to it."""
    return _LABEL.sub("", document.name) if document.sender else document.name


def _build_document(
    messages: Sequence[Message], name: str, label: str, unselected: Sequence[Omission] = ()
) -> Document:
    omissions = Omissions()
    for message in messages:
        for cause, words in message.left_out:
            omissions.add(*cause, words)
    stamps = (each.stamp for each in messages if each.sender)
    omissions.add_all("time stamps", "when each message was sent", stamps)
    omissions.extend(unselected)
    text = "\n".join(" ".join(each.text.split()) for each in messages if each.text)
    return Document(
        f"{name} [{label.translate(_LABEL_SUBSTITUTIONS)}]",
        text,
        hashlib.sha256(text.encode()).hexdigest(),
        omitted=words_by_kind(omissions.records()),
        warnings=mojibake_warnings(text),
        left_out=omissions.records(),
        sender=messages[0].sender,
    )


def _omission_warnings(messages: Sequence[Message], sender: str) -> Iterator[Caution]:
    """Yields warnings about messages that were left out, but may be the sender's."""
    if faults := unreadable_rows(messages):
        yield Caution("unreadable rows", f"{len(faults):,} left out, such as {faults[0]}")
    key, others = heading_key(sender), {each.sender for each in messages} - {sender}
    if alike := sorted(name for name in others if key and heading_key(name) == key):
        yield Caution("similar sender", f"{alike[0]!r} is not {sender!r}, and was left out")


def _word_count(messages: Iterable[Message]) -> int:
    return count_words("\n".join(each.text for each in messages))


def _choose_sender(messages: Sequence[Message], name: str, selection: Selection) -> str:
    by_sender = defaultdict(list)
    for message in messages:
        if message.text:
            by_sender[message.sender].append(message)
    if not by_sender:
        cause = next(iter(unreadable_rows(messages)), "no text but notices and attachments")
        raise InputError(f"{name}: holds no message that a sender wrote ({cause})")
    wanted = None if selection.sender is None else str(selection.sender)
    if wanted in by_sender:
        return str(wanted)
    matches = [
        sender
        for sender, own in by_sender.items()
        if wanted is None
        or _sender_key(wanted) in (_sender_key(sender), _sender_key(own[0].account))
    ]
    if len(matches) == 1:
        return matches[0]
    words = Counter({sender: _word_count(own) for sender, own in by_sender.items()})
    listed = ", ".join(
        f"{limits.one_line(sender, 60)} ({count:,} word{'s' * (count != 1)})"
        for sender, count in words.most_common(_MAX_SENDERS_LISTED)
    )
    if len(words) > _MAX_SENDERS_LISTED:
        listed += f" and {len(words) - _MAX_SENDERS_LISTED:,} more"
    if wanted is not None:
        raise InputError(f"{name}: has no one sender called {wanted!r}; its senders are {listed}")
    advice = f"name one with {selection.flag('sender')}"
    if selection.side is None:
        advice = "give one sender's alone, which samehand read --sender NAME prints"
    raise InputError(f"{name}: holds the messages of {len(words):,} senders, {listed}; {advice}")


def _sender_key(sender: str) -> str:
    """Normalises a name's case, or a phone number's spacing, for comparison."""
    name = clean_name(sender).casefold()
    return re.sub(r"\D", "", name) if re.fullmatch(r"[-‑+() \d]+", name) else name


def _within_dates(own: Sequence[Message], name: str, selection: Selection) -> list[Message]:
    if undated := [each for each in own if each.text and not each.time]:
        cause = "have no date"
        if stamp := limits.one_line(undated[0].stamp, 40):
            cause = f"have a date such as {stamp!r}, which cannot be read in just one way"
        raise InputError(
            f"{name}: {len(undated):,} of {own[0].sender}'s messages {cause}; give --date-order "
            f"dmy or mdy if that settles it, or leave out {selection.flag('dates')}"
        )
    start, end = selection.period()
    chosen = [each for each in own if each.time and start <= each.time < end]
    if not any(each.text for each in chosen):
        times = [each.time for each in own if each.time]
        raise InputError(
            f"{name}: {own[0].sender} wrote nothing in {selection.dates}; their messages run from "
            f"{min(times):%Y-%m-%d %H:%M} to {max(times):%Y-%m-%d %H:%M}"
        )
    return chosen
