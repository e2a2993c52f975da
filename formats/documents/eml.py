"""E-mail: what the sender typed, without headers, attachments or the messages it answers."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from email import message_from_bytes
from email.message import Message
from email.policy import Compat32
from typing import Any

from samehand.formats.documents import html, mailbox
from samehand.formats.documents.builder import TextBuilder
from samehand.formats.documents.extraction import Extracted, MarkupBudget, SourceFile
from samehand.formats.parsing.decoding import Decoded, decode_text, is_utf16_or_32
from samehand.formats.storage.limits import one_line
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.omissions import Omission, Omissions
from samehand.stylometry.text.lines import unix_lines
from samehand.stylometry.text.mail.endings import without_notices, without_signature
from samehand.stylometry.text.mail.replies import without_replies

_MAX_MESSAGES = 10_000
"""In a mailbox that is read as one document. A corpus may have any number."""

_HEADERS = re.compile(rb"(?:[A-Za-z][\w-]{1,70}+:.*+\n(?:[ \t].*+\n)*+){2,}+")
_MAIL_HEADER = re.compile(rb"^(?:MIME-Version|Message-ID|Received|Return-Path):", re.I | re.M)


def recognises(data: bytes) -> bool:
    """Whether the file opens as a message or an mbox does, whatever its name."""
    head = mailbox.without_emlx_wrapper(data[: mailbox.HEADER_BYTES])
    headers = _HEADERS.match(head)
    return mailbox.is_mailbox(head) or bool(headers and _MAIL_HEADER.search(headers[0]))


def read(source: SourceFile) -> Extracted:
    """Extracts the sender's own words from a message or a mailbox."""
    if mailbox.is_outlook_message(source.data):
        source = source._replace(data=mailbox.outlook_to_mime(*source))
    data = source.decode().text.encode() if is_utf16_or_32(source.data[:4]) else source.data
    data = mailbox.without_emlx_wrapper(data if b"\n" in data else data.replace(b"\r", b"\n"))
    omissions = Omissions()
    if mailbox.is_mailbox(data[: mailbox.HEADER_BYTES]):
        decoded = _mailbox_text(data, source.name, omissions)
    else:
        decoded = _message_text(data, source.name, omissions)
    return Extracted(*decoded, left_out=omissions.records(), may_have_inline_markup=False)


def _message_text(data: bytes, name: str, omissions: Omissions) -> Decoded:
    body = _body_text(data, name, omissions)
    return body._replace(text=without_replies(body.text, omissions, is_mail=True).strip())


def _mailbox_text(data: bytes, name: str, omissions: Omissions) -> Decoded:
    messages = _split_mailbox(data, name)
    _check_complexity([message for _, message in messages], name)
    if len(messages) == 1:
        return _message_text(messages[0][1], name, omissions)
    writer = _main_sender([sender for sender, _ in messages if sender is not None], name)
    texts, unread, others, lines = [], [], 0, 0
    by_others = Omissions()
    for number, (sender, message) in enumerate(messages, 1):
        left_out = omissions if sender == writer else by_others
        try:
            body = _body_text(message, f"message {number}", left_out)
        except InputError as error:
            unread.append(str(error))
            continue
        lines += body.text.count("\n")
        if lines > _MAX_TEXT_LINES:
            raise InputError(f"{name}: has over {_MAX_TEXT_LINES:,} lines; give it as a corpus")
        if sender == writer:
            text = without_replies(body.text, omissions, is_mail=True)
            # Cleaning looks for these only at the end of a document.
            text = without_signature(without_notices(text, omissions), omissions)
            texts.append(body._replace(text=text.strip()))
        else:
            others += 1
            by_others.add("other messages", "from another sender, automatic or repeated", body.text)
    # Without excerpts: a report should not quote people who are no part of the case.
    omissions.extend(each._replace(excerpts=()) for each in by_others.records())
    if not texts:
        raise InputError(f"{name}, {unread[0]}")
    found = _with_encoding_of(texts, "\n\n".join(each.text for each in texts if each.text))
    warnings = list(found.warnings)
    if others:
        warning = f"only the messages from {writer} are read, and {others} other(s) are left out"
        warnings.append(Caution("mailbox", warning))
    if unread:
        warnings.append(Caution("mailbox", f"{len(unread)} message(s) left out; {unread[0]}"))
    return found._replace(warnings=tuple(warnings))


