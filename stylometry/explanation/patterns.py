"""Finds candidate habits in texts. The lists of expressions are in ``configs/habits``."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import regex
import yaml

from samehand.stylometry.core.omissions import UNSPACED_RUN
from samehand.stylometry.explanation.base_rates import (
    AT_LEAST,
    AT_MOST,
    BaseRates,
    Probe,
    mark_probe,
    word_probe,
)
from samehand.stylometry.explanation.concordance import Side
from samehand.stylometry.filtering.words import Span
from samehand.stylometry.text import tokens as ch
from samehand.stylometry.text.cleaning import fold_diacritics
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.tokens import Tokens

_Phrase = tuple[str, ...]
_FOLDER = files("samehand.configs") / "habits"
_LISTS = {"words": "word", "phrases": "phrase", "connectives": "connective"}
_LONGEST_FREE_PHRASE = 4  # Words in a run of function words that no list has.
_SHORTEST_RESPELT = 7  # Letters in a word whose misspellings are looked for.
# Without a list, a function word is short and frequent in the language; or, if the language is
# unknown, short and among the case's commonest words.
_LONGEST_SHORT_WORD = 4
_FUNCTION_RATE = 5e-4
_COMMONEST = 25
_STOPS = ".!?。！？"
# A part of "e-mail", "R&D" or "U.S." is no word.
_JOINED_BEFORE = regex.compile(r"\w[-&]$|\b\w\.$")
_JOINED_AFTER = regex.compile(r"[-&]\w")
_DOUBLED = regex.compile(r"(.)\1+(?!ed$|ing$)")
_PLACES = "opening", "closing"
_EMOTICONS = r"(?<!\S)(?:[:;=]-?[()DPp]|\^_?\^|<3|-_-)(?!\w)|(?<=\p{L})[:;]-?[()]|\p{ExtPict}"


class Pattern(NamedTuple):
    """A candidate habit, with its occurrences."""

    label: str
    words: str
    """Its description in a report."""
    kind: str
    probe: Probe
    spans: list[list[Span]]
    """Where each side has it."""
    rivals: list[list[Span]] | None = None
    """Where each side has one of its alternative forms."""


class _Lexicon(NamedTuple):
    """A language's topic-neutral words and phrases."""

    kinds: dict[_Phrase, str]
    forms: dict[_Phrase, list[_Phrase]]
    """For each form, its alternatives, such as *cannot* for *can't*."""
    spelt: dict[_Phrase, str]
    """How each phrase is written in its list."""
    parts: set[str]
    people: set[str]

    def written(self, words: _Phrase) -> str:
        """Joins tokens into text, with spaces where the language has them."""
        return self.spelt.get(words, " ".join(words))


@cache
def _load_list(name: str) -> dict[str, Any]:
    file = _FOLDER / f"{name}.yaml"
    return yaml.safe_load(file.read_text("utf-8")) if file.is_file() else {}


@cache
def _lexicon(code: str, diacritics: str) -> _Lexicon:
    def entries(key: str) -> list[list[_Phrase]]:
        text = fold_diacritics(_load_list(code).get(key, ""), diacritics)
        rows = [entry.strip().split("/") for entry in text.split(",") if entry]
        spelt.update({tuple(Tokens(form).strings()): form for row in rows for form in row})
        return [list({tuple(Tokens(form).strings()): 0 for form in row}) for row in rows]

    spelt: dict[_Phrase, str] = {}
    function = fold_diacritics(" ".join(language(code).function_words), diacritics).split()
    kinds: dict[_Phrase, str] = {(word,): "word" for word in function}
    kinds |= {row[0]: kind for key, kind in _LISTS.items() for row in entries(key)}
    forms: dict[_Phrase, list[_Phrase]] = {}
    for standard, *others in entries("spellings"):
        kinds = {standard: "part"} | kinds | dict.fromkeys(others, "spelling")
        forms |= {form: [standard] for form in others}
    for row in entries("choices"):
        kinds |= dict.fromkeys(row, "choice" if len(row) > 1 else "word")
        forms |= {form: [other for other in row if other != form] for form in row}
    parts, people = ({row[0][0] for row in entries(key)} for key in ("parts", "people"))
    return _Lexicon(kinds, forms, spelt, parts, people)


