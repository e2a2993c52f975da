"""The CSS that decides whether text can be seen. tinycss2 parses it.

Selectors may have tags, classes and ids, at any depth. A rule with another kind of selector, or
inside ``@media``, is passed over, so that in doubt the text stays.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from samehand.formats.documents.allowance import Allowance
from samehand.formats.documents.appearance import WHITE
from samehand.formats.documents.insets import points_of
from samehand.stylometry.core.errors import InputError

Declarations = dict[str, Any]
"""``removed``, the `INDENTS` in points, and `Look`'s fields by their names."""

INDENTS = ("margin-left", "margin-right", "text-indent")

_COMPOUND = re.compile(r"([a-zA-Z][a-zA-Z0-9]*+|\*)?((?:[.#][\w-]++)*+)")
_OFF_SCREEN_POINTS = -700
_RELEVANT = re.compile(
    r"display|visibility|opacity|color|background|font|left|indent|margin|mso-", re.I
)
_CHARACTERS_AN_ELEMENT = 3  # So many characters of CSS take as long to parse as one element.
_MARKUP_A_RULE = 15
_ANCESTORS_AN_ELEMENT = 32
_REMOVING = {
    *(("display", "none"), ("mso-hide", "all"), ("mso-list", "ignore")),
    *(("mso-element", "comment-list"), ("opacity", "0"), ("opacity", "0.0")),
}
_NO_BACKGROUND = ("transparent", "none", "inherit", "initial", "unset")

Names = frozenset[str]
"""An element's tag, its classes with their dots, and its id with its ``#``."""


class _Rule(NamedTuple):
    specificity: tuple[int, int, int]
    position: int
    compounds: tuple[Names, ...]
    declarations: Declarations


def names_of(tag: str, attributes: Mapping[str, str]) -> Names:
    """What selectors can ask of an element."""
    classes = [f".{name}" for name in attributes.get("class", "").split()]
    return frozenset([tag, *classes, f"#{attributes.get('id', '')}"])


class Sheet(NamedTuple):
    """The rules of one style sheet, each under one of the names that it asks of an element."""

    rules: Mapping[str, list[_Rule]]
    may_have_backdrop: bool
    """Some background is coloured or not known, so that white text may well be seen."""


UNKNOWN_SHEET = Sheet({}, may_have_backdrop=True)


def parse_sheet(css: str, allowance: Allowance) -> Sheet:
    """The rules in ``css`` that bear on what can be seen."""
    allowance.spend(len(css) // _CHARACTERS_AN_ELEMENT + _MARKUP_A_RULE * css.count("{"))
    with _refusing_the_unparsable(allowance.name):
        return _parsed_sheet(css)


@contextmanager
def _refusing_the_unparsable(name: str) -> Iterator[None]:
    """tinycss2 fails on a number of thousands of digits, and on brackets nested as deep."""
    try:
        yield
    except (ValueError, RecursionError):
        raise InputError(
            f"{name}: has a style with too long a number or too deep a nesting; "
            "save it as plain text"
        ) from None


def _parsed_sheet(css: str) -> Sheet:
    import tinycss2

    rules: dict[str, list[_Rule]] = defaultdict(list)
    may_have_backdrop = False
    parsed = tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True)
    for position, rule in enumerate(parsed):
        if rule.type == "at-rule":
            inside = tinycss2.serialize(rule.content or []).lower()
            if rule.lower_at_keyword == "import" or "background" in inside:
                may_have_backdrop = True
        if rule.type == "qualified-rule" and (declared := _declarations(rule.content)):
            may_have_backdrop = may_have_backdrop or declared.get("backdrop", WHITE) != WHITE
            for selector in tinycss2.serialize(rule.prelude).split(","):
                if compounds := _compounds(selector):
                    specificity = selector.count("#"), selector.count("."), len(compounds)
                    found = _Rule(specificity, position, compounds, declared)
                    rules[min(compounds[-1])].append(found)
    return Sheet(rules, may_have_backdrop)


