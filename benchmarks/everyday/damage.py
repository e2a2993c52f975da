"""Damage that two strangers' texts may share. Training draws other, random damage."""

import html
import quopri
import re
import textwrap


def _curly(text: str) -> str:
    return text.replace("'", "’")


def _hyphenated(text: str) -> str:
    return re.sub(r"(.{55,}?[a-z]{3})([a-z]{3})", "\\1-\n\\2", text)


DAMAGE = {
    "Apostrophes as `?`": lambda text: _curly(text).replace("’", "?"),
    "Apostrophes as `\\'`": lambda text: text.replace("’", "'").replace("'", "\\'"),
    "Quoted-printable": lambda text: quopri.encodestring(_curly(text).encode()).decode(),
    "Mojibake": lambda text: _curly(text).encode().decode("cp1252", "replace"),
    "Hyphens at line ends": _hyphenated,
    "The same, with the lines joined": lambda text: _hyphenated(text).replace("\n", " "),
    "A literal `\\n`": lambda text: "\\n".join(textwrap.wrap(text, 70)),
    "Entities, escaped twice": lambda text: html.escape(html.escape(text)),
    "A spreadsheet's `_x000D_`": lambda text: "_x000D_ ".join(textwrap.wrap(text, 70)),
    "Apostrophes and accents lost": lambda text: re.sub("[^\x00-\x7f]|'", "", text),
    "Lost ligatures": lambda text: re.sub("f[fil]|ti", "\ufffd", text),
    "A poor scan": lambda text: text.replace("m", "rn").replace("I ", "l ").replace(", ", " ,"),
    "Cyrillic look-alikes": lambda text: text.translate(str.maketrans("aeo", "аео")),
}
