import csv
import json
import random
import shlex
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from lxml import html

from samehand.formats.inputs.corpus import list_corpus, read_corpus
from samehand.formats.storage.files import LocalStorage
from samehand.pipeline import InputError, verify_case
from samehand.stylometry.evaluation.trials import draw_messages

BOTH = "verify", "--known", "chat.txt", "--questioned", "chat.txt"
ANN = "--known-sender", "Ann", "--questioned-sender", "Ann"
DATES = "--known-dates", "..2025-03-14", "--questioned-dates", "2025-03-15.."


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def said(writers):
    """A writer's messages, of 1 to 12 words."""

    def said(writer, work=0, count=40):
        rng, words = (
            random.Random(f"{writer} {work}"),
            writers.text(writer, work, 15 * count).split(),
        )
        return [" ".join(words[12 * n : 12 * n + rng.randint(1, 12)]) for n in range(count)]

    return said


def chat(day, **senders):
    """Their messages in turn, with a notice and a picture."""
    time, lines = datetime(2025, 3, day, 8), ["Messages are end-to-end encrypted."]
    for turn in zip(*senders.values(), strict=True):
        lines += [f"{name}: {text}" for name, text in zip(senders, turn, strict=True)]
    lines.append(f"{next(iter(senders))}: <Media omitted>")
    stamps = (time + timedelta(seconds=10 * n) for n in range(len(lines)))
    return "".join(f"{t:%d/%m/%Y, %H:%M} - {x}\n" for t, x in zip(stamps, lines, strict=True))


@pytest.fixture
def phone(said):
    """Ann chats with Bo. On the second day, somebody else writes as Ann."""
    days = chat(14, Ann=said(1), Bo=said(2)), chat(15, Ann=said(3), Bo=said(2, 1))
    Path("chat.txt").write_text("".join(days), "utf-8")
    return days


def verdict_of(samehand, *arguments):
    status, out, errors = samehand(*arguments, "--json")
    assert status == 0, errors
    return json.loads(out)


def test_a_chat_with_a_friend_gives_the_ratio_of_the_senders_messages_alone(samehand, said, phone):
    for name, text in zip(("first.txt", "second.txt"), phone, strict=True):
        Path(name).write_text(text, "utf-8")
    with zipfile.ZipFile("first.zip", "w") as archive:
        archive.writestr("_chat.txt", phone[0])
    alone = verify_case("\n".join(said(1)), "\n".join(said(3))).log10_lr
    dates = {"known_dates": "2025-03-14", "questioned_dates": "2025-03-15T08:00.."}
    senders = {"known_sender": "ann", "questioned_sender": "Ann"}
    apart = "verify", "--known", "first.zip", "--questioned", "second.txt"
    assert alone is not None
    assert [
        verdict_of(samehand, *apart, *ANN)["log10_lr"],
        verdict_of(samehand, *BOTH, *ANN, *DATES)["log10_lr"],
        verify_case(Path("chat.txt"), Path("chat.txt"), **senders, **dates).log10_lr,
        verify_case(*phone, **senders).log10_lr,
    ] == [alone] * 4


def test_read_shows_one_sender_and_lists_the_rest(samehand, said, phone):
    flags = "--sender", "Ann", "--dates", "2025-03-14"
    (found,) = verdict_of(samehand, "read", "chat.txt", *flags)["documents"]
    assert (found["sender"], found["messages"]) == ("Ann", 40)
    assert found["text"].startswith(said(1)[0])
    kinds = {each["kind"]: each["excerpts"] for each in found["left_out"]}
    assert {"attachments", "notices", "time stamps", "other dates"} < kinds.keys()
    assert kinds["other senders"] == []


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ((), "words); name one with --known-sender"),
        (("--known-sender", "Cy"), "no one sender called 'Cy'; its senders are "),
        (ANN[:2], "name one with --questioned-sender"),
        (ANN, "would be both known and questioned"),
        ((*ANN, *DATES[2:]), "would be both known and questioned"),
        ((*ANN, "--known-dates", "..2025-03-01"), "run from 2025-03-14 08:00 to 2025-03-15"),
        ((*ANN, "--known-dates", "14/03/2025"), "is no range of dates"),
        ((*ANN, "--column", "who=Von"), "'who' is no column to name"),
    ],
)
def test_refusals(refusal, phone, flags, cause):
    assert cause in refusal(*BOTH, *flags)


def test_a_sender_is_not_ignored_where_there_is_no_chat(refusal, writers):
    Path("a.txt").write_text(writers.text(1), "utf-8")
    assert "--sender has nothing to select" in refusal("read", "a.txt", "--sender", "Ann")


def test_dates_that_can_be_read_in_two_ways_are_not_guessed(samehand, refusal):
    Path("a.txt").write_text("03/04/25, 10:00 - Ann: first\n04/04/25, 10:00 - Ann: second\n")
    command = "read", "a.txt", "--dates", "2025-04-01.."
    assert "give --date-order" in refusal(*command)
    for order, text in (("dmy", "first\nsecond"), ("mdy", "second")):
        (found,) = verdict_of(samehand, *command, "--date-order", order)["documents"]
        assert found["text"].split() == text.split()


