"""The CSS that decides whether text can be seen. tinycss2 parses it, and cssselect2 matches it.

A rule inside ``@media``, or with a selector such as ``:has()``, is ignored, so that in doubt
the text stays.
"""

import copy
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from samehand.formats.documents.extraction import MarkupBudget
from samehand.formats.documents.formatting import INDENT_PROPERTIES, WHITE, length_in_points
from samehand.stylometry.core.errors import InputError

if TYPE_CHECKING:
    from samehand.formats.documents.html_tree import Element

Declarations = dict[str, Any]
"""``removed``, the `INDENT_PROPERTIES` in points, and `TextStyle`'s fields by their names."""


# Selectors that search a subtree or all siblings, or whose escapes may spell such a one.
_COSTLY_SELECTOR = re.compile(r":has\(|-of-type|\sof\s|\\", re.IGNORECASE)
_OFF_SCREEN_POINTS = -700
_RELEVANT_PROPERTY = re.compile(
    r"display|visibility|opacity|color|background|font|left|indent|margin|mso-", re.I
)
_CHARACTERS_PER_ELEMENT = 3  # So many characters of CSS take as long to parse as one element.
_MARKUP_PER_RULE, _MARKUP_PER_SELECTOR = 15, 20
_RULES_PER_ELEMENT = 4
_HIDING_VALUES = {
    "display": "none",
    "mso-hide": "all",
    "mso-list": "ignore",
    "mso-element": "comment-list",
    "opacity": r"[0.]+%?",
}
# Prefixes of keys until the cascade ends. Each property hides on its own, whatever the others say.
_REMOVED_BY, _IMPORTANT = "removed by ", "!"
_NO_BACKGROUND = ("transparent", "none", "inherit", "initial", "unset")


class Sheet(NamedTuple):
    """One style sheet."""

    rules: Sequence[tuple[Any, Declarations]]
    """Each compiled selector, with what its rule declares."""
    may_have_background: bool
    """Some background is coloured or unknown, so white text may be visible."""


UNKNOWN_SHEET = Sheet((), may_have_background=True)


def parse_sheet(css: str, budget: MarkupBudget) -> Sheet:
    """Parses a style sheet, and keeps the rules that affect visibility or indents."""
    budget.spend(len(css) // _CHARACTERS_PER_ELEMENT + _MARKUP_PER_RULE * css.count("{"))
    with _as_input_error(budget.name):
        return _parse_rules(css, budget)


def _parse_rules(css: str, budget: MarkupBudget) -> Sheet:
    import cssselect2
    import tinycss2

    rules = []
    may_have_background = False
    for rule in tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True):
        if rule.type == "at-rule":
            inside = tinycss2.serialize(rule.content or []).lower()
            if rule.lower_at_keyword == "import" or "background" in inside:
                may_have_background = True
        if rule.type == "qualified-rule" and (declared := _parse_declarations(rule.content)):
            may_have_background = may_have_background or declared.get("background", WHITE) != WHITE
            written = tinycss2.serialize(rule.prelude)
            if _COSTLY_SELECTOR.search(written):
                continue
            budget.spend(_MARKUP_PER_SELECTOR * (written.count(",") + 1))
            with suppress(cssselect2.SelectorError):  # A browser drops such a rule too.
                selectors = cssselect2.compile_selector_list(rule.prelude)
                rules += [(each, declared) for each in selectors if not each.pseudo_element]
    return Sheet(rules, may_have_background)