class Cascade:
    """The style sheets of one page, in their order."""

    def __init__(self, sheets: Sequence[Sheet], allowance: Allowance) -> None:
        self.may_have_backdrop = any(sheet.may_have_backdrop for sheet in sheets)
        # A sheet that is linked several times takes effect in its last place only.
        last_first = {id(sheet): sheet for sheet in reversed(sheets) if sheet.rules}
        self._sheets = list(reversed(last_first.values()))
        self._allowance = allowance
        self._inline: dict[str, Declarations] = {}

    def declared(self, path: Sequence[Names], inline: str) -> Declarations:
        """For the last element of ``path``, whose ``style`` attribute is ``inline``."""
        found: Declarations = {}
        matching = []
        for number, sheet in enumerate(self._sheets):
            rules = [rule for name in path[-1] for rule in sheet.rules.get(name, ())]
            self._allowance.spend((1 + len(rules)) * (1 + len(path) // _ANCESTORS_AN_ELEMENT))
            matching += [(number, rule) for rule in rules if _matches(rule.compounds, path)]
        matching.sort(key=lambda pair: (pair[1].specificity, pair[0], pair[1].position))
        for _, rule in matching:
            found |= rule.declarations
        if inline and _RELEVANT.search(inline):
            if inline not in self._inline:
                self._allowance.spend(len(inline) // _CHARACTERS_AN_ELEMENT)
                with _refusing_the_unparsable(self._allowance.name):
                    self._inline[inline] = _declarations(inline)
            found |= self._inline[inline]
        return found


def _compounds(selector: str) -> tuple[Names, ...]:
    """What a selector asks of an element's ancestors and of itself; empty if it asks more."""
    compounds = []
    for part in selector.split():
        if not (compound := _COMPOUND.fullmatch(part)):
            return ()
        tag = [compound[1].lower()] if compound[1] not in (None, "*") else []
        compounds.append(frozenset(tag + re.findall(r"[.#][\w-]+", compound[2])))
    return tuple(compounds) if compounds and compounds[-1] else ()


def colour_in_css(value: str) -> str | None:
    """Six hexadecimal digits, or None if ``value`` is not one opaque colour."""
    from tinycss2.color3 import RGBA, parse_color

    colour = parse_color(value[:100])
    if not isinstance(colour, RGBA) or colour.alpha < 1 or any(map(math.isnan, colour)):
        return None
    return bytes(round(255 * min(max(channel, 0), 1)) for channel in colour[:3]).hex()


def _matches(compounds: Sequence[Names], path: Sequence[Names]) -> bool:
    if not compounds[-1] <= path[-1]:
        return False
    ancestors = (path[at] for at in range(len(path) - 1))
    return all(any(wanted <= names for names in ancestors) for wanted in compounds[:-1])


def _declarations(block: str | Iterable[Any]) -> Declarations:
    import tinycss2

    found: Declarations = {}
    for each in tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True):
        if each.type == "declaration" and _RELEVANT.search(each.lower_name):
            found |= _meaning(each.lower_name, tinycss2.serialize(each.value).strip().lower())
    return found


def _meaning(name: str, value: str) -> Declarations:
    if (name, value) in _REMOVING:
        return {"removed": True}
    if name in ("display", "opacity"):
        return {"removed": False}
    if name == "visibility":
        return {"is_hidden": value in ("hidden", "collapse")}
    if name == "color":
        return {"colour": colour_in_css(value)}
    if name in ("background", "background-color", "background-image"):
        return {} if value in _NO_BACKGROUND else {"backdrop": colour_in_css(value)}
    if name == "margin" and (sides := value.split()):  # Top, right, bottom and left.
        right = sides[1] if len(sides) > 1 else sides[0]
        left = sides[3] if len(sides) > 3 else right
        return _meaning("margin-left", left) | _meaning("margin-right", right)
    points = points_of(value)
    if name in ("font-size", "font"):
        return {"points": points}
    if name in ("left", "text-indent") and points is not None and points < _OFF_SCREEN_POINTS:
        return {"removed": True}
    return {name: points or 0} if name in INDENTS else {}
