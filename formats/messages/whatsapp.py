"""WhatsApp's "Export chat" from Android and iOS, and messages copied from its desktop app."""

import re
from collections.abc import Iterator
from itertools import pairwise

from samehand.formats.messages import records
from samehand.formats.messages.records import ExportFile, Message, OmittedPart, new_message
from samehand.formats.storage.listing import stem

_LRM = "\u200e"
"""The left-to-right mark, which iOS puts before whatever the app wrote, in every language."""
_CLEAN_INVISIBLES = str.maketrans("\xa0\u202f\t", "   ", "\u200e\u200f\u061c\ufeff")
_WORDS = r"[^\d\n\[\]:-]{0,16}?"  # Between or after date and clock: "à", "klo", "p. m.", "오후".
_DATE = rf"(?P<date>{records.DATE})"
_ANDROID = re.compile(rf" *{_DATE}(?P<clock>{_WORDS}{records.CLOCK}{_WORDS}) [-–] ")
_IOS = re.compile(rf" *\[{_DATE}(?P<clock>{_WORDS}{records.CLOCK}{_WORDS})\] ")
_OLD_IOS = re.compile(rf" *{_DATE}(?P<clock>,? \d\d?:\d\d:\d\d(?: [AaPp][Mm])?): ")
_DESKTOP = re.compile(rf" *\[(?P<clock>{_WORDS}{records.CLOCK}{_WORDS}), {_DATE}\] ")
_COPIED = re.compile(rf" *\[(?P<date>\d\d?[-/.]\d\d?\.?)(?P<clock>,? {records.CLOCK}{_WORDS})\] ")
_TIMESTAMP_FORMATS = (_ANDROID, _IOS, _OLD_IOS, _DESKTOP, _COPIED)
_ANY_CLOCK = re.compile(r"[:.]\d\d(?<=\d...)")  # Starts at the mark, which is quick to find.
_SPACE_BEFORE_TIMESTAMP = re.compile(
    rf"(?<=\S) (?={_LRM}?\[?{records.DATE}{_WORDS}{records.CLOCK}{_WORDS}(?: -|\]) )"
)
_SENDER = re.compile(r"([^:\n]{1,80}):(?:[^\S\n]|$|(?=\n))")
_MAX_TIMESTAMP_LENGTH = 80
_OPENING_CHARACTERS = 4000
_TITLE_LINES = 5

_FILE = (
    r".{1,200}\.(?i:jpe?g|png|webp|gif|heic|mp[34]|3gp|mov|opus|m4a|aac|amr|ogg|wav|pdf|docx?|xlsx?"
    r"|pptx?|od[tsp]|rtf|txt|csv|html|epub|vcf|zip|rar|apk)"
)
_MEDIA = re.compile(
    r"<[^<>]{0,40}[ :\x80-\U0010ffff][^<>]{0,250}>"  # <Media omitted>, <attached: 01.jpg>
    rf"|{_FILE} \([^\W\d][^()\d\n]+\)"  # IMG-01.jpg (file attached)
    r"|(?:image|video|audio|sticker|GIF|Contact card|(?:.+ )?document) omitted"
    r"|\w[\w ]{0,20}: https://maps\.google\.com/\S+|live location shared"
)
_POLL = re.compile(r"\w+ ?:\n.+(?:\n+\w+ ?: .+ \(\d+ \w+\))+")
_FILE_NAME = re.compile(rf"{_FILE}(?: •)?")
_EDITED = re.compile(
    r"<[^<>\n]{0,40}(?:edit|bearbeitet|modifi|bewerkt|изменен|düzenlendi|編集|已编辑)[^<>\n]{0,20}>$"
)
_FORWARDED = re.compile(rf"{_LRM}?\[Forwarded\]")
# Android has no mark for these, so they are known by their words.
_NOTICES = {
    "null", "this message was deleted", "you deleted this message", "waiting for this message",
    "missed voice call", "missed video call", "missed group voice call", "missed group video call",
    "se eliminó este mensaje", "eliminaste este mensaje", "este mensaje fue eliminado",
    "llamada perdida", "videollamada perdida", "mensagem apagada", "esta mensagem foi apagada",
    "essa mensagem foi apagada", "você apagou esta mensagem", "chamada de voz perdida",
    "chamada de vídeo perdida", "diese nachricht wurde gelöscht", "verpasster sprachanruf",
    "du hast diese nachricht gelöscht", "verpasster videoanruf", "ce message a été supprimé",
    "vous avez supprimé ce message", "appel vocal manqué", "appel vidéo manqué",
    "questo messaggio è stato eliminato", "hai eliminato questo messaggio", "chiamata vocale persa",
    "videochiamata persa", "dit bericht is verwijderd", "u hebt dit bericht verwijderd",
    "je hebt dit bericht verwijderd", "gemiste spraakoproep", "gemiste video-oproep",
    "данное сообщение удалено", "это сообщение было удалено", "вы удалили данное сообщение",
    "bu mesaj silindi", "bu mesajı sildiniz", "pesan ini telah dihapus", "pesan ini dihapus",
    "anda menghapus pesan ini", "このメッセージは削除されました", "此訊息已刪除",
    "삭제된 메시지입니다", "تم حذف هذه الرسالة",
}  # fmt: skip


def recognises(text: str) -> bool:
    """Whether a text is a chat from its first line on, or is mostly one below a title."""
    return _timestamp_format(text) is not None