class Cascade:
    """The style sheets of one page, in their order."""

    def __init__(self, sheets: Sequence[Sheet], budget: MarkupBudget) -> None:
        import cssselect2

        self.may_have_background = any(sheet.may_have_background for sheet in sheets)
        self._matcher = cssselect2.Matcher()
        self._budget = budget
        self._inline: dict[str, Declarations] = {}
        # A sheet that is linked several times takes effect in its last place only.
        last_first = {id(sheet): sheet for sheet in reversed(sheets)}
        for sheet in reversed(last_first.values()):
            budget.spend(len(sheet.rules) // _RULES_PER_ELEMENT)
            for selector, declared in sheet.rules:
                self._matcher.add_selector(self._with_budget(selector), declared)

    def declared(self, element: "Element") -> Declarations:
        """Returns an element's declarations, from the sheets and its ``style`` attribute."""
        found: Declarations = {}
        inline = element.etree_element.get("style", "")
        try:
            for *_, declared in self._matcher.match(element) if self._matcher.order else ():
                found |= declared
        except RecursionError:  # As for the language of an element that is nested very deep.
            found = {}
        if inline and _RELEVANT_PROPERTY.search(inline):
            if inline not in self._inline:
                self._budget.spend(len(inline) // _CHARACTERS_PER_ELEMENT)
                with _as_input_error(self._budget.name):
                    self._inline[inline] = _parse_declarations(inline)
            found |= self._inline[inline]
        for key in [key for key in found if key.startswith(_IMPORTANT)]:
            found[key.removeprefix(_IMPORTANT)] = found.pop(key)
        removals = [found.pop(key) for key in list(found) if key.startswith(_REMOVED_BY)]
        return found | {"removed": any(removals)}

    def _with_budget(self, selector: Any) -> Any:
        """Returns a copy of the selector that charges each test to the budget."""

        def test(element: "Element") -> bool:
            self._budget.spend(1)
            return bool(selector.test(element))

        counted = copy.copy(selector)
        counted.test = test
        return counted


def parse_css_colour(value: str) -> str | None:
    """Six hexadecimal digits, or None if ``value`` is not one opaque colour."""
    from tinycss2.color3 import RGBA, parse_color

    colour = parse_color(value[:100])
    if not isinstance(colour, RGBA) or colour.alpha < 1 or any(map(math.isnan, colour)):
        return None
    return bytes(round(255 * min(max(channel, 0), 1)) for channel in colour[:3]).hex()


def _parse_declarations(block: str | Iterable[Any]) -> Declarations:
    import tinycss2

    found: Declarations = {}
    for each in tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True):
        if each.type == "declaration" and _RELEVANT_PROPERTY.search(each.lower_name):
            value = tinycss2.serialize(each.value).strip()
            is_name = each.lower_name == "font-family"
            declared = _interpret(each.lower_name, value if is_name else value.lower())
            found |= declared
            if each.important:
                found |= {_IMPORTANT + key: meaning for key, meaning in declared.items()}
    return found


def _interpret(name: str, value: str) -> Declarations:
    """Converts one CSS declaration to the keys of `Declarations`."""
    if name in _HIDING_VALUES:
        return {_REMOVED_BY + name: bool(re.fullmatch(_HIDING_VALUES[name], value))}
    if name == "visibility":
        return {"is_hidden": value in ("hidden", "collapse")}
    if name == "font-family":
        return {"font": value.partition(",")[0].strip("\"' ")}
    if name == "color":
        return {"colour": parse_css_colour(value)}
    if name in ("background", "background-color", "background-image"):
        return {} if value in _NO_BACKGROUND else {"background": parse_css_colour(value)}
    if name == "margin" and (sides := value.split()):  # Top, right, bottom and left.
        right = sides[1] if len(sides) > 1 else sides[0]
        left = sides[3] if len(sides) > 3 else right
        return _interpret("margin-left", left) | _interpret("margin-right", right)
    points = length_in_points(value)
    if name in ("font-size", "font"):
        return {"points": points}
    found: Declarations = {name: points or 0} if name in INDENT_PROPERTIES else {}
    if name in ("left", "text-indent"):
        found[_REMOVED_BY + name] = (points or 0) < _OFF_SCREEN_POINTS
    return found


@contextmanager
def _as_input_error(name: str) -> Iterator[None]:
    """Turns the parsers' failures on huge numbers and deep nesting into an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, RecursionError, SyntaxError, MemoryError):
        raise InputError(
            f"{name}: has a style with too long a number or too deep a nesting; "
            "save it as plain text"
        ) from None
