import csv
import html
import io
import json
import quopri
import re
import textwrap
from urllib.parse import quote

import pytest

from samehand.stylometry.filtering.own_prose import ScannedText
from samehand.stylometry.text.cleaning import CleaningSettings, clean
from samehand.stylometry.text.repair import repaired

SOUND = (
    "I don’t think she’s coming, and we’ll have to manage the café’s reopening ourselves. "
    "“It’s nothing,” they told everybody yesterday, though I’d understood something different.\n\n"
    "Afterwards the committee couldn’t remember whether anybody had telephoned the señora, "
    "which wasn’t surprising, considering everything that happened throughout that afternoon."
)
TYPED = SOUND.translate(str.maketrans("’“”", '\'""'))


def own(text):
    return ScannedText(clean(text, CleaningSettings())[0]).prose().text


def as_cell(text):
    sheet = io.StringIO()
    csv.writer(sheet).writerow([text])
    return sheet.getvalue()


def hyphenated(text, line_end):
    return re.sub(r"\b([a-z]{4})([a-z]{5,})", rf"\1-{line_end}\2", text)


DAMAGED = {
    "read as Windows-1252": SOUND.encode().decode("cp1252", "replace"),
    "read as Windows-1252, a byte lost": SOUND.encode().decode("cp1252", "ignore"),
    "read as Latin-1": SOUND.encode().decode("latin-1"),
    "read as Latin-1 twice": SOUND.encode().decode("latin-1").encode().decode("latin-1"),
    "read as Mac OS Roman": SOUND.encode().decode("mac-roman"),
    "read as code page 437": SOUND.encode().decode("cp437"),
    "entities escaped twice": html.escape(html.escape(TYPED)),
    "numbered entities": SOUND.encode("ascii", "xmlcharrefreplace").decode(),
    "quoted-printable": quopri.encodestring(SOUND.encode()).decode(),
    "quoted-printable Windows-1252": quopri.encodestring(SOUND.encode("cp1252")).decode(),
    "quoted-printable with CRLF": quopri.encodestring(TYPED.encode())
    .decode()
    .replace("\n", "\r\n"),
    "percent escapes": quote(SOUND),
    "slashes before quotes": re.sub("(['\"])", r"\\\1", TYPED),
    "JSON": json.dumps(SOUND)[1:-1],
    "bytes": repr(SOUND.encode())[2:-1],
    "literal line feeds": SOUND.replace("\n", r"\r\n"),
    "a sheet's line ends": SOUND.replace("\n", "_x000D_\n"),
    "question marks": re.sub("[’“”]", "?", SOUND),
    "three question marks": SOUND.replace("’", "???"),
    "replacement characters": re.sub("[’“”]", "\ufffd", SOUND),
    "CSV": as_cell(TYPED),
    "doubled quotes": TYPED.replace('"', '""'),
    "hyphens at line ends": hyphenated(SOUND, "\n"),
    "hyphens at former line ends": hyphenated(SOUND, " "),
    "tags": SOUND.replace("\n\n", "<br /><br />").replace("coming", "<i>coming</i>"),
    "forum tags": SOUND.replace("coming", "[b]coming[/b]"),
    **{
        f"wrapped at {width}": "\n\n".join(textwrap.fill(p, width) for p in SOUND.split("\n\n"))
        for width in (30, 60, 72, 80)
    },
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_text_gives_the_sound_one(damage):
    assert own(DAMAGED[damage]) == TYPED.replace("\n\n", "\n")


@pytest.mark.parametrize(
    ("text", "wrong"),
    [("Привет, как дела?", "cp1251"), ("Καλημέρα σας", "latin-1"), ("今天天气很好", "latin-1")],
)
def test_mojibake_is_undone_in_any_script(text, wrong):
    assert repaired(text.encode().decode(wrong)) == text


def test_elisions_get_their_apostrophes_back():
    assert repaired("C?est l?heure qu?il aime. Où?ici") == "C'est l'heure qu'il aime. Où?ici"


@pytest.mark.parametrize(
    "text",
    [
        SOUND,
        "really?so what?i dont know?? ok?u there",
        "« Voilà » dit-il, « un café »… IRMÃ, NÃO! Daß’s süß» war",
        r"Open C:\new\table.txt, or type '\n' and \t there \o/ ¯\_(ツ)_/¯",
        r"So $\nabla x = \alpha$ and \textbf{more}",
        "x=20 and y=30, 100%25 sure, a=b =) =D",
        'An empty string is "" and so is "" here, unlike "this"',
    ],
)
def test_sound_text_is_not_repaired(text):
    assert repaired(text) == text


@pytest.mark.parametrize(
    "habit",
    [
        "gonna b l8 sry\nok\nwhere r u now, i waited for ages\ncoming 😂👍🏽\n#late again",
        "The wind came down across the moor\nAnd shook the latch upon the door\n"
        "While all the house lay fast asleep\nAnd shadows gathered dark and deep",
        "family 👨‍👩‍👧 time‼ see u @5pm or @ home",
        "Paste the URL here, and CALL THIS NUMBER IF it fails",
        "It cost 1,250,000 in 1998, or 3.14159 each",
        "你好，吃了吗？没有！ 等下～\n好的（真的）\n我们 明天 再说吧, ok?",
        "ฉันทำกับข้าว แต่แม่ไปตลาด ชีวิตสะดวกขึ้นมาก",
    ],
)
def test_habits_stay(habit):
    assert own(habit) == habit


def test_a_hyphen_typed_for_a_dash_joins_no_words():
    text = "I left- and it rained- and so I ran- the bus had gone and the shop was shut"
    assert "leftand" not in own(text) and "ranthe" not in own(text)


def test_spaces_between_all_chinese_characters_are_a_programs():
    assert own(" ".join("今天天气很好，我们去公园。")) == "今天天气很好，我们去公园。"


@pytest.mark.parametrize(
    "frame",
    ["{} look at {} - or ask {}, or ring {}.\nbye", "{} 请看{}然后写给{}或者打{}吧\n再见"],
)
def test_addresses_and_their_stand_ins_are_cleaned_alike(frame):
    real = "@jo_99", "https://example.org/a--b?c=1%20d%20e", "jo@example.org", "+44 7700 900123"
    left = own(frame.format(*real))
    assert left == own(frame.format("@user", "URL", "EMAIL", "NUMBER"))
    assert re.findall(r"\w+", left) == re.findall(r"\w+", frame.format(*[""] * 4))


def test_an_address_in_angle_brackets_leaves_none():
    assert own("Ask <jo@example.org> or <https://example.org> now") == "Ask or now"
    assert own("Ask <EMAIL> or <URL> now") == "Ask or now"


@pytest.mark.parametrize("removed", ["@jo_99", "www.example.org/a", "URL", "NUMBER", "[NAME]"])
@pytest.mark.parametrize(
    ("frame", "left"),
    [
        ("I asked {0}, who saw {0}. Was it {0}?", "I asked, who saw. Was it?"),
        ("Thanks, {0}, {0} {0}! See this: {0}.", "Thanks! See this."),
        ("{0}: good idea. {0}. Really", "good idea. Really"),
        ('It works ({0} says so) as "{0} on {0}" does ({0}).', 'It works (says so) as "on" does.'),
        ("Merci {0} ! Tu vois {0} ?", "Merci ! Tu vois ?"),
    ],
)
def test_a_removed_address_leaves_no_stray_space_or_mark(removed, frame, left):
    assert own(frame.format(removed)) == left
