from samehand.formats.parsing.language_codes import language_code


def test_names_and_pan_prefixes_become_iso_codes():
    written = ["english", " Dutch ", "DU", "GR", "SP", "de", "pt-BR", "Español", "mixed", "NA", 3]
    expected = ["en", "nl", "nl", "el", "es", "de", "pt", "es", None, None, None]
    assert [language_code(each) for each in written] == expected