def patterns_in(
    sides: Sequence[Side], base_rates: BaseRates, diacritics: str = "keep"
) -> list[Pattern]:
    """Returns every habit that any side has. Content words are never included."""
    lexicon = _extend_lexicon(_lexicon(base_rates.language, diacritics), sides, base_rates)
    found: dict[tuple[str, _Phrase], list[list[Span]]] = defaultdict(lambda: [[] for _ in sides])
    for number, side in enumerate(sides):
        for place, words, span in _expressions(side.tokens, lexicon):
            found[place, words][number].append(span)
    forms = list({form for words, others in lexicon.forms.items() for form in (words, *others)})
    probes = [word_probe(lexicon.written(form)) for form in forms]
    rates = dict(zip(forms, base_rates.language_rates(probes), strict=True))
    patterns = list(_mark_patterns(sides, base_rates.language))
    for (place, words), spans in found.items():
        kind = lexicon.kinds.get(words, "run")
        is_bare = len(words) <= 2 and not lexicon.people.isdisjoint(words)
        if sum(map(len, spans)) < 2 or kind == "part" or (is_bare and kind in ("word", "run")):
            continue
        others = {form: found.get(("", form)) for form in lexicon.forms.get(words, [])}
        present = {form: each for form, each in others.items() if each}
        # The commonest form is no choice worth naming unless the case has another.
        named = list(present) or [form for form in others if rates[form] > rates[words]]
        if kind == "spelling":
            named = list(others)
        elif kind == "choice" and not named:
            kind = "word"
        if not (place or named) and spans in (found.get((at, words)) for at in _PLACES):
            continue  # It occurs in only one place, and that pattern says more.
        pattern = _word_pattern(place, [words, *named], kind, lexicon, spans)
        if named and not place:
            rivals = [
                [at for each in present.values() for at in each[n]] for n in range(len(sides))
            ]
            pattern = pattern._replace(rivals=rivals)
        patterns.append(pattern)
    return patterns


def _extend_lexicon(lexicon: _Lexicon, sides: Sequence[Side], base_rates: BaseRates) -> _Lexicon:
    """Adds the function words of a language that has no list, and words spelt in two ways."""
    spaced = (regex.findall(r"(?<![\w'])[\p{Ll}\p{Lo}][\w']*", side.text) for side in sides)
    used = [word for side in spaced for word in side if not UNSPACED_RUN.match(word)]
    words, times = (each.tolist() for each in np.unique(used, return_counts=True))
    rates = dict(zip(words, base_rates.language_rates(list(map(word_probe, words))), strict=True))
    kinds, forms = dict(lexicon.kinds), dict(lexicon.forms)
    if not language(base_rates.language).function_words:
        commonest = sorted(zip(times, words, strict=True), reverse=True)[:_COMMONEST]
        frequent = [word for word in words if rates[word] >= _FUNCTION_RATE]
        if not base_rates.knows_language:
            frequent = [word for count, word in commonest if count >= 2 * len(sides)]
        kinds = {(word,): "word" for word in frequent if len(word) <= _LONGEST_SHORT_WORD} | kinds
    known = [word for word in words if rates[word]] + [w for w, *more in lexicon.kinds if not more]
    standard = {_spelling_key(word): word for word in known if len(word) >= _SHORTEST_RESPELT}
    for word in words:
        usual = standard.get(_spelling_key(word))
        # An accent that is added makes another word, as in "trabajo" and "trabajó".
        if usual and not rates[word] and (word,) not in kinds and word.isascii():
            kinds = {(usual,): "part"} | kinds | {(word,): "spelling"}
            forms[word,] = [(usual,)]
    return lexicon._replace(kinds=kinds, forms=forms)


def _spelling_key(word: str) -> str:
    """Drops a word's accents, apostrophes and doubled letters, and the order of i and e."""
    bare = fold_diacritics(word, "fold").replace("'", "").replace("ie", "ei")
    return _DOUBLED.sub(r"\1", bare)


