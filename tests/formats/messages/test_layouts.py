import json
from datetime import datetime

import pytest

from samehand.formats.documents import read_document
from samehand.formats.messages import Selection, find_export, read_messages
from samehand.formats.messages.records import date_order, read_time
from samehand.stylometry.core.errors import InputError

EVENING = datetime(2025, 3, 14, 21, 5)
MARK = "\u200e"


@pytest.fixture
def messages(storage, write):
    """The records of the export at one of these files' paths, or in their folder."""

    def read(files, name="", **options):
        export = find_export(storage, f"{write(files)}/{name}".rstrip("/"), Selection(**options))
        return list(read_messages(storage, export))

    return read


def written(messages):
    return [(each.sender, each.text) for each in messages if each.text]


def left_out(messages):
    return [(cause[0], words.strip()) for each in messages for cause, words in each.left_out]


@pytest.mark.parametrize(
    "stamp",
    [
        "14/03/2025, 21:05 - ",
        "3/14/25, 9:05\u202fPM - ",
        "14.03.25, 21:05 - ",
        "14/3/25 9:05 p.\xa0m. - ",
        "14/03/2025 à 21:05 - ",
        "14-03-2025 21:05 - ",
        "14.3.2025 klo 21.05 - ",
        "14/03/25 21.05 - ",
        "2025-03-14, 9:05 p.m. - ",
        "2025/3/14 下午9:05 - ",
        "2025. 3. 14. 오후 9:05 - ",
        "١٤\u200f/٣\u200f/٢٠٢٥، ٩:٠٥ م - ",
        "14/3/25, 9:05 μ.μ. - ",
        "[14/03/2025, 21:05:00] ",
        "[3/14/25, 9:05:00\u202fPM] ",
        "[14.03.25, 21:05:00] ",
        "[2025/3/14 下午9:05:00] ",
        "[21:05, 14/03/2025] ",
        "14/03/25, 21:05:00: ",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_whatsapp_in_each_locale(messages, stamp, encoding):
    chat = f"{stamp}Ann: one: two 🙂\r\n\r\nthree\r\n{stamp}\u202a+44 7700\u202c:\xa0four\r\n"
    found = messages({"chat.txt": chat.encode(encoding)})
    assert written(found) == [("Ann", "one: two 🙂\n\nthree"), ("+44 7700", "four")]
    assert {each.time for each in found} == {EVENING}


def test_what_android_wrote_is_left_out_and_what_looks_like_it_stays(messages):
    own = [
        "<3",
        "<_<",
        ">_< oops",
        "x < y and y > z",
        "this message was deleted by mistake",
        "ok <big grin>",
    ]
    own.append("try example.com (really good)")
    bodies = [
        "<Medien ausgeschlossen>",
        "IMG-20250314-WA0001.jpg (archivo adjunto)\nour view",
        "Diese Nachricht wurde gelöscht.",
        "later then <This message was edited>",
        "POLL:\nWhere?\nOPTION: Here (1 vote)\nOPTION: There (0 votes)",
        "location: https://maps.google.com/?q=1,2",
        "> their words\nmy answer",
        "she said\n[13/03, 10:00] Bo: pasted words",
        *own,
    ]
    lines = ['Bo changed the subject to "Friday: plans"', *(f"Ann: {body}" for body in bodies)]
    found = messages({"chat.txt": "".join(f"14/03/2025, 21:05 - {line}\n" for line in lines)})
    kept = ["our view", "later then", "my answer", "she said", *own]
    assert written(found) == [("Ann", text) for text in kept]
    assert [kind for kind, _ in left_out(found)] == [
        *("notices", "attachments", "attachments", "notices", "notices"),
        *("attachments", "attachments", "quotations", "quotations"),
    ]


def test_what_ios_marks_is_left_out_in_any_language(messages, zipped):
    stamp = "[14.03.25, 21:05:00]"
    chat = (
        f"{stamp} Klub: {MARK}Nachrichten und Anrufe sind verschlüsselt.\n"
        f"{MARK}{stamp} Ann: {MARK}Bild weggelassen\n"
        f"{MARK}{stamp} Ann: schau mal {MARK}Video weggelassen\n"
        f"{MARK}{stamp} Ann: Plan B.pdf • {MARK}2 Seiten {MARK}<Anhang: 01-Plan B.pdf>\n"
        f"{stamp} ~\u202fBo: gut {MARK}<Diese Nachricht wurde bearbeitet.>\n"
    )
    found = messages({"a.zip": zipped({"_chat.txt": chat, "01-Plan B.pdf": "%PDF"})}, "a.zip")
    assert written(found) == [("Ann", "schau mal"), ("Bo", "gut")]


@pytest.mark.parametrize(
    "text",
    [
        "14/03/2025, 21:05 - Went to the shop.\n15/03/2025, 09:00 - Stayed in.\n",
        "An essay\n\nShe wrote:\n14/03/2025, 21:05 - Ann: hello\n\nAnd then\nnothing\nhappened.\n",
    ],
)
def test_a_diary_or_a_quoted_message_is_no_chat(storage, write, text):
    assert read_document(storage, write({"a.txt": text}) + "/a.txt").text == text


def test_a_chat_in_another_kind_of_document_is_still_one(storage, write):
    page = "<html><p>14/03/2025, 21:05 - Ann: mine 14/03/2025, 21:06 - Bo: his</p></html>"
    path = write({"a.html": page}) + "/a.html"
    assert read_document(storage, path, messages=Selection("Ann")).text == "mine"


@pytest.mark.parametrize(
    ("dates", "order"),
    [
        ("03/04/25 13/04/25", "dmy"),
        ("04/03/25 04/13/25", "mdy"),
        ("11/03/25 02/04/25", "dmy"),
        ("03.04.25 04.04.25", "dmy"),
        ("25-03-14 25-03-15", "ymd"),
        ("03/04/25 04/04/25", None),
        ("13/04/25 04/43/25", None),
    ],
)
def test_the_order_of_dates_is_taken_from_all_of_them(dates, order):
    assert date_order(dates.split(), in_sequence=True) == order


@pytest.mark.parametrize(
    ("value", "time"),
    [
        ("2025-03-14T21:05:00+02:00", EVENING),
        (1741986300, EVENING),
        ("1741986300000", EVENING),
        (45730.878472222, EVENING),
        ("Fri Mar 14 21:05:00 +0000 2025", EVENING),
        ("3/14/2025 12:05 AM", EVENING.replace(hour=0)),
        ("03/04/2025 21:05", None),
        ("21:05", None),
        ("soon", None),
    ],
)
def test_times(value, time):
    assert read_time(value) == time


def telegram(id, name, text, **more):
    sent = {"type": "message", "date": "2025-03-14T21:05:00", "from": name, "from_id": id}
    return sent | {"text": text} | more


def test_telegram_as_json(messages):
    quote, bold = {"type": "blockquote", "text": "his words"}, {"type": "bold", "text": "so"}
    records = [
        {"type": "service", "actor": "Ann", "action": "pin_message", "text": ""},
        telegram("user1", "Ann", [quote, "not ", bold], reactions=[{"emoji": "👍", "count": 2}]),
        telegram("user1", "Ann", "news", forwarded_from=None),
        telegram("user2", None, "look", photo="photos/1.jpg"),
    ]
    chat = {"name": "Club", "type": "private_group", "messages": records}
    for export in (chat, {"about": "From Telegram", "chats": {"list": [chat]}}):
        found = messages({"result.json": json.dumps(export)})
        assert written(found) == [("Ann", "not so"), ("Deleted Account", "look")]
        assert found[1][1:3] == (EVENING, "Club")
        assert left_out(found) == [
            *(("notices", "pin_message"), ("quotations", "his words"), ("reactions", "👍 2")),
            *(("forwarded messages", "news"), ("attachments", "photo")),
        ]


def test_two_senders_of_one_name_are_kept_apart(storage, write):
    records = [telegram("user1", "Ann", "one"), telegram("user2", "Ann", "two words")]
    path = write({"result.json": json.dumps({"messages": records})}) + "/result.json"
    with pytest.raises(InputError, match=r"Ann \(user2\) \(2 words\), Ann \(user1\) \(1 word\)"):
        read_document(storage, path, messages=Selection("Ann"))
    assert read_document(storage, path, messages=Selection("user1")).text == "one"


def test_telegram_as_pages(messages):
    def page(*bodies):
        date = '<div class="pull_right date details" title="14.03.2025 21:05:00 UTC+01:00"></div>'
        opening = f'<div class="message default clearfix" id="message1"><div class="body">{date}'
        return "<html><body>" + "".join(f"{opening}{body}</div></div>" for body in bodies)

    ann, bo = '<div class="from_name">\nAnn\n</div>', '<div class="from_name">Bo</div>'
    first = page(
        f'{ann}<div class="reply_to details">In reply to</div><div class="text">a<br>b é</div>',
        f'<div class="forwarded body">{bo}<div class="text">news</div></div>',
        '<div class="text"><blockquote>his words</blockquote>mine</div>',
    )
    later = {f"messages{n}.html": page(f'{bo}<div class="text">{n}</div>') for n in (10, 2)}
    found = messages({"messages.html": first, **later})
    assert written(found) == [*(("Ann", "a\nb é"), ("Ann", "mine"), ("Bo", "2"), ("Bo", "10"))]
    assert left_out(found) == [("forwarded messages", "Bonews"), ("quotations", "his words")]
    assert {each.time for each in found} == {EVENING}


def test_slack(messages, zipped):
    def said(user, text, **more):
        return {"type": "message", "user": user, "text": text, "ts": "1741986300.000000", **more}

    day = [
        said("U1", "<@U1> has joined", subtype="channel_join"),
        said("U1", "&gt; his words\n<@U2> tea &amp; <https://a.example|cake> :tada:"),
        said("U2", "see", attachments=[{"is_share": True, "text": "news"}]),
        said("U3", "build passed", bot_id="B1", reactions=[{"name": "eyes"}]),
    ]
    users = [{"id": "U1", "profile": {"real_name": "Ann"}}, {"id": "U2", "name": "bo"}]
    files = {"users.json": json.dumps(users), "general/2025-03-14.json": json.dumps(day)}
    found = messages({"slack.zip": zipped(files)}, "slack.zip")
    assert written(found) == [("Ann", "@bo tea & cake :tada:"), ("bo", "see")]
    assert found[1][1:3] == (EVENING, "general")
    kinds = ["notices", "quotations", "forwarded messages", "reactions", "notices"]
    assert [kind for kind, _ in left_out(found)] == kinds


def test_a_discord_channel(messages):
    def said(kind, text, is_bot=False, **more):
        author, time = {"id": "1", "name": "ann", "isBot": is_bot}, "2025-03-14T21:05:00+01:00"
        return {"type": kind, "content": text, "author": author, "timestamp": time, **more}

    records = [
        said("Reply", "mine\n>>> his\nwords", attachments=[{"fileName": "a.png"}]),
        said("ChannelPinnedMessage", "Pinned a message."),
        said("Default", "beep", is_bot=True),
        said("Default", "", forwardedMessage={"content": "news"}),
    ]
    export = {"guild": {"name": "Club"}, "channel": {"name": "general"}, "messages": records}
    found = messages({"club.json": json.dumps(export)}, "club.json")
    assert written(found) == [("ann", "mine")]
    assert found[0][1:3] == (EVENING, "general")
    assert ("forwarded messages", "news") in left_out(found)
    with pytest.raises(InputError, match="export it as JSON"):
        messages({"club.txt": "=" * 62 + "\nGuild: Club\nChannel: general\n"}, "club.txt")


def test_a_discord_package(messages):
    row = {"ID": 1, "Timestamp": "2025-03-14 21:05:00", "Contents": "hi <:wave:12>"}
    found = messages(
        {
            "account/user.json": json.dumps({"id": "7", "username": "ann"}),
            "messages/c1/messages.json": json.dumps([row]),
            "messages/c2/messages.csv": "ID,Timestamp,Contents,Attachments\n2,2025-03-14,yo,\n",
        }
    )
    assert written(found) == [("ann", "hi :wave:"), ("ann", "yo")]


def test_an_sms_backup(messages):
    backup = """<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><smses count="5">
    <sms address="+447700900123" date="1741986300000" type="1" contact_name="Ann"
         body="hi&#10;there &#55357;&#56898;" />
    <sms address="07700 900123" date="1741986300000" type="2" body="mine" contact_name="Ann" />
    <sms address="07700900123" date="1741986300000" type="3" body="unsent" />
    <sms address="07700900123" date="1741986300000" type="1" body="Liked “mine”" />
    <mms address="07700900999~07700900123" date="1741986300000" msg_box="1" contact_name="Bo, Ann">
      <parts><part ct="application/smil" text="layout" /><part ct="image/png" text="null" />
        <part ct="text/plain" text="look" /></parts>
      <addrs><addr address="07700900999" type="151" /><addr address="07700900123" type="137" />
      </addrs></mms></smses>"""
    found = messages({"sms.xml": backup})
    assert written(found) == [("Ann", "hi\nthere 🙂"), ("me", "mine"), ("Ann", "look")]
    assert {each.time for each in found} == {EVENING}
    assert [kind for kind, _ in left_out(found)] == ["drafts", "reactions", "attachments"]
    with pytest.raises(InputError, match=r"sms\.xml: is not a whole SMS backup"):
        messages({"sms.xml": backup[:300]})


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl", "parquet"])
@pytest.mark.parametrize("heading", ["From", "account_id", "Sender Name", "Von"])
def test_a_table_of_messages(messages, table, kind, heading):
    said = [
        ("Ann", "one, two"),
        ("Bo", "RT @ann: one"),
        (None, "whose?"),
        ("Bo", "<Media omitted>"),
    ]
    records = [
        {heading: sender, "Date": "14/03/2025", "Time": "21:05", "Message": text}
        for sender, text in said
    ]
    columns = {"sender": "von"} if heading == "Von" else {}
    found = messages({f"a.{kind}": table(records, kind)}, f"a.{kind}", columns=columns)
    assert written(found) == [("Ann", "one, two")]
    assert found[0].time == EVENING
    kinds = ["forwarded messages", "unreadable rows", "attachments"]
    assert [kind for kind, _ in left_out(found)] == kinds


def test_a_name_that_is_spelt_in_two_ways_gets_a_warning(storage, write):
    path = write({"a.csv": "from,text\nAnn,one\nANN.,two\n"}) + "/a.csv"
    found = read_document(storage, path, messages=Selection("Ann"))
    assert found.text == "one"
    assert found.warnings == ("similar sender: 'ANN.' is not 'Ann', and was left out",)


def test_a_table_is_read_a_row_at_a_time(storage, write):
    path = write({"a.csv": "from,text\n" + "Ann,hello\n" * 50 + 'Bo,"never closed'}) + "/a.csv"
    stream = read_messages(storage, find_export(storage, path))
    assert next(stream).text == "hello"
    with pytest.raises(InputError, match="line 52"):
        list(stream)


def test_a_chat_that_was_exported_twice_counts_once(messages):
    line = "14/03/2025, 21:05 - Ann: ok\n"
    found = messages({"a.txt": line * 2, "b.txt": line * 2 + "15/03/2025, 08:00 - Ann: more\n"})
    assert [each.text for each in found] == ["ok", "ok", "more"]