def restore_line_breaks(text: str) -> str:
    """Restores the line breaks of a chat whose lines were joined, as in a PDF or a web page."""
    opening = text[:_MAX_TIMESTAMP_LENGTH].translate(_CLEAN_INVISIBLES)
    is_chat = any(form.match(opening) for form in _TIMESTAMP_FORMATS)
    return _SPACE_BEFORE_TIMESTAMP.sub("\n", text) if is_chat else text


def read(file: ExportFile) -> Iterator[Message]:
    """Yields each message and notice. A line with no timestamp continues the message above it."""
    form, lines = _timestamp_format(file.text) or _ANDROID, file.text.split("\n")
    starts = [
        (at, found) for at, line in enumerate(lines) if (found := _match_timestamp(form, line))
    ]
    stamps = [f"{found['date']} {found['clock'].strip(' ,،')}" for _, found in starts]
    order = file.date_order or records.date_order(stamps, in_sequence=True)
    chat, bounds = stem(file.path), [*(at for at, _ in starts), len(lines)]
    if title := "\n".join(lines[: bounds[0]]).strip():
        yield new_message("", None, chat, "", [(records.NOTICE, title)])
    for (at, end), (_, found), stamp in zip(pairwise(bounds), starts, stamps, strict=True):
        body = "\n".join([_after_timestamp(lines[at], found), *lines[at + 1 : end]]).rstrip()
        time = records.read_time(stamp, order) if order else None
        if named := _match_sender(body):
            text, left_out = _own_words(body[named.end() :], form, lines[at].startswith(_LRM))
            yield new_message(named[1], time, chat, text, left_out, stamp=stamp)
        else:
            yield new_message("", time, chat, "", [(records.NOTICE, body)], stamp=stamp)


def without_placeholders(text: str) -> tuple[str, list[OmittedPart]]:
    """Splits a message into the sender's text and what WhatsApp wrote. A caption is kept."""
    text, left_out = text.strip(), []
    if edited := _EDITED.search(text, 1):
        text, left_out = text[: edited.start()].rstrip(f" {_LRM}"), [(records.NOTICE, edited[0])]
    plain = text.replace(_LRM, "")
    first, _, caption = plain.partition("\n")
    if plain.lower().rstrip(".。") in _NOTICES:
        return "", [*left_out, (records.NOTICE, plain)]
    if _POLL.fullmatch(plain):
        return "", [*left_out, (records.ATTACHMENT, plain)]
    if _MEDIA.fullmatch(first.strip()):
        is_its_name = first.startswith(caption) and _FILE_NAME.fullmatch(caption)
        return "" if is_its_name else caption, [*left_out, (records.ATTACHMENT, first)]
    return text, left_out


def _timestamp_format(text: str) -> re.Pattern[str] | None:
    """Returns the pattern of the chat's timestamps, or None if the text is not a chat."""
    opening = text[:_OPENING_CHARACTERS]
    if not _ANY_CLOCK.search(opening, 0, _TITLE_LINES * _MAX_TIMESTAMP_LENGTH):
        return None
    lines = [line for line in opening.splitlines() if line.strip()]
    for form in _TIMESTAMP_FORMATS:
        found = {
            at: each for at, line in enumerate(lines) if (each := _match_timestamp(form, line))
        }
        if any(_match_sender(_after_timestamp(lines[at], each)) for at, each in found.items()):
            is_most = min(found) < _TITLE_LINES and 2 * len(found) > len(lines)
            if 0 in found or is_most:
                return form
    return None


def _match_timestamp(form: re.Pattern[str], line: str) -> re.Match[str] | None:
    return form.match(line[:_MAX_TIMESTAMP_LENGTH].translate(_CLEAN_INVISIBLES))


def _after_timestamp(line: str, stamp: re.Match[str]) -> str:
    """Returns the rest of a line, allowing for the invisible marks that the match did not see."""
    end = stamp.end()
    while missing := stamp.end() - len(line[:end].translate(_CLEAN_INVISIBLES)):
        end += missing
    return line[end:]


def _match_sender(body: str) -> re.Match[str] | None:
    found = _SENDER.match(body)
    # As in the notice: Kit changed the subject to "Saturday: gutters".
    in_quotes = found and len(re.findall('["“”„«»]', found[1])) % 2
    return None if in_quotes else found


def _own_words(body: str, form: re.Pattern[str], is_marked: bool) -> tuple[str, list[OmittedPart]]:
    """Splits a message into the sender's text and what was forwarded, pasted or added."""
    if _FORWARDED.match(body):
        return "", [(records.FORWARDED, body)]
    lines, pasted = body.split("\n"), []
    for at, line in enumerate(lines if _ANY_CLOCK.search(body) else ()):
        if any(_match_timestamp(other, line) for other in _TIMESTAMP_FORMATS):
            body, pasted = "\n".join(lines[:at]), [(records.QUOTED, "\n".join(lines[at:]))]
            break
    text, left_out = without_placeholders(body)
    if form is _IOS and (text.startswith(_LRM) or (is_marked and _LRM in text)):
        caption, _, rest = text.partition(_LRM)
        if _FILE_NAME.fullmatch(caption.strip()):
            caption, rest = "", text
        left_out.append((records.ATTACHMENT if caption else records.NOTICE, rest.replace(_LRM, "")))
        text = caption
    return text, left_out + pasted
