import pytest

from samehand.formats.documents import decode_document
from samehand.stylometry.tasks.segmenting.sections import Sections
from samehand.stylometry.text.headings import divisions_in

PROSE = "The tide had turned by then, and nobody on the quay would say so. " * 3


def cited(source, name, *words):
    document = decode_document(source.encode(), name)
    return [tuple(Sections(document).at(document.text.index(word))) for word in words]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("CHAPTER XIV. The Flood", ["Chapter XIV"]),
        ("## Chapter twenty-one", ["Chapter Twenty-one"]),
        ("PART ONE The Quay", ["Part One"]),
        ("Zweites Kapitel.", ["Zweites Kapitel"]),
        ("3.  Akt--Am Hafen", ["3. Akt"]),
        ("Глава 7", ["Глава 7"]),
        ("ACTE II, SCÈNE PREMIÈRE.", ["Acte II", "Scène Première"]),
        ("第一一七回　海边", ["第一一七回"]),
        ("第二幕 第一場", ["第二幕", "第一場"]),
        ("第二回合他就输了。", []),
        ("Chapter 3 was the hardest to write.", []),
        ("Part of the roof fell.", []),
    ],
)
def test_a_heading_names_its_divisions(line, names):
    assert [name for _, name in divisions_in(line)] == names


def test_chapters_nest_in_books_and_the_contents_are_none():
    contents = "Chapter 1. Ebb\nChapter 2. Flood\n"
    wrapped = "He had never read as far as\nChapter Nine, he said."
    parts = [contents, f"Preface. {PROSE}", "BOOK I", "Chapter 1. Ebb", PROSE, wrapped, "Gulls."]
    parts += ["BOOK II", "Chapter 2. Flood", f"Rain. {PROSE}"]
    assert cited("\n\n".join(parts), "novel.txt", "Preface", "Gulls", "Rain") == [
        ("", 3),
        ("Book I, Chapter 1", 4),
        ("Book II, Chapter 2", 1),
    ]


@pytest.mark.parametrize(("length", "section"), [(30, "2"), (5, "")])
def test_bare_numbers_are_chapters_unless_they_are_as_close_as_pages(length, section):
    text = f"1\n\n{PROSE * length}\n\n2\n\nGulls. {PROSE * length}"
    assert cited(text, "novel.txt", "Gulls")[0][0] == section


def test_tei_gives_its_acts_and_scenes_and_the_editions_line_numbers():
    play = """<TEI><text><body><div type="act" n="2">
    <div type="scene"><sp><speaker>Ann</speaker><lg><l>The tide is out,</l>
      <l><stage>Aside</stage></l> <l part="I">The gulls are in.</l></lg></sp>
      <sp><speaker>Bo</speaker><l part="F">So soon?</l><l>Then row.</l></sp></div>
    <div type="scene"><sp><l n="2.2.40">A lamp is lit,</l><l>And burns.</l></sp></div></div>
    <div type="act"><head>Last Act.</head><sp><p>Good night.</p></sp></div></body></text></TEI>"""
    assert "The tide is out,\nThe gulls are in." in decode_document(play.encode(), "a.xml").text
    assert cited(play, "a.xml", "gulls", "soon", "row", "burns", "night") == [
        ("Act 2, Scene 1", 2),
        ("Act 2, Scene 1", 2),
        ("Act 2, Scene 1", 3),
        ("Act 2, Scene 2", 41),
        ("Last Act", 1),
    ]


def test_a_plain_play_keeps_its_places_though_its_headings_are_left_out():
    talk = "ANN. The tide is out,\nThe boats are in.\n\nBO. Then row.\n\n" * 4
    play = f"ACT I. SCENE 1. A quay.\n\n{talk}SCENE 2.\n\n{talk}ANN. Gulls!\n\n"
    play += "EPILOGUE\n\nGood night,\nAnd thanks."
    assert cited(play, "play.txt", "tide", "Gulls", "thanks") == [
        ("Act I, Scene 1", 1),
        ("Act I, Scene 2", 13),
        ("Epilogue", 2),
    ]


def test_a_poem_is_marked_by_round_lines():
    poem = "\n".join("A gull, a mast" + "\n" * (line % 4 == 3) for line in range(45))
    sections = Sections(decode_document(poem.encode(), "poem.txt"))
    assert sections.is_verse
    assert [name for _, name in sections.round_lines()] == [str(n) for n in range(5, 50, 5)]
