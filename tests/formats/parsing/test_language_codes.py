from samehand.formats.parsing.language_codes import language_code


def test_names_and_pan_prefixes_become_iso_codes():
    written = ["english", " Dutch ", "DU", "GR", "SP", "de", "pt-BR", "Español", "mixed", "NA", 3]
    expected = ["en", "nl", "nl", "el", "es", "de", "pt", "es", None, None, None]
    assert [language_code(each) for each in written] == expected


def test_any_registered_language_is_known_and_no_other():
    written = ["grc", "Ancient Greek", "ger", "Mandarin", "tl", "Norwegian", "中文"]
    assert list(map(language_code, written)) == ["grc", "grc", "de", "zh", "tl", "no", "zh"]
    for nothing in ("xx", "und", "NaN", "n/a", "", "unknown", "Dutch, English", "Dutch and Greek"):
        assert language_code(nothing) is None
