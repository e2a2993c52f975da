import textwrap
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.formats.documents import decode_document, eml
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.text.cleaning import CleaningSettings, clean

OWN, MORE = "The pump is mended.", "The gate can wait."


def mail(content, kind="text/plain", sender="clerk@example.org"):
    head = f"From: {sender}\nMIME-Version: 1.0\nContent-Type: {kind}\n\n".encode()
    return head + (content.encode() if isinstance(content, str) else content)


def multipart(kind, *parts, boundary=b"b"):
    inner = b"".join(b"--%b\n%b\n" % (boundary, part) for part in parts) + b"--%b--\n" % boundary
    return mail(inner, f"multipart/{kind}; boundary={boundary.decode()}")


def mbox(*messages):
    return b"".join(b"From x Mon Mar  3 09:14:00 2025\n" + each + b"\n\n" for each in messages)


def measured(data, name="a.eml"):
    return clean(decode_document(data, name).text, CleaningSettings())[0].replace("\n", " ")


PICTURE = mail("x", 'image/png; name="pump.png"')
APPLE = multipart(
    "mixed", mail(f"<p>{OWN}", "text/html"), PICTURE, mail(MORE, "text/html"), boundary=b"c"
)
BODIES = {
    "text round an attachment": multipart("mixed", mail(OWN), PICTURE, mail(MORE)),
    "an attachment first": multipart("mixed", PICTURE, mail(f"{OWN} {MORE}")),
    "mixed within alternative": multipart("alternative", mail(""), APPLE),
    "each form once": multipart("alternative", mail(f"{OWN} {MORE}"), APPLE),
    "a stub": multipart("alternative", mail("See HTML."), APPLE),
    "severed by Exchange": multipart(
        "mixed", mail(OWN), PICTURE, mail(MORE, "text/plain; name=ATT00001.txt")
    ),
    "a text file": multipart("mixed", mail(OWN), mail("No.", "text/plain; name=a.txt"), mail(MORE)),
    "an attached mail": multipart(
        "mixed", mail(OWN), mail(mail("No."), "message/rfc822"), mail(MORE)
    ),
    "related": multipart("related", mail(f"{OWN} [cid:a@b] {MORE}"), mail("No.", "text/html")),
    "signed": multipart("signed", mail(f"{OWN} {MORE}"), mail("No.")),
    "signed in place": mail(
        f"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n{OWN}\n{MORE}\n- -- \nClerk\n"
        "-----BEGIN PGP SIGNATURE-----\n\nabc\n-----END PGP SIGNATURE-----"
    ),
    "emlx": b"%d   \n%b<?xml?><plist/>" % (len(mail(f"{OWN} {MORE}")), mail(f"{OWN} {MORE}")),
    "UTF-16": mail(f"{OWN} {MORE}").decode().encode("utf-16"),
    "an mbox": mbox(mail(f"{OWN}\n\nSent from my iPhone"), mail(f"{MORE}\n\n> No.")),
}


@pytest.mark.parametrize("form", BODIES)
@pytest.mark.parametrize("name", ["a.eml", "a.txt"])
def test_all_of_the_body_is_read_once(form, name):
    if (form, name) != ("UTF-16", "a.txt"):
        assert measured(BODIES[form], name) == f"{OWN} {MORE}"
    if form not in ("UTF-16", "emlx"):
        assert measured(BODIES[form].replace(b"\n", b"\r\n"), name) == f"{OWN} {MORE}"


@pytest.mark.parametrize(
    "rest",
    [
        '<div class="gmail_quote"><div class="gmail_attr">On 3/3/25 9:14 X wrote:</div>'
        '<blockquote class="gmail_quote" style="border-left:1px">No.</blockquote></div>',
        '<hr><div id="divRplyFwdMsg"><b>Kutoka:</b> X</div><div>No.</div>',
        '<div style="border-top:solid"><p><b>Da:</b> X<br><b>Inviato:</b> 9:14<br></p></div><p>No.',
        '<div class="ydp12345678yahoo_quoted"><div>Siku moja X:</div><div>No.</div></div>',
        '<div class="moz-forward-container"><table><tr><th>Mada:<td>x</table>No.</div>',
        '<div class="gmail_signature"><div>keep the lane dry, and the rest will follow</div></div>',
        '<span class="gmail_signature_prefix">-- </span><br><div class="gmail_signature">X Y</div>',
    ],
)
def test_html_mail_is_cut_at_its_program_s_marks(rest):
    indented = f'<blockquote style="margin:0 0 0 40px;border:none">{MORE}</blockquote>'
    assert measured(mail(f"<div>{OWN}</div>{indented}{rest}", "text/html")) == f"{OWN} {MORE}"


