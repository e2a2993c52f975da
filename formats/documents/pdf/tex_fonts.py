"""Names the characters of TeX's bitmap fonts, which a PDF gives only as the fonts' own codes."""

import re

from samehand.formats.documents.pdf.text_layer import Drawn, Page

# Where each of TeX's two text encodings differs from Latin-1.
_T1 = str.maketrans(
    {
        **dict(zip("\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x19", "‚‹›“”„«»–—ı", strict=True)),
        **dict(zip("\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl"), strict=True)),
        **dict(enumerate("ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§", 0x80)),
        **dict(enumerate("ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£", 0xA0)),
        **{"\x7f": "-", "\xd7": "Œ", "\xdf": "SS", "\xf7": "œ", "\xff": "ß", "`": "‘"},
    }
)
_OT1 = str.maketrans(
    {
        **dict(enumerate(("ff", "fi", "fl", "ffi", "ffl", *"ıȷ`´ˇ˘¯˚¸ßæœøÆŒØ"), 0x0B)),
        **dict(zip('"<>\\^_`{|}~\x7f', "”¡¿“ˆ˙‘–—˝˜¨", strict=True)),
    }
)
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
