from samehand.stylometry.explanation.concordance import MAX_LINES, Side
from samehand.stylometry.text.cleaning import canonical


def test_a_line_names_its_document_and_stays_inside_it():
    side = Side([("a.txt", "It ends upon"), ("b.txt", "upon a start")])
    assert [(line.document, *line.example) for line in side.lines([(8, 12), (13, 17)])] == [
        ("a.txt", "It ends ", "upon", ""),
        ("b.txt", "", "upon", " a start"),
    ]


def test_a_line_does_not_join_two_messages():
    side = Side([("chat", "see you at six\nok then\nbring the keys")])
    assert side.lines(side.find("ok"))[0].example == ("", "ok", " then")


def test_many_lines_are_taken_from_all_over():
    side = Side([("", " ".join(f"{n:03d}" for n in range(100)))])
    lines = side.lines([(4 * n, 4 * n + 3) for n in range(100)])
    assert [int(line.example.match) for line in lines] == list(range(0, 100, 100 // MAX_LINES))


def test_lines_are_quoted_as_they_were_typed():
    typed = "An ice - breaker won’t sink… "
    side = Side([("", canonical(typed + "Oars do."))], [typed + "Oars do."])
    lines = side.lines([span for find in ("—", "won't", r"\.{3}") for span in side.find(find)])
    assert [line.example.match for line in lines] == ["-", "won’t", "…"]
    assert {"".join(line.example) for line in lines} == {typed + "Oars do"}