def _split_mailbox(data: bytes, name: str) -> list[tuple[str | None, bytes]]:
    """Returns each message with its sender, which is None for duplicates and automatic messages."""
    messages: list[tuple[str | None, bytes]] = []
    seen = set()
    for place, headers in mailbox.find_messages(io.BytesIO(data), name, len(data)):
        if place.number > _MAX_MESSAGES:
            raise InputError(f"{name}: has over {_MAX_MESSAGES:,} messages; give it as a corpus")
        message = mailbox.unescaped(data[place.offset : place.offset + place.size])
        identity = mailbox.identity_of(headers) or place
        is_written = identity not in seen and not mailbox.is_automatic(headers)
        seen.add(identity)
        messages.append((mailbox.sender_of(headers) if is_written else None, message))
    return messages


def _main_sender(senders: list[str], name: str) -> str:
    counts = Counter(senders).most_common()
    if not counts:
        raise InputError(f"{name}: is a mailbox with only automatic messages")
    if 2 * counts[0][1] <= len(senders):
        named = one_line(", ".join(sender for sender, _ in counts), 100)
        raise InputError(
            f"{name}: is a mailbox with messages from several senders ({named}); "
            "save one sender's messages, or give it as a corpus"
        )
    return counts[0][0]


# --- One message's body, from MIME parts, format=flowed text and HTML

MAX_LINES = 1_000_000
"""More lines than a 64 MB message with attachments has."""
_MAX_TEXT_LINES = 100_000
"""In the body, or in all the bodies of a mailbox that is read as one document."""
MAX_PARTS = 10_000
_MAX_NESTED_LINES = 20_000_000
"""Lines times multipart containers, since the parser tries each line against each boundary."""

_MAX_HEADER_LENGTH = 4000
_STUB_CHARACTERS = 200
_STUB_FACTOR = 3
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_CONTAINER = re.compile(rb"(?:multipart|message)/", re.IGNORECASE)
# Exchange makes attachments of the text that follows a real one.
_DETACHED_TEXT = re.compile(r"ATT\d{5}\.+(?:txt|html?)")
_PGP_SIGNED = re.compile(r"-----BEGIN PGP SIGNED MESSAGE-----\n(?:.++\n)*+\n")
_PGP_SIGNATURE = "-----BEGIN PGP SIGNATURE-----"
_PICTURE = re.compile(r"\[(?:cid:|image: )[^\[\]\n]{1,200}\]|\ufffc")


class _ShortHeaders(Compat32):
    """Truncates headers, since the parser takes quadratic time over their parameters."""

    def header_fetch_parse(self, name: str, value: str) -> Any:
        return super().header_fetch_parse(name, value[:_MAX_HEADER_LENGTH])


def _body_text(data: bytes, name: str, omissions: Omissions) -> Decoded:
    """The body as plain text. Raises ``InputError`` if there is none, or it cannot be read."""
    _check_complexity([data], name)
    try:
        parts = list(_text_parts(message_from_bytes(data, policy=_ShortHeaders()), name, omissions))
    except InputError:
        raise
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        # The email package lets these out for some malformed headers.
        raise InputError(f"{name}: is a damaged e-mail; save its text") from error
    if not parts:
        raise InputError(f"{name}: is an e-mail with no text; give its attachment instead")
    text = "\n\n".join(part.text.strip("\n") for part in parts)
    if text.count("\n") > _MAX_TEXT_LINES:
        raise InputError(f"{name}: has over {_MAX_TEXT_LINES:,} lines of text; split it")
    if text.lstrip().startswith("-----BEGIN PGP MESSAGE-----"):
        raise _encrypted_error(name)
    return _with_encoding_of(parts, _PICTURE.sub("", _without_pgp_signature(text)))


