import mailbox

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.formats.inputs.corpus import list_corpus, read_corpus
from samehand.formats.storage.files import LocalStorage

MESSAGES = [
    "From: Clerk <Clerk@Example.org>\nMessage-ID: <1@x>\n\nOne.\n\nFrom here on.\n> No.\n",
    "From: Office, Parish <office@example.org>\nSubject: x\n\nTwo.\n",
    "From: clerk at example.org (Clerk)\nSubject: x\n\nThree.\n",
    "From: Office via Works <list@example.org>\nReply-To: office@example.org\n\nFour.\n",
    "From: Clerk <Clerk@Example.org>\nMessage-ID: <1@x>\n\nOne.\n\nFrom here on.\n> No.\n",
    "From: office@example.org\nAuto-Submitted: auto-replied\n\nAway.\n",
    "Subject: a draft\nTo: x\n\nNobody's.\n",
]
EXPECTED = [
    ("clerk@example.org", "One.\n\nFrom here on."),
    ("clerk@example.org", "Three."),
    ("office@example.org", "Four."),
    ("office@example.org", "Two."),
]


def texts(path):
    listing = list_corpus(LocalStorage(), str(path))
    read = list(read_corpus(LocalStorage(), listing))
    assert len({text.work for text in read}) == len({text.document.name for text in read})
    return sorted((text.author, text.document.text) for text in read), listing.notes


def filled(box, messages=MESSAGES):
    for message in messages:
        box.add(message)
    box.close()


def assert_read_by_sender(path):
    found, notes = texts(path)
    assert found == EXPECTED
    for cause, note in zip(["automatic", "copies", "lack of an author"], notes, strict=True):
        assert note.startswith("1 ") and cause in note


@pytest.mark.parametrize("name", ["all.mbox", "Sent", "Sent.mbox/mbox"])
def test_an_mbox_is_a_corpus_by_sender(tmp_path, zipped, name):
    path = tmp_path / "in" / name
    path.parent.mkdir(parents=True)
    filled(mailbox.mbox(path))
    (tmp_path / "a.zip").write_bytes(zipped({name: path.read_bytes().replace(b"\n", b"\r\n")}))
    for each in (path, tmp_path / "in", tmp_path / "a.zip"):
        assert_read_by_sender(each)


def test_a_maildir_and_its_folders_are_a_corpus_by_sender(tmp_path):
    top = mailbox.Maildir(tmp_path / "mail")
    filled(top.add_folder("Sent"), MESSAGES[:3])
    filled(top, MESSAGES[3:])
    assert_read_by_sender(tmp_path / "mail")


def test_saved_messages_go_by_sender_unless_their_paths_name_authors(write):
    root = write({f"flat/{n}.eml": message for n, message in enumerate(MESSAGES)})
    assert_read_by_sender(f"{root}/flat")
    write({"named/ash/1.eml": MESSAGES[1], "named/elm/1.eml": MESSAGES[1]})
    assert texts(f"{root}/named") == ([("ash", "Two."), ("elm", "Two.")], [])


LINES = st.lists(
    st.sampled_from(["From here", "From x 9:14", "Subject: y", "word", ""]), max_size=6
)


@given(st.lists(LINES.map(lambda lines: "\n".join(["A", *lines, "Z"])), min_size=1, max_size=4))
def test_any_bodies_are_read_back_from_an_mbox(tmp_path_factory, bodies):
    path = tmp_path_factory.mktemp("mail") / "a.mbox"
    filled(mailbox.mbox(path), [f"From: {n}@x\n\n{body}\n" for n, body in enumerate(bodies)])
    assert [text for _, text in texts(path)[0]] == bodies


def test_messages_are_found_across_the_blocks_of_a_large_mbox(tmp_path, monkeypatch):
    monkeypatch.setattr("samehand.formats.documents.mailbox._BLOCK_BYTES", 70_001)
    bodies = [f"{number} " + "word " * 37 * number + "end" for number in range(100, 140)]
    filled(mailbox.mbox(tmp_path / "a.mbox"), [f"From: a@x\n\n{body}\n" for body in bodies])
    assert [text for _, text in texts(tmp_path)[0]] == bodies
