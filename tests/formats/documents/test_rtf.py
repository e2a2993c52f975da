import pytest

HEAD = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0{\*\panose 02}Serif;}"
    r"{\f1\fcharset204 Cyr;}{\f2\fcharset128 Mincho;}{\f3\fcharset2 Symbol;}}"
    r"{\colortbl;\red255\green255\blue255;\red0\green0\blue128;}"
    r"{\stylesheet{\ql Normal;}{\s5\sbasedon0 Quote;}{\*\cs6 Strong;}{\s7\sbasedon5 Mine;}}"
    r"{\info{\author Nobody}}{\*\generator Writer;}"
)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"caf\'e9 \ldblquote a\rdblquote \emdash\{b\}\\n", "café “a”—{b}\\n"),
        (r"{\f1 \'e4\'e0} {\f2 \'82\'a0\'83\\} \'e4", "да あソ ä"),
        (r"\u1076?\u1072\'3f{\uc2\u12354\'82\'a0}{\uc0\u233 e}\u233 e.", "даあéeé."),
        (r"\u-10179?\u-8704?", "😀"),
        (r"{\upr{?}{\*\ud{\u1076?}}}", "д"),
        ("wrap\r\nped\\\nTwo\\line lines", "wrapped\n\nTwo\nlines"),
        (r"hy\-phen\_ated\~x", "hyphen-ated\xa0x"),
        (r"a{\pict\bin3 }}}}b{\*\unknown {x}y}c", "abc"),
        (r"{\listtext 1.\tab}Item\par A\cell B\cell\row", "Item\n\nA\n\nB"),
        (r"Ours.\par\pard\s7 Theirs.\par\pard Ours.", "Ours.\n\n> Theirs.\n\nOurs."),
        (r"{\pard\dropcapli3\dropcapt1 Th\par}\pard e end", "The end"),
        (r"{\field{\*\fldinst{HYPER}{LINK x}}{\fldrslt a link}}", "a link"),
        (r"\v no\v0 yes \v no\plain too", "yes too"),
        (r"{\cf1\highlight2 Seen}", "Seen"),
        (
            r"One {\shp{\*\shpinst{\sp{\sn x}}{\shptxt Box.\par}}{\shprslt Box.\par}}line.\par",
            "One line.\n\nBox.",
        ),
    ],
)
def test_the_text_is_what_a_word_processor_shows(read, body, text):
    document = read(HEAD + body + "}")
    assert (document.text, document.warnings) == (text, ())


@pytest.mark.parametrize(
    "unread",
    [
        *(rf"{{\{word} no}}" for word in ("v", "deleted", "cf1", "fs2")),
        r"{\super\chftn}{\footnote\pard\plain{\chftn} no\par}",
        r"{\*\footnote no}",
        r"{\headerl\pard no\par}",
        r"{\*\atnid X}{\*\annotation no}",
        r"{\field{\*\fldinst PAGE}{\fldrslt 12}}",
    ],
)
def test_what_is_hidden_or_generated_is_left_out_and_counted(read, unread):
    document = read(f"{HEAD}It is so {unread}.}}")
    assert (document.text, sum(document.omitted.values())) == ("It is so.", 1)


def test_the_documents_code_page_is_used(read):
    assert read(r"{\rtf1\ansi\ansicpg1253 \'ed\'e1\'e9}").text == "ναι"
    assert read(r"{\rtf1\mac caf\'8e}").text == "café"


def test_a_file_that_is_cut_short_gets_a_warning(read):
    document = read(HEAD + "It ends he")
    assert (document.text, document.warnings) == (
        "It ends he",
        ("unread part: the file is cut short",),
    )


@pytest.mark.parametrize(
    "head", [r"\ansicpg932\cocoartf2761", r"\ansicpg1251\cocoartf2", r"\ansicpg949"]
)
def test_an_ansi_font_is_in_windows_1252_whatever_the_locale(read, head):
    fonts = r"{\fonttbl\f0\fcharset0 Helvetica;\f1\fcharset128 Hiragino;}"
    found = read(rf"{{\rtf1\ansi{head}{fonts}\f0 It\'92s a caf\'e9. \f1 \'89\'4a}}")
    assert found.text == "It’s a café. 雨"


def test_chinese_in_a_font_that_claims_to_be_ansi_is_still_read(read):
    text = "".join(rf"\'{byte:x}" for byte in "今天下雨".encode("gbk"))
    assert read(rf"{{\rtf1\ansicpg936{{\fonttbl\f0\fcharset0 A;}}\f0 {text}}}").text == "今天下雨"
