"""How Word formats a run, from its own properties and its styles (ECMA-376 part 1, 17.7)."""

import re
from collections.abc import Mapping
from typing import Any

from samehand.formats.documents import formatting
from samehand.formats.documents.formatting import TextStyle, colour_of
from samehand.formats.documents.xml_tree import Element, attribute, child, tag
from samehand.formats.storage import limits

Properties = Mapping[str, Any]
"""What one level of formatting sets, under the names that `properties` gives."""

_OFF = ("0", "false", "off")
_NOTHING: Properties = {}
_HIGHLIGHTS = {"white": formatting.WHITE, "black": "000000"}
_PLAIN_SHADING = ("", "clear", "nil")
_INDENTS = {"left": ("left", "start"), "right": ("right", "end"), "hanging": ("hanging",)}
_TWIPS, _TWIPS_A_POINT = re.compile(r"-?\d{1,6}"), 20
_LONGEST_SIZE = 4  # Digits.


def is_on(switch: Element | None) -> bool:
    """Whether a property such as ``<w:vanish/>`` is there and not switched off."""
    return switch is not None and attribute(switch, "val") not in _OFF


def properties(element: Element | None) -> Properties:
    """The settings in a run's, a paragraph's or a cell's properties that bear on reading."""
    if element is None:
        return _NOTHING
    found: dict[str, Any] = {}
    for setting in element:
        name = tag(setting)
        if name in ("rStyle", "pStyle", "tblStyle"):
            found["style"] = attribute(setting, "val")
        elif name == "vanish":
            found["hidden"] = is_on(setting)
        elif name == "specVanish" and is_on(setting):
            found["gone"] = True
        elif name == "rFonts" and (attribute(setting, "ascii") or attribute(setting, "asciiTheme")):
            found["font"] = "" if attribute(setting, "asciiTheme") else attribute(setting, "ascii")
        elif name == "color":
            found["colour"] = colour_of(attribute(setting, "val"))
        elif name == "sz":
            halves = attribute(setting, "val")[:_LONGEST_SIZE]
            found["points"] = int(halves) / 2 if halves.isdecimal() and int(halves) else None
        elif name == "highlight" and (colour := attribute(setting, "val")) != "none":
            found["backdrop"] = _HIGHLIGHTS.get(colour)
        elif name == "shd" and "backdrop" not in found:
            if attribute(setting, "val") not in _PLAIN_SHADING:
                found["backdrop"] = None
            elif fill := colour_of(attribute(setting, "fill")):
                found["backdrop"] = fill
        elif name == "ind":
            for side, names in _INDENTS.items():
                if twips := next(filter(None, (attribute(setting, each) for each in names)), ""):
                    found[side] = int(twips) / _TWIPS_A_POINT if _TWIPS.fullmatch(twips) else 0
        elif name == "numPr":
            found["hanging"] = 1
        elif name == "framePr":
            found["drop cap"] = attribute(setting, "dropCap") in ("drop", "margin")
    return found


class Styles:
    """A document's styles, each with what it inherits."""

    def __init__(self, root: Element) -> None:
        self._elements = {attribute(each, "styleId"): each for each in root.iter("{*}style")}
        self._own = {id: _own_properties(style) for id, style in self._elements.items()}
        self._resolved: dict[str, Properties] = {}
        self._defaults = properties(root.find("{*}docDefaults/{*}rPrDefault/{*}rPr"))
        self._default_paragraph = ""
        for id, style in self._elements.items():
            is_default = attribute(style, "default") not in ("", *_OFF)
            if is_default and attribute(style, "type") == "paragraph":
                self._default_paragraph = id

    def named(self, id: str) -> Properties:
        """What a style sets, itself or through those that it is based on."""
        if id not in self._resolved:
            merged: dict[str, Any] = {}
            ancestor = id
            for _ in range(limits.NESTING):  # Bounded, since styles may form a cycle.
                if ancestor not in self._own:
                    break
                merged = self._own[ancestor] | merged
                ancestor = merged.pop("parent")
            self._resolved[id] = merged
        return self._resolved[id]

    def of_paragraph(self, own: Properties) -> Properties:
        """The style of a paragraph with these properties."""
        id = own.get("style")
        return self.named(id if id in self._own else self._default_paragraph)

    def look(self, table: Properties, paragraph: Properties, run: Properties) -> TextStyle:
        """Resolves a run's style from its table's style, its paragraph's style and its own
        properties.
        """
        character = self.named(run["style"]) if "style" in run else _NOTHING
        merged = {**self._defaults, **table, **paragraph, **character, **run}
        # `vanish` is a toggle property: each style flips it, and the run's own value overrides
        # them.
        is_hidden = False
        for style in (table, paragraph, character):
            if style.get("hidden"):
                is_hidden = not is_hidden
        is_hidden = run.get("hidden", is_hidden or self._defaults.get("hidden", False))
        colour, backdrop, points = map(merged.get, ("colour", "backdrop", "points"))
        return TextStyle(is_hidden, colour, backdrop, points, merged.get("font", ""))


def _own_properties(style: Element) -> dict[str, Any]:
    found = {**properties(child(style, "pPr")), **properties(child(style, "rPr"))}
    found["parent"] = attribute(child(style, "basedOn"), "val") or None
    name = attribute(child(style, "name"), "val")
    if formatting.is_quotation_style(name):
        found["quotation"] = True
    if formatting.is_contents_style(name):
        found["contents"] = True
    return found