def _with_encoding_of(parts: list[Decoded], text: str) -> Decoded:
    """Gives ``text`` the warnings of ``parts``, and their main encoding: a guessed one, if any."""
    main = max(parts, key=lambda part: (part.guessed, len(part.text)))
    warnings = dict.fromkeys(warning for part in parts for warning in part.warnings)
    return Decoded(text, main.encoding, main.guessed, tuple(warnings))


def _check_complexity(messages: list[bytes], name: str) -> None:
    """Refuses the messages of one document if the parser would take too long over them."""
    lines = parts = nested_lines = 0
    for data in messages:
        own_lines = max(data.count(b"\n"), data.count(b"\r"))
        lines += own_lines
        parts += data.count(b"\n--") + data.count(b"\r--")
        nested_lines += own_lines * sum(1 for _ in _CONTAINER.finditer(data))
    if lines > MAX_LINES or parts > MAX_PARTS or nested_lines > _MAX_NESTED_LINES:
        raise InputError(f"{name}: is mail with too many lines or parts; save its text")


def _encrypted_error(name: str) -> InputError:
    return InputError(f"{name}: is an encrypted e-mail; open it and save its text")


def _text_parts(part: Message, name: str, omissions: Omissions) -> Iterator[Decoded]:
    kind, filename = part.get_content_type(), part.get_filename() or ""
    if kind in _ENCRYPTED:
        raise _encrypted_error(name)
    is_attached = bool(filename) or part.get_content_disposition() == "attachment"
    if kind.startswith("multipart/"):
        inner: Any = part.get_payload()
        if not part.is_multipart():
            raise InputError(f"{name}: is a damaged e-mail, whose parts are missing; save its text")
        if kind == "multipart/alternative":
            yield from _best_alternative(inner, name, omissions)
        else:
            for each in _displayed_parts(part, inner):
                yield from _text_parts(each, name, omissions)
    elif kind in ("text/plain", "text/html") and (
        not is_attached or _DETACHED_TEXT.fullmatch(filename)
    ):
        yield _decode_part(part, name, omissions)
    else:
        excerpt = " ".join(filename.split())[:100] or kind
        omissions.extend([Omission("attachments", "not part of the body", 0, (excerpt,))])


def _displayed_parts(container: Message, inner: list[Message]) -> list[Message]:
    """Returns the parts to display: the root of a related group, or the first of a signed one."""
    if container.get_content_subtype() not in ("related", "signed"):
        return inner
    root = container.get_param("start")
    return [part for part in inner if root and part["Content-ID"] == root][:1] or inner[:1]


def _best_alternative(forms: list[Message], name: str, omissions: Omissions) -> list[Decoded]:
    """Prefers the plain-text alternative, unless it is empty or a stub that points to the HTML."""
    best: list[Decoded] = []
    length, left_out = -1, Omissions()
    for form in sorted(forms, key=lambda form: form.get_content_type() != "text/plain"):
        if length >= _STUB_CHARACTERS:
            break
        own = Omissions()
        texts = list(_text_parts(form, name, own))
        own_length = sum(len(each.text.strip()) for each in texts)
        if texts and own_length > _STUB_FACTOR * length:
            best, length, left_out = texts, own_length, own
    omissions.extend(left_out.records())
    return best


def _decode_part(part: Message, name: str, omissions: Omissions) -> Decoded:
    payload: Any = part.get_payload(decode=True)
    decoded = decode_text(payload or b"", name, declared=part.get_content_charset())
    text = unix_lines(decoded.text)
    if part.get_content_subtype() == "html":
        text = _html_to_text(text, name, omissions)
    elif str(part.get_param("format")).lower() == "flowed":
        text = _unwrap_flowed(text, str(part.get_param("delsp")).lower() == "yes")
    return decoded._replace(text=text)


def _without_pgp_signature(text: str) -> str:
    """Strips inline PGP signature lines and dash escaping."""
    opening = _PGP_SIGNED.match(text.lstrip())
    if opening is None:
        return text
    signed = opening.string[opening.end() :].partition(_PGP_SIGNATURE)[0]
    return re.sub(r"(?m)^- ", "", signed)


