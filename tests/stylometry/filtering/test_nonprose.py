import pytest

from benchmarks.everyday import traps
from samehand.stylometry.filtering.own_prose import ScannedText

PROSE = {
    "chat": "lol ok\nu there?? =) ^_^\nbrb 5 mins\nomg thx <3 :D\nidk tbh... c u @ 8 pls txt me\n"
    "haha no way =P\nk\nsrsly tho thats gr8",
    "dialogue": "ANN: Is it late? BOB: Very. ANN: Go home, then. BOB: No. ANN: Why not? "
    "BOB: Rain. ANN: Take my coat. BOB: Never.",
    "verse": "The mill is still,\nThe wheel is dry,\nRoll on, old river, roll on by.\n"
    "The miller's gone,\nAnd so am I,\nRoll on, old river, roll on by.\n"
    "The roof lets in\nA patch of sky,\nRoll on, old river, roll on by.",
    "bullets": "- We met on 3 May.\n- Nobody had read the plan.\n- Costs rose by 12%.\n"
    "1. Ask the bank.\n2. Tell Maria Lopez.\n3. Wait a week.",
    "figures": "Sales rose 3.5 percent to 1,204 million in 1996 from 1,163 million in 1995, and "
    "profit fell to 41 million, or 12 cents a share, from 58 million, or 17 cents.",
    "citing": "As Alder (2004) and Brandt (2011) showed, people stay put (Castell, 1998; Dunmore, "
    "2016), although in Leeds, Bristol, York, and Hull the pattern changed after 1990.",
    "colons": "There was one rule: wait: watch: say nothing.",
    "times": "We left at 9:15 and reached the hut by 11:40, ate at 12:30, and were down at 16:05.",
    "capitals": "I SAID THAT WE SHOULD SELECT ONE FROM EACH GROUP, IN ORDER, AND SET A LIMIT, BUT "
    "NOBODY WOULD JOIN IN, SO WHERE DOES THAT LEAVE US?",
    "german": "Die Rechtschreibprüfung durchsucht selbstverständlich sämtliche Geschäftsberichte, "
    "doch nichts schützt vor Schriftstücken, deren Wortschatz höchst zweifelhaft erscheint.",
    "latin": "Agricola cum filio in agro laborat, sed non est laetus, quod aqua deest. "
    "Itaque ad flumen eunt, ut in umbra sedeant, nec quis eos ab opere vocat.",
}


@pytest.mark.parametrize("kind", traps.NOT_PROSE)
def test_next_to_nothing_is_left_of_what_is_not_prose(cleaned, kind):
    for seed in range(3):
        assert len(ScannedText(cleaned(traps.not_prose(kind, 200, seed)), "en").prose().text) < 5


@pytest.mark.parametrize("kind", ["java", "table", "log", "lorem ipsum", "references"])
def test_the_prose_around_it_stays(essays, cleaned, kind):
    text = (
        ScannedText(cleaned(f"{essays[0]}\n{traps.not_prose(kind, 80)}\n{essays[1]}")).prose().text
    )
    assert text.startswith(essays[0][:-10]) and text.endswith(essays[1][20:])
    assert len(text.split()) <= len(f"{essays[0]} {essays[1]}".split()) + 6


@pytest.mark.parametrize("kind", PROSE)
def test_unusual_prose_stays(cleaned, kind):
    text = cleaned(PROSE[kind])
    assert ScannedText(text).prose() == (text, [], "")


def test_a_chat_loses_its_stamps_and_keeps_its_lines(cleaned):
    lines = ["are you up", "yes", "come down then", "in a bit", "ok"]
    chat = "\n".join(f"03/04/2021, 10:3{n} - Jo Park: {line}" for n, line in enumerate(lines))
    assert ScannedText(cleaned(chat)).prose().text == "\n".join(lines)


def test_a_cover_sheet_goes_and_the_first_sentence_stays(essays, cleaned):
    sheet = "Full name: Ana de Sousa\nStudent ID: 2291\nModule: HIS204\nTutor: Dr Okoro\n"
    prose = ScannedText(cleaned(sheet + essays[0])).prose()
    assert prose.text == essays[0]
    assert [cut.reason for cut in prose.cuts] == ["form fields"]


def test_placeholders_go_and_asides_stay():
    prose = ScannedText("I am *FIRST_NAME*, from [CITY], and <NAME> is *so* tall [sic].").prose()
    assert prose.text == "I am, from, and is *so* tall [sic]."
    assert [(cut.reason, cut.words) for cut in prose.cuts] == [("placeholders", 3)]