def _expressions(tokens: Tokens, lexicon: _Lexicon) -> Iterator[tuple[str, _Phrase, Span]]:
    """Yields listed expressions and runs of function words, also by place in the sentence."""
    text, strings = tokens.text, [each.lower() for each in tokens.strings()]
    starts, ends = tokens.starts.tolist(), tokens.ends.tolist()
    unspaced = (tokens.first_kinds == ch.UNSPACED).tolist()
    beginnings = {words[:size] for words in lexicon.kinds for size in range(1, len(words) + 1)}
    plain = lexicon.parts | {words[0] for words, kind in lexicon.kinds.items() if kind != "part"}
    plain &= lexicon.parts | {words[0] for words in lexicon.kinds if len(words) == 1}
    for first, start in enumerate(starts):
        is_run = not unspaced[first]
        for last in range(first, len(strings)):
            words, end = tuple(strings[first : last + 1]), ends[last]
            is_run &= strings[last] in plain and len(words) <= _LONGEST_FREE_PHRASE
            if "\n" in text[start:end] or not (is_run or words in beginnings):
                break
            before, after = text[max(start - 3, 0) : start], text[end : end + 2]
            is_part = _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(after)
            is_initial = end - start == 1 and text[start].isupper() and words != ("i",)
            if is_part or is_initial or not (words in lexicon.kinds or (is_run and last > first)):
                continue
            yield "", words, (start, end)
            if words not in lexicon.kinds:
                continue
            if not before or before[-1] == "\n" or before.rstrip().endswith(tuple(_STOPS)):
                yield "opening", words, (start, end)
            elif before.endswith(", ") and lexicon.kinds[words] == "connective":
                yield "comma", words, (start - 2, end)
            if not after or after[0] in _STOPS + "\n":
                yield "closing", words, (start, end)


def _word_pattern(
    place: str, forms: list[_Phrase], kind: str, lexicon: _Lexicon, spans: list[list[Span]]
) -> Pattern:
    """Builds the pattern for the first of ``forms``; the others are its alternatives."""
    label = lexicon.written(forms[0])
    shown = (f"“{lexicon.written(form)}”" for form in forms)
    quoted, *others = (
        regex.sub(r"(?<=“|\s)i(?='[a-z]| (?:am|have|will|would|think|mean|guess)\b)", "I", each)
        for each in shown
    )
    if place:
        # The model counts one word beside a mark, and none beside a line end. Each further feature
        # is a chance for another to share its hash, so only the usual spacing is asked for.
        stops = ("。", "！", "？") if UNSPACED_RUN.match(label) else (". ", "! ", "? ")
        beside = {
            "opening": tuple(f"{stop}{label}_" for stop in stops),
            "closing": tuple(f"{label}{stop[0]}_" for stop in stops),
            "comma": (f", {label}_",),
        }[place]
        probe = word_probe(label)._replace(bound=AT_MOST)
        if len(forms[0]) == 1:
            parts = (("a mark and the word beside it", beside), *probe.parts)
            probe = Probe(parts, AT_LEAST, probe)
        sentence = f"a sentence or line that {'opens' if place == 'opening' else 'ends'} with"
        if place == "comma":
            return Pattern(f", {label}", f"a comma before {quoted}", "marks", probe, spans)
        return Pattern(label, f"{sentence} {quoted}", place, probe, spans)
    if others:
        quoted = f"the spelling {quoted} for" if kind == "spelling" else f"{quoted} rather than"
        return Pattern(label, f"{quoted} {' or '.join(others)}", kind, word_probe(label), spans)
    name = "words" if kind == "run" else kind
    return Pattern(label, f"the {name} {quoted}", kind, word_probe(label), spans)


def _mark_patterns(sides: Sequence[Side], code: str) -> Iterator[Pattern]:
    listed = _load_list("marks")
    for each in listed["patterns"]:
        if each.get("language", code) == code:
            view, like = each.get("view", "marks and spaces, in pairs"), each.get("like")
            probe = Probe(((view, tuple(like)),) if like else (), each.get("bound", ""))
            spans = [list(filter(side.was_typed, side.find(each["find"]))) for side in sides]
            yield Pattern(each["words"], each["words"], each["kind"], probe, spans)
    for mark, name in listed["names"].items():
        find, probe = regex.escape(mark), mark_probe(mark)
        if mark in ".:;(":  # Not in a number, a face or a row of dots.
            find = rf"(?<![.:;=]|[:;]-){find}(?![.\d]|-?[()]|[DPp]\b)"
            probe = probe._replace(bound=AT_MOST)
        elif mark in "!?！？":
            find, probe = rf"(?<![!?！？]){find}(?![!?！？])", probe._replace(bound=AT_MOST)
        elif mark == ",":
            find = r"(?<!\d),|,(?!\d)"
        yield Pattern(mark, name, "marks", probe, [side.find(find) for side in sides])
    faces = [[(side.text[a:b], (a, b)) for a, b in side.find(_EMOTICONS)] for side in sides]
    for face in sorted({face for side in faces for face, _ in side} - set("©®™")):
        spans = [[span for each, span in side if each == face] for side in faces]
        name = "emoji" if len(face) == 1 else "emoticon"
        yield Pattern(face, f"the {name} {face}", "emoji", mark_probe(face), spans)
