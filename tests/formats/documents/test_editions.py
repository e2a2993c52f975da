"""Plays and editions give their author's words, whether or not they have markup."""

import textwrap

import pytest

SPEECHES = [
    ("Warden", "Who left the gate open? I asked you twice."),
    ("Mrs. Cook", "No. I was in the kitchen all the morning, and nobody came by."),
    ("Warden", "Then the geese let themselves out, I suppose."),
    ("First Boy", "They can, sir. I have seen them do it."),
    ("Mrs. Cook", "There, you hear him."),
    ("Warden", "I hear him. Enter it in the book, and fetch them home."),
]
WORDS = " ".join(speech for _, speech in SPEECHES).split()
OPENING = "THE GEESE\nA comedy\n\nDRAMATIS PERSONAE\n\nWARDEN, an old man.\nMRS. COOK.\n\n"
OPENING += "ACT I\n\nSCENE I. A yard.\n\nIt is early, and the gate stands open.\n\n"


def play(form, between="\n\n", direction="[Exit, slowly.]"):
    lines = [form.format(name=n, NAME=n.upper(), speech=speech) for n, speech in SPEECHES]
    lines[2:2] = [direction]
    lines[4:4] = ["SCENE II", "The same, an hour later."]
    return OPENING + between.join(lines) + "\n\nCURTAIN\n"


@pytest.mark.parametrize("between", ["\n\n", "\n"])
@pytest.mark.parametrize(
    "form",
    [
        "{NAME}. {speech}",
        "{NAME}: {speech}",
        "{NAME}.\n{speech}",
        "    {NAME}\n  {speech}",
        "{NAME}\t{speech}",
        "{NAME} (turning round). {speech}",
        "{NAME}, à part.\n{speech}",
        "{NAME}.—{speech}",
        "{NAME}. [_Aside._] {speech}",
        "{name}. {speech}",
        "{name}: {speech}",
        "{name}.\n{speech}",
        "  _{name}._ {speech}",
    ],
)
def test_a_plain_play_gives_its_speeches(read, form, between):
    document = read(play(form, between), "a.txt")
    assert (document.text.split(), list(document.omitted)) == (WORDS, ["stage text"])


@pytest.mark.parametrize(
    "direction", ["Enter a Boy, running.", "(He sits\ndown.)", "_They wait._", "[Exeunt."]
)
def test_stage_directions_go(read, direction):
    assert read(play("{NAME}. {speech}", direction=direction), "a.txt").text.split() == WORDS


def test_a_play_gives_the_same_words_as_text_tei_and_a_web_page(read, tei):
    speeches = "".join(f"<sp><speaker>{n}</speaker><p>{text}</p></sp>" for n, text in SPEECHES)
    page = "<html><p>" + play("{NAME}. {speech}").replace("\n\n", "<p>")
    assert read(tei(speeches)).text == read(play("{NAME}: {speech}")).text == read(page).text


def test_a_plain_play_s_prologue_and_epilogue_are_read(read):
    text = play("{NAME}. {speech}").replace("ACT I", "PROLOGUE\n\nSit down.\n\nACT I")
    text += "\nEPILOGUE.\n\nGo home.\n"
    assert read(text, "a.txt").text.split() == ["Sit", "down.", *WORDS, "Go", "home."]


def test_a_scene_with_no_heading_is_known_by_its_directions(read):
    scene = "".join(f"{name}: {speech}\n" for name, speech in SPEECHES) + "(They go out.)\n"
    assert read(scene, "a.txt").text.split() == WORDS


def test_a_chinese_play_loses_its_labels(read):
    lines = [
        "老王：门是谁开的？",
        "小李（低头）：不是我。",
        "老王：那就是鹅自己开的。",
        "小李：它们会开。",
    ]
    found = read("第一幕\n" + "\n".join(lines), "a.txt").text
    assert found.split() == ["门是谁开的？", "不是我。", "那就是鹅自己开的。", "它们会开。"]


NARRATIVE = textwrap.fill("The road went on past the mill, and we went with it. " * 60)


@pytest.mark.parametrize(
    "text",
    [
        "Monday. It rained.\n\nTuesday. It did not.\n\n" * 3,
        "FROM: a\nTO: b\nSUBJECT: c\n\nYes.\n\n" * 3,
        "QUESTION: Why?\n\nANSWER: Because.\n\n" * 3,
        "".join(f"{town}\nPrices rose.\n" for town in ["ELY", "RYE", "AYR", "WICK", "LOOE"] * 2),
        f"{NARRATIVE}\n\n{play('{NAME}. {speech}')}\n\n{NARRATIVE}",
    ],
    ids=["diary", "mail", "questions", "report", "novel with a scene"],
)
def test_what_is_no_play_stays_whole(read, text):
    assert read(text, "a.txt").text == text


def test_tei_s_prologues_epilogues_and_outlying_speeches_are_read(read, tei):
    def speech(text):
        return f"<sp><speaker>A.</speaker><l>{text}</l></sp>"

    front = (
        "<front><castList><castItem>A</castItem></castList>"
        f'<div type="introduction"><p>He says:</p>{speech("Quoted.")}</div>'
        '<div type="dedication"><p>To my lord.</p></div>'
        "<prologue><head>Prologue</head><l>One.</l></prologue>"
        f"<div><div><head>Before</head><stage>A room.</stage>{speech('Two.')}</div></div></front>"
    )
    back = b'<back><div type="epilogue"><p>Four.</p></div><div><p>Notes.</p></div></back></text>'
    found = read(tei(speech("Three."), front).replace(b"</text>", back))
    assert found.text.split() == ["One.", "Two.", "Three.", "Four."]


def test_aozora_s_readings_notes_and_colophon_go(read):
    rule = "-" * 55
    source = (
        f"峠\n作者\n\n{rule} \n【テキスト中に現れる記号について】\n\n《》：ルビ\n{rule}\n\n"
        "［＃ここから２字下げ］\n古い｜峠道《とうげみち》を※［＃「てへん＋劣」、第3水準1-84-77］ぎ、"
        "ＡＢ《エービー》と※［＃「口＋世」、U+546D、12-3］く［＃「く」に傍点］。\n\n底本：「峠」\n入力：某\n"
    )
    document = read(source.encode("cp932"), "a.txt")
    assert document.text == "古い峠道を挘ぎ、ＡＢと呭く。"
    assert set(document.omitted) == {"front and back matter", "editor's text", "reading aids"}


def test_chinese_titles_in_the_same_brackets_stay(read):
    assert read("他读过《红楼梦》。", "a.txt").text == "他读过《红楼梦》。"