_SIGNATURE_SEPARATOR = "-- "


def _unwrap_flowed(text: str, deletes_space: bool) -> str:
    """Removes the soft line breaks of format=flowed (RFC 3676). ``deletes_space`` is ``delsp``."""
    lines: list[tuple[int, list[str]]] = []
    is_open = False
    for raw in text.split("\n"):
        unquoted = raw.lstrip(">")
        depth = len(raw) - len(unquoted)
        line = unquoted.removeprefix(" ")  # The space that the sender stuffed in.
        is_soft = line.endswith(" ") and line != _SIGNATURE_SEPARATOR
        if not (is_open and depth == lines[-1][0] and line != _SIGNATURE_SEPARATOR and line):
            lines.append((depth, []))
        lines[-1][1].append(line[:-1] if is_soft and deletes_space else line)
        is_open = is_soft
    return "\n".join(_with_quote_marks(depth, "".join(pieces)) for depth, pieces in lines)


def _with_quote_marks(depth: int, line: str) -> str:
    if depth:
        return f"{'>' * depth} {line}"
    # The writer's own ">". A word joiner, which cleaning drops, keeps it from marking a quotation.
    return f"\u2060{line}" if line.lstrip().startswith(">") else line


_TAG = re.compile(r"<(/?)(blockquote|div|hr|span|pre|table)\b[^<>]{0,2000}+>", re.IGNORECASE)
# Outlook, Yahoo, Thunderbird and Zimbra put an earlier message below these, unmarked.
_EARLIER_MESSAGE = re.compile(
    r"""(?:id|class)=["']?(?:[\w-]++ )*(?:x_|ydp\w{8})*(?:divRplyFwdMsg|OLK_SRC_BODY_SECTION|"""
    r"mail-editor-reference-message-container|yahoo_quoted|moz-forward-container|zwchr)"
)
_SIGNATURE = re.compile(r"""(?:id|class)=["']?(?:gmail_signature|moz-signature|Signature)["' >]""")
# Gmail's button for indenting makes a blockquote too.
_INDENT = re.compile(r"border:\s?none", re.IGNORECASE)
_CITED = re.compile(r"type=.?cite|gmail_quote|border-left", re.IGNORECASE)
_SEPARATOR = "<p>-----Original Message-----</p>"
_SIGNATURE_PLACEHOLDER = "\ue000"
_SIGNATURE_PLACEHOLDERS = re.compile(
    rf"(?:^--\s*)?(?:{_SIGNATURE_PLACEHOLDER}\s*+(?:--\s*\n)?)+", re.MULTILINE
)


def _html_to_text(markup: str, name: str, omissions: Omissions) -> str:
    """Converts HTML mail to text, with plain mail's markers for quotes, replies and signatures."""
    is_indent: list[bool] = []

    def rewritten(tag: re.Match[str]) -> str:
        if tag[2].lower() == "blockquote":
            if tag[1]:
                return "</div>" if is_indent and is_indent.pop() else tag[0]
            is_indent.append(bool(_INDENT.search(tag[0])) and not _CITED.search(tag[0]))
            return "<div>" if is_indent[-1] else tag[0]
        if _EARLIER_MESSAGE.search(tag[0]):
            return _SEPARATOR + tag[0]
        if not is_indent and _SIGNATURE.search(tag[0]):
            return f"<p>{_SIGNATURE_PLACEHOLDER}</p>{tag[0]}"
        return tag[0]

    out = TextBuilder(MarkupBudget(name))
    html.write(_TAG.sub(rewritten, markup), out)
    extracted = out.finish(keep_quote_marks=True)
    omissions.extend(extracted.left_out)
    text = extracted.text
    if text.startswith(_SIGNATURE_PLACEHOLDER):  # The writer typed inside the signature's box.
        text = text[1:]
    return _SIGNATURE_PLACEHOLDERS.sub("-- \n", text)
