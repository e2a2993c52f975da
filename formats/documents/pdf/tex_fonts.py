"""Names the characters of TeX's bitmap fonts, which a PDF gives only as the fonts' own codes."""

import re
from collections.abc import Iterable

from samehand.formats.documents.pdf.text_layer import Drawn, Page


def _codes(first: int, characters: Iterable[str]) -> dict[int, str]:
    return dict(enumerate(characters, first))


# Where each of TeX's two text encodings differs from Latin-1.
_T1 = {
    **_codes(0x0D, "‚‹›“”„«»–—"),
    **_codes(0x19, ("ı", "ȷ", "ff", "fi", "fl", "ffi", "ffl")),
    **_codes(0x7F, "-ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§"),
    **_codes(0xA0, "ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£"),
    **{0x60: "‘", 0xD7: "Œ", 0xDF: "SS", 0xF7: "œ", 0xFF: "ß"},
}
_OT1 = {
    **_codes(0x0B, ("ff", "fi", "fl", "ffi", "ffl", *"ıȷ`´ˇ˘¯˚¸ßæœøÆŒØ")),
    **_codes(0x5E, "ˆ˙‘"),
    **_codes(0x7B, "–—˝˜¨"),
    **{0x22: "”", 0x3C: "¡", 0x3E: "¿", 0x5C: "“"},
}
_SIGNS_OF_T1 = re.compile("[\x1b-\x1f\x80-\xff]")
_SIGNS_OF_OT1 = re.compile("[\x0b-\x0e\x7f\\\\]")
_LOWER_CASE = re.compile("[a-z]")
_LEAST_LOWER_CASE_SHARE = 0.6


def with_tex_codes_named(page: Page) -> Page:
    """The page as it is, unless the codes of its unmapped fonts are mostly ASCII's letters."""
    codes = "".join(run.text for run in page.runs if run.is_unmapped)
    if len(_LOWER_CASE.findall(codes)) <= _LEAST_LOWER_CASE_SHARE * len(codes):
        return page
    is_old = len(_SIGNS_OF_OT1.findall(codes)) > len(_SIGNS_OF_T1.findall(codes))

    def named(run: Drawn) -> Drawn:
        return run._replace(text=run.text.translate(_OT1 if is_old else _T1), is_unmapped=False)

    return page._replace(runs=[named(run) if run.is_unmapped else run for run in page.runs])