@pytest.mark.parametrize(
    ("content", "parameters", "expected"),
    [
        ("It rose to \n > 5 feet.\n From then on", "", "It rose to > 5 feet. From then on"),
        ("The level:\n > 5 feet\n > 6 at noon", "", "The level: > 5 feet > 6 at noon"),
        ("Pump \nen \n haus", "; delsp=yes", "Pumpenhaus"),
        ("> Is it \n> mended? \nYes, \n>> Older\nit is.\n-- \nClerk", "", "Yes, it is."),
        ("Yes.\n\nOn 3/3/25 9:14, The \nParish \nOffice \nwrote:\n> Is it?", "", "Yes."),
    ],
)
def test_flowed_text(content, parameters, expected):
    assert measured(mail(content, f"text/plain; format=Flowed{parameters}")) == expected


def test_each_part_has_its_own_charset():
    turkish = mail("“Işığı aç”".encode("cp1254"), "text/plain; charset=iso-8859-9")
    greek = mail("ναι".encode("iso8859-7"), "text/plain; charset=ISO_8859-7")
    assert measured(multipart("mixed", turkish, greek)) == '"Işığı aç" ναι'


def test_an_attachment_is_named():
    (omission,) = decode_document(BODIES["text round an attachment"], "a.eml").left_out
    assert (omission.kind, omission.excerpts) == ("attachments", ("pump.png",))


def test_from_at_the_start_of_a_line_is_no_new_message():
    data = mbox(mail("One.\n\n>From here\n\nFrom there: 9:14 on\nand on"), mail("Two."))
    assert measured(data, "Sent") == "One. From here From there: 9:14 on and on Two."


def test_a_mailbox_gives_its_chief_sender_or_is_refused():
    other = mail("No.", sender="Other <other@example.org>")
    document = decode_document(mbox(mail(OWN), other, mail(MORE)), "a.mbox")
    assert document.text == f"{OWN}\n\n{MORE}"
    assert "only the messages from clerk@example.org" in document.warnings[0]
    with pytest.raises(InputError, match=r"several senders .*other@example"):
        decode_document(mbox(mail(OWN), other), "a.mbox")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (mail("-----BEGIN PGP MESSAGE-----\nabc"), "encrypted"),
        (multipart("mixed", mail("x", "application/pkcs7-mime")), "encrypted"),
        (mail("No parts", "multipart/mixed; boundary=b"), "parts are missing"),
        (mail("\n" * eml.MAX_LINES), "too many lines or parts"),
        (multipart("mixed", *[b""] * eml.MAX_PARTS), "too many lines or parts"),
        (mail("multipart/\n" * 5000), "too many lines or parts"),
        (mbox(*[b"From: a\n\nx"] * 10_001), "over 10,000 messages"),
    ],
    ids=range(7),
)
def test_an_unusable_mail_is_refused(data, message):
    with pytest.raises(InputError, match=f"^a.eml.*{message}"):
        decode_document(data, "a.eml")


WORDS = st.lists(st.sampled_from(["From", "the", "pümp", "=20", "--b", "e.g.,", "ναι"]), min_size=1)


@given(WORDS, st.sampled_from(["8bit", "base64", "quoted-printable"]), st.integers(5, 90))
def test_what_the_library_writes_is_read_back(words, transfer, width):
    message = EmailMessage()
    message.set_content(textwrap.fill(" ".join(words), width, break_on_hyphens=False), cte=transfer)
    message.add_attachment(b"No.", "application", "pdf", filename="a.pdf")
    assert decode_document(bytes(message), "a.eml").text.split() == words


@given(st.sampled_from(list(BODIES.values())), st.integers(0, 500), st.binary(max_size=4))
def test_a_damaged_mail_gives_text_or_a_refusal(data, at, other):
    try:
        text = decode_document(data[:at] + other + data[at + 2 :], "a.eml").text
    except InputError as error:
        assert str(error).startswith("a.eml")
    else:
        assert text.encode().decode() == text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_bare_separator_parts_messages(read, line_end):
    box = "".join(f"From \nFrom: a@example.org\nSubject: x\n\n{n}.\n\n" for n in ("One", "Two"))
    assert read(box.replace("\n", line_end), "a.mbox").text == "One.\n\nTwo."


def test_an_apple_mail_folder_is_read_without_its_index(write, capsys):
    from samehand.pipeline.cli.main import main

    box = "From a@example.org Mon Mar  3 09:14:00 2025\nFrom: a@example.org\n\nOne more.\n"
    root = write({"Sent.mbox/mbox": box, "Sent.mbox/table_of_contents": b"\0\r\xbb\xa0\0\0" * 9})
    assert main(["read", f"{root}/Sent.mbox"]) == 0
    assert "One more." in capsys.readouterr().out


def test_other_senders_are_counted_but_not_quoted():
    quoting = "<p>A private matter.</p><blockquote type=cite>An older secret.</blockquote>"
    other = mail(quoting, "text/html", "other@example.org")
    document = decode_document(mbox(mail(OWN), other, mail(MORE)), "a.mbox")
    assert sum(document.omitted.values()) == 6
    assert not any(each.excerpts for each in document.left_out)