def test_a_problem_set_or_a_class_refuses_a_chat_by_its_senders(samehand, writers, phone):
    writers.pan_folder(Path("set"), 2)
    Path("set/EN001/unknown.txt").write_text(phone[0], "utf-8")
    samehand("verify", "set", "--out", "out")
    writers.corpus_folder(Path("earlier"), 4, words=300)
    writers.corpus_folder(Path("new"), 4, works=1, words=200)
    Path("new/writer0/work0.txt").write_text(phone[0], "utf-8")
    samehand("screen", "--known", "earlier", "--questioned", "new", "--out", "class")
    for folder in ("out", "class"):
        assert "messages of 2 senders" in Path(folder, "rejected.jsonl").read_text()
    with pytest.raises(InputError, match=r"Bo \(\d+ words\)"):
        verify_case(writers.text(1), phone[0])


def test_a_folder_that_is_one_export_is_one_text(samehand, phone):
    Path("export").mkdir()
    attached = "15/03/2025, 09:00 - Bo: minutes.txt (file attached)\n"
    Path("export/chat.txt").write_text(phone[0] + attached, "utf-8")
    Path("export/minutes.txt").write_text("Words of the committee.")
    (found,) = verdict_of(samehand, "read", "export", "--sender", "Ann")["documents"]
    assert found["messages"] == 40


@pytest.mark.parametrize("heading", ["From", "account_id", "author"])
def test_a_table_is_a_corpus_by_sender_that_loses_no_message(said, heading):
    sent = {f"s{writer}": said(writer, count=100) for writer in range(3)}
    with open("sms.csv", "w", newline="", encoding="utf-8") as stream:
        rows = [(name, own[n]) for n in range(100) for name, own in sent.items()]
        csv.writer(stream).writerows([(heading, "text"), *rows])
    listing, found = list_corpus(LocalStorage(), "sms.csv"), {name: [] for name in sent}
    for text in sorted(read_corpus(LocalStorage(), listing), key=lambda text: text.work):
        assert len(text.document.text.split()) > 150
        found[text.author] += text.document.text.split("\n")
    assert found == sent
    assert len(listing.entries) > len(sent)


def test_named_columns_serve_the_case_and_any_reference_that_has_them(samehand, said):
    rows = [(f"s{writer}", text) for writer in range(12) for text in said(writer, count=100)]
    for name, headings in (("de.csv", ("Von", "Inhalt")), ("en.csv", ("from", "text"))):
        with open(name, "w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows([headings, *rows])
    case = "verify", "--known", "de.csv", "--questioned", "de.csv"
    case += "--known-sender", "s0", "--questioned-sender", "s1"
    case += "--column", "sender=Von", "--column", "text=Inhalt"
    own = verdict_of(samehand, *case, "--reference", "de.csv", "--out", "out")
    assert own["reference"] == "corpus"
    assert verdict_of(samehand, *case, "--reference", "en.csv")["log10_lr"] == own["log10_lr"]
    assert verdict_of(samehand, "explain", "out", "de")["log10_lr"] == own["log10_lr"]


def test_a_group_chat_gives_candidates(samehand, said):
    senders = {f"s{writer}": said(writer, count=100) for writer in range(4)}
    Path("group.txt").write_text(chat(14, **senders), "utf-8")
    Path("note.txt").write_text("\n".join(said(2, 1)), "utf-8")
    command = "attribute", "--candidates", "group.txt", "--questioned", "note.txt", "--out", "out"
    assert samehand(*command)[0] == 0
    assert json.loads(Path("out/attributions.jsonl").read_text())["ranking"][0]["author"] == "s2"
    assert samehand("explain", "out", "note")[0] == 0


def test_a_group_chat_is_its_own_reference_and_validates_its_case(samehand, said, phone):
    others = {f"s{writer}": said(writer, count=170) for writer in range(4, 14)}
    # Ann's later messages are in neither side, and must not pass for a stranger's.
    later = chat(16, Ann=said(1, 5, count=170), **others)
    Path("chat.txt").write_text("".join([*phone, later]), "utf-8")
    Path("others.txt").write_text(
        "".join(
            line
            for line in Path("chat.txt").read_text("utf-8").splitlines(keepends=True)
            if "- Ann:" not in line
        ),
        "utf-8",
    )
    Path("case.yaml").write_text(
        "case_number: 1\nexaminer: E\npropositions: {same: One., different: Two.}\n"
        "exhibits: [{label: PHONE-1, file: chat.txt}]"
    )
    case = *BOTH, *ANN, *DATES[:3], "2025-03-15"
    flags = "--reference", "chat.txt", "--validate", "--case", "case.yaml", "--out", "out"
    found = verdict_of(samehand, *case, *flags)
    assert found["reference"] == "corpus"
    assert found["log10_lr"] == verdict_of(samehand, *case, "--reference", "others.txt")["log10_lr"]
    built, own = found["validation"]["built"], found["validation"]["case"]
    assert built["known_messages"] == built["questioned_messages"] == own["known_messages"] == 40
    assert built["questioned_words"] == pytest.approx(own["questioned_words"], rel=0.1)
    assert found["validation"]["performance"]["authors"] == 11

    page = html.parse("out/report.html").getroot()
    assert page.get_element_by_id("texts").text_content().count("PHONE-1") == 2
    command = shlex.split(page.get_element_by_id("command").text_content())
    assert verdict_of(samehand, *command[1:])["log10_lr"] == found["log10_lr"]
    again = verdict_of(samehand, "explain", "out", "chat", "--validate")
    assert again["validation"] == found["validation"]


def test_each_length_draws_the_nearest_unused_message():
    messages = ["a b c d e f", "a", "b c", "d e f", "g"]
    assert draw_messages(messages, [5, 1, 1]) == ["a b c d e f", "a", "g"]
    assert draw_messages(messages, [1] * 9) == messages
