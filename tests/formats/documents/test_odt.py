import pytest

from samehand.formats.documents import decode_document


def test_opendocument_gives_its_body_alone(odt):
    body = (
        "<t:tracked-changes><t:p>deleted</t:p></t:tracked-changes><t:h>Title</t:h>"
        "<t:list><t:p>One<t:s/><t:span>two</t:span><t:note><t:p>note</t:p></t:note>"
        "<o:annotation><t:p>comment</t:p></o:annotation>.</t:p></t:list>"
        '<t:p t:style-name="P1">Theirs,<t:line-break/>too.</t:p>'
    )
    styles = '<s:style s:name="Quotations"/><s:style s:name="P1" s:parent-style-name="Quotations"/>'
    text = decode_document(odt(body, styles), "a.odt").text
    assert text == "Title\n\nOne two.\n\n> Theirs,\n> too."


STYLES = (
    '<s:style s:name="Hid" s:family="text"><s:text-properties t:display="none"/></s:style>'
    '<s:style s:name="Heir" s:family="text" s:parent-style-name="Hid"/>'
    '<s:style s:name="White" s:family="text"><s:text-properties s:color="#ffffff"/></s:style>'
    '<s:style s:name="Tiny" s:family="text"><s:text-properties s:font-size="2pt"/></s:style>'
    '<s:style s:name="Dark"><s:paragraph-properties s:background-color="#000080"/></s:style>'
    '<s:style s:name="Gone"><s:text-properties t:display="none"/></s:style>'
)


@pytest.mark.parametrize(
    "unread",
    [
        *(f'<t:span t:style-name="{name}">no</t:span>' for name in ("Heir", "White", "Tiny")),
        *(f"<t:{name}>no</t:{name}>" for name in ("date", "page-number", "bibliography-mark")),
        '<t:hidden-text t:is-hidden="true" t:string-value="no"/>',
        '<t:reference-mark-start t:name="ZOTERO_1"/>no<t:reference-mark-end t:name="ZOTERO_1"/>',
        "<t:note><t:note-citation>1</t:note-citation><t:note-body><t:p>no</t:p></t:note-body></t:note>",
    ],
)
def test_what_is_hidden_or_generated_is_left_out_and_counted(read, odt, unread):
    document = read(odt(f"<t:p>It is so {unread}.</t:p>", STYLES))
    assert (document.text, sum(document.omitted.values())) == ("It is so.", 1)


@pytest.mark.parametrize(
    "unread",
    [
        '<t:p t:style-name="Gone">no</t:p>',
        '<t:p>no<t:hidden-paragraph t:is-hidden="true"/></t:p>',
        '<t:section t:display="condition" t:is-hidden="true"><t:p>no</t:p></t:section>',
        "<t:illustration-index><t:index-body><t:p>no</t:p></t:index-body></t:illustration-index>",
        "<t:covered-table-cell><t:p>no</t:p></t:covered-table-cell>",
    ],
)
def test_hidden_and_generated_blocks_are_left_out(read, odt, unread):
    shown = '<t:p t:style-name="Dark"><t:span t:style-name="White">Seen.</t:span></t:p>'
    document = read(odt(unread + shown, STYLES))
    assert (document.text, sum(document.omitted.values())) == ("Seen.", 1)


def test_a_text_box_follows_its_paragraph(read, odt):
    box = "<d:frame><d:text-box><t:p>Aside.</t:p></d:text-box><s:title>no</s:title></d:frame>"
    assert read(odt(f"<t:p>One {box}line.</t:p>")).text == "One line.\n\nAside."


def test_a_flat_file_is_read_too(read):
    flat = '<?xml version="1.0"?><document><body><text><p>Flat.</p></text></body></document>'
    assert read(flat, "a.fodt").text == "Flat."


def test_typed_markup_is_removed_from_a_flat_file_as_from_a_packed_one(read, odt):
    line = "山《やま》と川《かわ》と海《うみ》と｜青空《あおぞら》［＃改ページ］"
    flat = f'<?xml version="1.0"?><document><body><text><p>{line}</p></text></body></document>'
    assert read(flat, "a.fodt").text == read(odt(f"<t:p>{line}</t:p>")).text == "山と川と海と青空"
