"""Detects plays in plain text, and keeps only their speeches, as the TEI reader does."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import regex

from samehand.formats.documents import extraction
from samehand.stylometry.core.omissions import Omissions
from samehand.stylometry.core.records import Landmark
from samehand.stylometry.text.headings import divisions_in

_TITLE = r"(?:(?i:mrs?|ms|dr|st|mme|mlle|sra?|m)\. |\d(?:st|nd|rd|th)?\.? )?"
_CAPITALS = (
    rf"{_TITLE}\p{{Lu}}[\p{{Lu}}'’-]{{1,20}}+(?: (?:[\p{{Lu}}'’-]{{1,20}}+|\d|and|&)){{0,3}}"
)
_NAME = rf"{_TITLE}\p{{Lu}}[\p{{L}}'’-]{{1,20}}+(?: (?:\p{{Lu}}[\p{{L}}'’-]{{1,20}}+|\d)){{0,2}}"
_ASIDE = r"(?: ?_?[(\[（][^()\[\]（）]{1,300}[)\]）]_?)?"
_FRENCH_ASIDE = r"(?:, _?\p{Ll}[^.\n]{1,80})?"
_LABEL_END = r"[*_]{0,2}(?:[.:]?[*_]{0,2} ?(?:[–—]|--)|\.[*_]{0,2}(?:(?=\s)|-)| ?:[*_]{0,2}|\t)"
# The ways in which editions set a speaker's label. One play keeps to one of them.
_LABEL_STYLES = [
    regex.compile(rf"^[ \t\u3000]*+[*_]{{0,2}}(?P<name>{name}){ending}[ \t]*+", regex.MULTILINE)
    for name, ending in (
        (_CAPITALS, rf"[*_]{{0,2}}{_ASIDE}{_FRENCH_ASIDE}(?:{_LABEL_END}|$|  )"),
        (_NAME, rf"[*_]{{0,2}}{_ASIDE}[.:]?[*_]{{0,2}}[ \t]*+$"),
        (_NAME, rf"[*_]{{0,2}}{_ASIDE}{_LABEL_END}"),
        (r"(?:(?![\p{Ll}\p{Lu}])[\p{L}\p{M}] ?){1,12}?", rf"{_ASIDE}(?:[：:]|\u3000)"),
    )
]
_NUMBER = r"(?:\d+|[IVXLC]+\b|(?i:the \w+|one|two|three|four|five"
_NUMBER += r"|premi\w+|primer\w|segund\w|перв\w+|втор\w+))"
_DIVISION = r"(?i:act[eou]?s?|atto|akt|aufzug|auftritt|sc[eè]n[ea]|szene"
_DIVISION += r"|escena|cena|jornada|действие|явление|сцена)"
_HEADING = regex.compile(
    rf"^[ \t\u3000]*+[*_#]*+ ?(?:(?=\p{{Lu}}){_DIVISION}(?: {_NUMBER}|[.:]).{{0,150}}"
    rf"|(?=\p{{Lu}})(?:\d+\.|\p{{L}}+(?i:ter|te|st|nd|rd|th)) {_DIVISION}\.?"
    r"|(?i:prologue|epilogue|curtain|the end|finis|dramatis person\w+)\.?"
    r"|第.{1,3}[幕場场].{0,30})[*_ ]*$",
    regex.MULTILINE,
)
_ENTRANCE = r"(?:(?:Re-)?[Ee]nter \p{Lu}|Exeunt\b|Exit\b(?= \p{Lu}|\.|$))"
_DIRECTION = (
    r"_?\[[^\[\]]{0,1000}\]_?\.?|\[[^\[\]\n]*+(?<=[._])$"
    r"|^[ \t]*+(?:_[^_]{1,1000}_|[(（][^()（）]{1,1000}[)）])\.?[ \t]*+$"
    r"|\(_[^()]{1,1000}\)|_\([^()]{1,1000}\)_"
    r"|(?<=\n\n)[ \t]*+(?:Enter|Re-enter|Exit|Exeunt)\b(?:.++\n?){0,4}+"
    rf"|(?:^|(?<=[.!?] ))[ \t]*+{_ENTRANCE}.{{0,60}}$"
)
_DIRECTIONS = regex.compile(_DIRECTION, regex.MULTILINE)
_DIRECTIONS_AND_PARENTHESES = regex.compile(
    rf"{_DIRECTION}|[(（][^()（）]{{1,1000}}[)）](?:(?<=[.!?] \([^()]+\))\.)?", regex.MULTILINE
)
_STAGE_SIGN = regex.compile(
    rf"^[ \t]*+[\[(_]*+{_ENTRANCE}|(?:\[|^[ \t]*+\()_?\p{{Lu}}[^()\[\]\n]{{1,200}}\._?[\])]$",
    regex.MULTILINE,
)
_NOT_SPEAKERS = {"from", "to", "subject", "sent", "date", "question", "answer", "chapter", "note"}
_NOT_SPEAKERS |= {"theorem", "lemma", "proof", "example"}
_GAP = re.compile(r"(?<![ \t])[ \t]*+\0[\0 \t]*+([.,;:!?]?)")
_PARAGRAPH_END = re.compile(r"\n\n(?=.*\S)")
_END_OF_PLAY = re.compile(r"^(?:\*\*\* ?END OF|End of (?:the )?Project Gutenberg)", re.MULTILINE)
# Quick, since every document is tried: a few short words that end a line or come before a mark.
_MAY_BE_LABEL = re.compile(
    r"\n[ \t\u3000]*+(?![a-z])([^\s.:：(（\[,]{1,22}+)(?: [^\s.:：(（\[,]{1,22}+){0,3}+"
    r"(?=[.:：(（\[\n\t\u3000]| [ (\[:]|(?<![a-z]),)"
)

_SAMPLE_CHARACTERS = 6_000
_MIN_SPEECHES, _MIN_SHARE_RECURRING = 4, 0.6
_RECENT_TURNS, _MIN_SHARE_OF_REPLIES = 4, 0.3
_MAX_SPEECH_LENGTH, _MIN_SHARE_SPOKEN = 4_000, 2 / 3
_MAX_SPEECHES = 100_000


class _Label(NamedTuple):
    start: int
    end: int
    name: str


def speeches_of(text: str, omissions: Omissions) -> tuple[str, tuple[Landmark, ...]]:
    """Removes a play's speaker labels, stage directions, headings and front matter.

    A text is a play if two thirds of it follow labels that recur; any other text is returned as it
    is. Also returns landmarks for where the headings were.
    """
    start = max(len(text) - _SAMPLE_CHARACTERS, 0) // 2
    sample = "\n" + text[start : start + _SAMPLE_CHARACTERS]
    if sum(n for n in Counter(_MAY_BE_LABEL.findall(sample)).values() if n > 1) < _MIN_SPEECHES:
        return text, ()
    style = max(_LABEL_STYLES, key=lambda style: _count_recurring(_find_labels(sample, style)))
    if _count_recurring(_find_labels(sample, style)) < _MIN_SPEECHES:
        return text, ()
    end = notice.start() if (notice := _END_OF_PLAY.search(text)) else len(text)
    play, is_capitals = text[:end], style is _LABEL_STYLES[0]
    has_stage_text = bool(_HEADING.search(play) or _STAGE_SIGN.search(play))
    labels = _find_labels(play, style)
    # A diary's days and a form's fields recur too. Only labels in capitals suffice alone.
    if not (has_stage_text or is_capitals) or not _is_dialogue(labels, end):
        return text, ()
    labels = _without_false_labels(labels, play, is_capitals=is_capitals) or labels
    omissions.add_all(*extraction.STAGE, (play[label.start : label.end] for label in labels))
    ends = [label.start for label in labels[1:]] + [end]
    speeches = [play[label.end : stop] for label, stop in zip(labels, ends, strict=True)]
    # Where directions are in square brackets, parentheses are the speaker's own.
    has_brackets = 4 * play.count("[") > play.count("(") + play.count("（")
    directions = _DIRECTIONS if has_brackets or not has_stage_text else _DIRECTIONS_AND_PARENTHESES
    opening = play[: labels[0].start]
    parts = [("", opening)]
    if has_stage_text:
        parts = list(_spoken_parts(opening, directions, omissions, is_speech=False))
    parts += [part for speech in speeches for part in _spoken_parts(speech, directions, omissions)]
    paragraphs, landmarks, count = [], [], 0
    for heading, part in [*parts, ("", text[end:])]:
        landmarks += [Landmark(count, 0, *division) for division in divisions_in(heading)]
        if part := part.strip():
            paragraphs.append(part)
            count += len(_PARAGRAPH_END.findall(part)) + 1
    return "\n\n".join(paragraphs), tuple(landmarks)


def _find_labels(text: str, style: regex.Pattern[str]) -> list[_Label]:
    labels = []
    for found in style.finditer(text):
        if not _HEADING.match(text, found.start(), found.start() + 200):
            labels.append(_Label(found.start(), found.end(), found["name"].casefold()))
        if len(labels) > _MAX_SPEECHES:
            return []
    return labels


def _count_recurring(labels: list[_Label]) -> int:
    """Counts the labels whose name recurs; 0 unless at least two names do."""
    counts = [count for count in Counter(label.name for label in labels).values() if count > 1]
    return sum(counts) if len(counts) > 1 else 0


def _is_dialogue(labels: list[_Label], characters: int) -> bool:
    commonest = {name for name, _ in Counter(label.name for label in labels).most_common(3)}
    if commonest & _NOT_SPEAKERS or _count_recurring(labels) < _MIN_SHARE_RECURRING * len(labels):
        return False
    names = [label.name for label in labels]  # People take turns, and a report's headings do not.
    replies = sum(name in names[max(at - _RECENT_TURNS, 0) : at] for at, name in enumerate(names))
    if replies < _MIN_SHARE_OF_REPLIES * len(names):
        return False
    ends = [label.start for label in labels[1:]] + [characters]
    lengths = [end - label.start for label, end in zip(labels, ends, strict=False)]
    return sum(n for n in lengths if n < _MAX_SPEECH_LENGTH) >= _MIN_SHARE_SPOKEN * characters


def _without_false_labels(labels: list[_Label], play: str, *, is_capitals: bool) -> list[_Label]:
    """Drops false labels: names in the title and cast, and spoken lines that look like labels."""
    counts = Counter(label.name for label in labels)
    paragraph_starts = {
        each for each in labels if play.endswith("\n\n", 0, each.start) or not each.start
    }
    if 2 * len(paragraph_starts) > len(labels):  # Speeches are paragraphs, so a label opens one.
        labels = [
            each
            for each in labels
            if each in paragraph_starts or (is_capitals and counts[each.name] > 1)
        ]
    elif not is_capitals:
        words = set(re.findall(r"\w+", play))  # As "no", for a line that begins with "No."
        labels = [each for each in labels if counts[each.name] > 1 or each.name not in words]
    if not labels:
        return labels
    # The play begins at the first heading after which a speaker soon speaks again.
    for heading in islice(_HEADING.finditer(play, 0, labels[len(labels) // 4].start), 100):
        following = [each.name for each in labels if each.start > heading.start()][:6]
        if "person" not in heading[0].lower() and len(set(following)) < len(following):
            before = [each.name for each in labels if each.start < heading.start()]
            if len(set(before)) == len(before):
                labels = labels[len(before) :]
            break
    first = next((at for at, each in enumerate(labels) if counts[each.name] > 1), 0)
    return labels if _HEADING.search(play, 0, labels[0].start) else labels[first:]


def _spoken_parts(
    passage: str, directions: regex.Pattern[str], omissions: Omissions, *, is_speech: bool = True
) -> Iterator[tuple[str, str]]:
    """Yields each heading with the speech under it. The first heading is an empty string.

    Text after a heading describes the scene and is dropped, unless it is a prologue or an epilogue.
    """
    name, start = "", 0
    for heading in [*_HEADING.finditer(passage), None]:
        part = passage[start : heading.start() if heading else None]
        stage_text = ["" if is_speech else part, heading[0] if heading else ""]
        omissions.add_all(*extraction.STAGE, stage_text)
        speech = part if is_speech else ""
        omissions.add_all(*extraction.STAGE, directions.findall(speech))
        speech = _GAP.sub(lambda gap: gap[1] or " ", directions.sub("\0", speech))
        yield name, "\n".join(line.strip() for line in speech.split("\n") if line.strip())
        if heading:
            name, start, is_speech = heading[0], heading.end(), "logue" in heading[0].lower()
