import pytest

from samehand.stylometry.core.errors import InputError


@pytest.mark.parametrize(
    "inside",
    [
        "It is so<note>no</note>.",
        'It is so <ref type="noteAnchor" target="#n">1</ref>.',
        "It <choice>\n <sic>si</sic>\n <corr>is</corr>\n</choice> so.",
        "It i<choice><reg>s</reg><orig>z</orig></choice> so.",
        "It <choice><abbr>i.</abbr><expan>i<am>.</am><ex>s</ex></expan></choice> so.",
        "It <choice><unclear>is</unclear><unclear>as</unclear></choice> so.",
        "It <app><rdg>was</rdg><lem>is</lem><note>no</note></app> so.",
        "It <app><rdg>is</rdg><rdg>was</rdg></app> so.",
        "It <app><rdg>was</rdg><rdgGrp><lem>is</lem><rdg>iz</rdg></rdgGrp></app> so.",
        'It is<app from="#a"><lem>is</lem><rdg>was</rdg></app> so.',
        "It <subst> <del>was</del> <add>is</add> </subst> so.",
        "It i<supplied>s</supplied> <supplied>not</supplied> so <supplied>now</supplied>.",
        'It is <add resp="#editor">not</add> so.',
        'It i-\n <lb break="no"/>\n s<lb/>s<pb n="2"/>o.',
        'It i¬<lb/>s <fw type="catch">so</fw><pb/><fw type="header">A Head</fw> so.',
        "It is<gap><desc>a blot</desc></gap>so<figure><figDesc>no</figDesc></figure>.",
        "<s>\n<w>It</w>\n<w>is</w>\n<w>so</w>\n<pc>.</pc>\n</s>",
        "<w>It</w><w>is</w><w>so</w><pc>.</pc>",
        "It <!-- no -->is <?pi no?><hi>s</hi>o.",
    ],
)
def test_a_paragraph_gives_its_reading_text(read, tei, inside):
    assert read(tei(f"<p>{inside}</p>")).text == "It is so."


def test_all_but_the_body_is_left_out_and_counted(read, tei):
    body = '<div><head>One</head><p>Text.</p></div><div type="notes"><p>no</p></div>'
    document = read(tei(body, front="<front><titlePage>A Title Page</titlePage></front>"))
    assert document.text == "One\n\nText."
    assert document.omitted == {"metadata": 2, "front and back matter": 3, "notes": 1}


def test_a_play_gives_its_speeches(read, tei):
    speech = "<sp><speaker>Cook</speaker><l>Come in,</l><l>and<stage>aside</stage>sit.</l></sp>"
    scene = f"<div><head>Act I</head><stage>A kitchen.</stage>{speech}{speech}</div>"
    assert read(tei(scene)).text == "Come in,\nand sit.\n\nCome in,\nand sit."
    assert read(tei(f"<p>They played:</p>{speech}")).text == "They played:\n\nCome in,\nand sit."


def test_quotations_get_their_marks(read, tei):
    body = (
        "<epigraph><cit><quote>Theirs.</quote><bibl>no</bibl></cit></epigraph>"
        "<p><said>Yes,</said> she said, <q>“and</q> “<q>no</q>”.</p><quote><p>Theirs.</p></quote>"
    )
    assert read(tei(body)).text == "> Theirs.\n\n“Yes,” she said, “and “no”.\n\n> Theirs."


def test_an_older_file_s_entities_are_spelt_without_fetching_anything(read, tmp_path):
    (secret := tmp_path / "other.txt").write_text("no")
    subset = f'<!ENTITY own "caf&#233;"><!ENTITY file SYSTEM "{secret.as_uri()}">'
    body = "<text><body><p>A &own;&mdash;yes&file;.</p></body></text>"
    document = read(f'<!DOCTYPE TEI.2 SYSTEM "tei2.dtd" [{subset}]><TEI.2>{body}</TEI.2>')
    assert (document.text, document.warnings[0].kind) == ("A café—yes.", "unread part")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1"])
def test_tei_is_known_in_any_encoding_and_under_any_name(read, tei, encoding):
    label = encoding.removesuffix("-sig")
    markup = f'<?xml version="1.0" encoding="{label}"?>' + tei("<p>Un café.</p>").decode()
    assert read(markup.encode(encoding), "a.txt").text == "Un café."


def test_a_corpus_of_several_texts_gets_a_warning(read, tei):
    document = read(b"<teiCorpus>" + 2 * tei("<p>One.</p>") + b"</teiCorpus>")
    assert (document.text, document.warnings[0].kind) == ("One.\n\nOne.", "several texts")


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        ("<article><p>Text.</p></article>", "a.xml", r"unknown kind \(<article>\)"),
        ('<?xml version="1.0"?><rss/>', "a.txt", "unknown kind"),
        ('<svg xmlns="urn:svg"/>', "a", "unknown kind"),
        ("<TEI><text><p>Text.</text></TEI>", "a.xml", "not well-formed.*line 1"),
        ("<TEI><teiHeader/></TEI>", "a.xml", "no <text>"),
    ],
)
def test_other_xml_is_refused(read, data, name, message):
    with pytest.raises(InputError, match=f"^{name}: .*{message}"):
        read(data, name)
