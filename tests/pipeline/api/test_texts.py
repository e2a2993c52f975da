"""Reading a mixed folder, marking what is left out, and a user's changes in every job."""

import csv
import doctest
import zipfile

import pytest

from samehand import pipeline
from samehand.formats.documents import saved
from samehand.pipeline import InputError, SavedText, mark_text, read_texts
from samehand.pipeline.api import marking, names

QUOTATION = "> The harbour was never meant for ships of that size, as the engineers well knew."
SPANISH = (
    "Cuando llegamos al puerto ya era de noche y no quedaba nadie en la calle. Mi hermana quería "
    "volver a casa, pero yo le dije que teníamos que esperar hasta la mañana siguiente. Al final "
    "encontramos una pensión muy pequeña cerca de la estación y allí pasamos la noche."
)
ENGLISH = (
    "We reached the harbour after dark, and there was nobody left in the street. My sister wanted "
    "to go home, but I told her that we would have to wait until the morning. In the end we found "
    "a very small guest house near the station, and that is where we spent the night. It rained "
    "until dawn, and neither of us could sleep for the noise of the boats knocking at the quay."
)


def folder_of(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            with zipfile.ZipFile(path / name, "w") as archive:
                for inner, text in content.items():
                    archive.writestr(inner, text)
        else:
            (path / name).write_text(content, "utf-8")
    return path


def whose(found):
    rows = (each for each in found["texts"] if each["text"])
    return sorted((each["group"], (each["identity"] or {}).get("name")) for each in rows)


def chat(*senders):
    return "".join(
        f"{day}/03/2025, 10:00 - {sender}: {ENGLISH[day:]}\n"
        for day in range(13, 19)
        for sender in senders
    )


def saved_as(path, text):
    path.write_text(text.model_dump_json(), "utf-8")
    return path


@pytest.mark.parametrize("module", [saved, marking, names])
def test_the_examples_hold(module):
    result = doctest.testmod(module)
    assert result.attempted and not result.failed


def test_each_download_is_a_group_and_each_unreadable_file_is_named(tmp_path):
    moodle = {
        f"{name}_7{n}_assignsubmission_file/essay.txt": ENGLISH for n, name in enumerate("AB")
    }
    broken = {"C_79_assignsubmission_file/essay.docx": "PK\x03\x04", "C_79_x/photo.png": ""}
    found = read_texts(folder_of(tmp_path, {"Week 1.zip": moodle, "Week 2.zip": moodle | broken}))
    assert whose(found) == [("Week 1", "A"), ("Week 1", "B"), ("Week 2", "A"), ("Week 2", "B")]
    faults = {each["path"]: each["fault"] for each in found["texts"] if not each["text"]}
    assert sorted(faults) == [f"Week 2/{name}" for name in sorted(broken)]
    assert str(tmp_path) not in "".join(faults.values())


@pytest.mark.parametrize("wrapper", ["", "Case 12/"])
def test_a_letter_a_chat_and_a_table_are_each_read_in_their_way(tmp_path, wrapper):
    files = {"letter.txt": ENGLISH, "chat.txt": chat("Ann", "Bo"), "notes.txt": ENGLISH * 40}
    files["form.csv"] = f'Wer;Antwort\nCy;"{ENGLISH}"\nDi;"{SPANISH}"\n'
    folder = folder_of(tmp_path, {wrapper + name: text for name, text in files.items()})
    found = read_texts(folder)
    assert found["tables"] == [{"path": f"{wrapper}form.csv", "headings": ["Wer", "Antwort"]}]
    (export,) = found["chats"]
    assert [(s["name"], s["messages"], s["last"]) for s in export["senders"]] == [
        ("Ann", 6, "2025-03-18"),
        ("Bo", 6, "2025-03-18"),
    ]
    columns = {f"{wrapper}form.csv": {"text": "Antwort", "sender": "Wer"}}
    found = read_texts(folder, names=[], columns=columns)
    assert {name for _, name in whose(found)} == {"Ann", "Bo", "Cy", "Di", "letter", "notes"}
    later = pipeline.read_sender(folder / export["path"], "Bo", dates="2025-03-17..")
    assert later.text.splitlines() == [ENGLISH[17:].strip(), ENGLISH[18:].strip()]


def test_folders_name_people_unless_they_are_said_to_be_groups(tmp_path):
    files = {f"{week}/{name}.txt": ENGLISH for week in ("One", "Two") for name in ("Ann", "Bo")}
    folder = folder_of(tmp_path, files)
    assert {name for _, name in whose(read_texts(folder))} == {"One", "Two"}
    found = whose(read_texts(folder, names=[], folders_are_groups=True))
    assert found == [("One", "Ann"), ("One", "Bo"), ("Two", "Ann"), ("Two", "Bo")]


def test_a_saved_text_gives_its_files_verdict_name_and_hash(tmp_path, writers):
    files = {f"{n}.md": f"{writers.text(1, n)}\n{QUOTATION}\n" for n in range(3)}
    folder = folder_of(tmp_path / "in", files)
    copies = [
        saved_as(tmp_path / f"{n}.samehand", each["text"])
        for n, each in enumerate(read_texts(folder)["texts"])
    ]
    originals = sorted(folder.iterdir())
    verdict = pipeline.verify_case(copies[:2], copies[2])
    assert verdict == pipeline.verify_case(originals[:2], originals[2])
    assert verdict.documents[0]["omitted"]


def test_a_damaged_or_later_saved_text_is_refused_by_name(tmp_path, writers):
    (tmp_path / "a.samehand").write_text('{"format": 2, "name": "a", "text": "b"}')
    with pytest.raises(InputError, match=r"a\.samehand: is no saved text.*format"):
        pipeline.verify_case(writers.text(1), tmp_path / "a.samehand")


def test_a_footnote_is_set_apart_whole(tmp_path):
    note = ENGLISH.replace("harbour", "port")
    folder = folder_of(tmp_path, {"a.md": f"{ENGLISH}[^1]\n\n[^1]: {note}\n"})
    (found,) = read_texts(folder)["texts"]
    assert note in [each.passage for each in found["text"].set_apart]


@pytest.mark.parametrize("words", [0, 12_000])
def test_each_passage_is_marked_with_its_own_reason(writers, words):
    prompt = "Describe a journey that went wrong, and say what you would do differently next time."
    body = writers.text(3, words=words or 200)
    text = "\n\n".join([prompt, ENGLISH, QUOTATION, body, SPANISH, "That was all that we did."])
    marked = mark_text(SavedText(name="a", text=text), ignore=[prompt])
    found = {text[each["start"] : each["end"]]: each for each in marked["left_out"]}
    assert list(found) == [prompt, QUOTATION, SPANISH]
    assert [each["can_be_put_back"] for each in found.values()] == [False, True, True]
    assert "quotation" in found[QUOTATION]["reason"] and found[SPANISH]["reason"].endswith(": es")


@pytest.fixture
def changed(writers):
    """A text as it is, the same with three changes, and how many words those add."""
    body = "\n\n".join([ENGLISH, QUOTATION, writers.text(1, "q"), SPANISH, "That was all of it."])
    changes = [
        {"action": action, "passage": passage, "start": body.index(passage), "reason": "agreed"}
        for action, passage in [("put back", QUOTATION), ("put back", SPANISH)]
    ]
    changes.append({"action": "left out", "passage": ENGLISH, "start": 0})
    gain = len(QUOTATION.split()) - 1 + len(SPANISH.split()) - len(ENGLISH.split())
    plain = SavedText(name="plain", text=body)
    return plain, SavedText(name="changed", text=body, changes=changes), gain


def test_changes_reach_a_verdict_and_are_among_its_warnings(tmp_path, writers, changed):
    plain, edited, gain = changed
    before, after = (
        pipeline.verify_case(writers.text(1), saved_as(tmp_path / f"{each.name}.samehand", each))
        for each in (plain, edited)
    )
    assert after.documents[-1]["words"] == before.documents[-1]["words"] + gain
    assert after.documents[-1]["words"] == mark_text(edited)["words"]
    recorded = [each for each in after.warnings if each.startswith("changed by the user")]
    assert len(recorded) == 3 and "was put back (agreed)" in "".join(recorded)


def test_changes_reach_a_screening_an_attribution_and_a_collection(tmp_path, writers, changed):
    _, edited, _ = changed
    edited.properties = {"author": "Someone Else"}
    asked, words = saved_as(tmp_path / "q.txt.samehand", edited), mark_text(edited)["words"]
    corpus = writers.corpus_folder(tmp_path / "corpus", 2, works=2, words=300)
    with (tmp_path / "hand-ins.csv").open("w", newline="") as stream:
        rows = [["author", "path"], ["writer1", asked.name], ["writer0", "other.txt"]]
        csv.writer(stream).writerows(rows)
    (tmp_path / "other.txt").write_text(writers.text(0, "q"), "utf-8")

    screened = pipeline.screen(corpus, tmp_path / "hand-ins.csv", tmp_path / "screen")
    (row,) = (each for each in screened["screening"] if each["author"] == "writer1")
    assert (row["document"], row["words"], row["properties"]) == ("q.txt", words, edited.properties)
    assert pipeline.attribute(corpus, asked, tmp_path / "who")["attributions"][0]["words"] == words
    grouped = pipeline.cluster(tmp_path / "hand-ins.csv", tmp_path / "groups")["clusters"]
    assert [each["words"] for each in grouped if each["id"] == "q.txt"] == [words]


def test_habits_are_those_of_the_report(writers):
    known, questioned = (
        f"{writers.text(2, n)} Whilst it rained we sat, whilst they ran." for n in "ab"
    )
    found = pipeline.case_habits(known, questioned)
    assert "whilst" in [each["term"] for each in found["shared"]]
    (term,) = pipeline.case_habits(known, questioned, search=["rain*"])["searched"]
    (same,) = pipeline.search_case("rain*", known, questioned)
    assert term == {"description": "“rain*”", **same} and same["known"]["times"]


def test_a_split_name_is_not_matched_but_an_id_is():
    canvas = {"name": "leeann", "system": "Canvas", "id": "71"}
    people = {1: [{"name": "Bo Chen"}], 2: [{"name": "Bo Chen"}], 3: [canvas]}
    found = pipeline.match_names([{"name": "Bo Chen"}, canvas | {"name": "smithann"}], people)
    assert [(each["person"], each["may_be"]) for each in found] == [(None, [1, 2]), (3, [])]
