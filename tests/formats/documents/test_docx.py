import pytest

from samehand.formats.documents import decode_document
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def test_word_s_tracked_changes_are_accepted(docx):
    body = (
        f"<w:p><w:pPr><w:tabs><w:tab/></w:tabs><w:rPr><w:del/></w:rPr></w:pPr>{run('A ')}</w:p>"
        f"<w:p><w:del><w:r><w:delText>dull</w:delText></w:r></w:del><w:ins>{run('well')}</w:ins>"
        f"<w:r><w:noBreakHyphen/></w:r><w:hyperlink>{run('made')}</w:hyperlink>"
        f"<w:moveFrom>{run(' old')}</w:moveFrom>{run(' hidden', '<w:vanish/>')}"
        f"<w:r><w:instrText>PAGE</w:instrText></w:r><w:moveTo>{run(' chair.')}</w:moveTo></w:p>"
        f"<w:tbl><w:tr><w:tc><w:p>{run('A cell.')}</w:p></w:tc></w:tr></w:tbl>"
    )
    assert decode_document(docx(body), "a.docx").text == "A well-made chair.\n\nA cell."


def test_word_s_quotation_styles_are_known_by_name_and_descent(docx):
    styles = (
        '<w:style w:styleId="Zitat"><w:name w:val="Quote"/></w:style>'
        '<w:style w:styleId="Mine"><w:name w:val="Mine"/><w:basedOn w:val="Zitat"/></w:style>'
    )
    quoted = f'<w:p><w:pPr><w:pStyle w:val="Mine"/></w:pPr>{run("Theirs.")}</w:p>'
    own = f"<w:p>{run('Ours.')}</w:p>"
    assert decode_document(docx(own + quoted, styles), "a").text == "Ours.\n\n> Theirs."
    assert decode_document(docx(quoted, styles), "a").text == "Theirs."


def test_locked_swollen_and_self_expanding_files_are_refused(docx, odt, zipped, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_PART_BYTES", 1000)
    cases = {
        "password": odt("", manifest="<encryption-data/>"),
        "unpacked: is over the limit": docx("<w:p/>" * 1000),
        "damaged": zipped({"word/document.xml": '<!DOCTYPE d [<!ENTITY e "x">]><d>&e;</d>'}),
    }
    for message, data in cases.items():
        with pytest.raises(InputError, match=message):
            decode_document(data, "a")


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def mark(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def field(instruction, result, inside=""):
    code = "".join(f"<w:r><w:instrText>{piece}</w:instrText></w:r>" for piece in instruction)
    return mark("begin") + code + inside + mark("separate") + result + mark("end")


def style(id, properties, more=""):
    return f'<w:style w:styleId="{id}">{more}<w:rPr>{properties}</w:rPr></w:style>'


def alternatives(needs, choice, fallback):
    return (
        f'<mc:AlternateContent><mc:Choice Requires="{needs}">{choice}</mc:Choice>'
        f"<mc:Fallback>{fallback}</mc:Fallback></mc:AlternateContent>"
    )


STYLES = (
    style("Hid", "<w:vanish/>")
    + style("Heir", "", '<w:basedOn w:val="Hid"/>')
    + style("Shown", '<w:vanish w:val="0"/>', '<w:basedOn w:val="Hid"/>')
    + style("Ring", "", '<w:basedOn w:val="Ring"/>')
    + style("Cap", "", '<w:pPr><w:framePr w:dropCap="margin"/></w:pPr>')
    + style("Entry", "", '<w:name w:val="toc 1"/>')
)
WHITE = '<w:color w:val="FFFFFF"/>'
NO = run("no")


@pytest.mark.parametrize(
    "unread",
    [
        run("no", '<w:rStyle w:val="Heir"/>'),
        run("no", WHITE),
        run("no", '<w:color w:val="FF0000"/><w:shd w:val="clear" w:fill="FE0101"/>'),
        run("no", '<w:sz w:val="2"/>'),
        field([" PA", "GE "], NO),
        field(["ADDIN ZOTERO_ITEM {}"], NO),
        field(["REF _Ref1"], field(["HYPERLINK x"], NO)),
        f'<w:fldSimple w:instr=" DATE ">{NO}</w:fldSimple>',
        f"<w:sdt><w:sdtPr><w:citation/></w:sdtPr><w:sdtContent>{NO}</w:sdtContent></w:sdt>",
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{NO}</w:sdtContent></w:sdt>",
        f"<w:r><w:ruby><w:rt>{NO}</w:rt></w:ruby></w:r>",
    ],
)
def test_what_word_hides_or_generates_is_left_out_and_counted(read, docx, unread):
    document = read(docx(paragraph(run("It is so ") + unread + run(".")), STYLES))
    assert (document.text, sum(document.omitted.values())) == ("It is so.", 1)


@pytest.mark.parametrize(
    "shown",
    [
        paragraph(run("Seen.", '<w:rStyle w:val="Shown"/>')),
        paragraph(run("Seen.", '<w:rStyle w:val="Ring"/><w:webHidden/>')),
        paragraph(run("Seen.", '<w:rStyle w:val="Hid"/>') + NO, '<w:pStyle w:val="Hid"/>'),
        paragraph(run("Seen.", '<w:vanish w:val="false"/>') + NO, '<w:pStyle w:val="Heir"/>'),
        paragraph(run("Seen.", WHITE), '<w:shd w:val="clear" w:fill="000080"/>'),
        '<w:tbl><w:tblPr><w:tblStyle w:val="Grid"/></w:tblPr><w:tr><w:tc>'
        f"{paragraph(run('Seen.', WHITE))}</w:tc></w:tr><w:tr><w:tc><w:tcPr><w:vMerge/></w:tcPr>"
        f"{paragraph(NO)}</w:tc></w:tr></w:tbl>",
        paragraph(field(["HYPERLINK x"], run("Seen."))),
        paragraph(field(["IF "], run("Seen."), inside=field(["HYPERLINK x"], NO))),
        paragraph(mark("begin") + run("Seen.")),
        paragraph(field(["TOC"], f"{NO}</w:p><w:p>{NO}</w:p><w:p>") + run("Seen.")),
        paragraph(NO, '<w:pStyle w:val="Entry"/>') + paragraph(run("Seen.")),
        paragraph(run("Se"), "<w:rPr><w:vanish/></w:rPr>") + paragraph(run("en.")),
        paragraph(run("Se"), '<w:framePr w:dropCap="drop"/>') + paragraph(run("en.")),
        paragraph(run("Se"), '<w:pStyle w:val="Cap"/>') + paragraph(run("en.")),
        paragraph(run("S")) + paragraph(run("een.")),
        paragraph(alternatives("wps", run("Seen."), NO)),
        alternatives("other", paragraph(NO), paragraph(run("Seen."))),
    ],
)
def test_what_word_shows_is_read_once(read, docx, shown):
    assert read(docx(shown, STYLES)).text == "Seen."


def test_a_text_box_follows_its_paragraph_unless_it_repeats_the_body(read, docx):
    def box(text):
        content = f"<w:txbxContent>{paragraph(run(text))}</w:txbxContent>"
        both = f"<w:drawing>{content}</w:drawing>", f"<w:pict>{content}</w:pict>"
        return f"<w:r>{alternatives('wps', *both)}</w:r>"

    body = paragraph(
        run("The tide ") + box("Aside.") + box("“The tide was far out”") + run("was far out.")
    )
    document = read(docx(body))
    assert (document.text, document.omitted) == (
        "The tide was far out.\n\nAside.",
        {"text boxes": 5},
    )


def test_embedded_documents_are_read_in_their_place(read, docx):
    archive = (
        "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\n"
        "Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
        "<p>Caf=C3=A9.</p>\n--b--"
    )
    embedded = {
        "a.html": "<p>Café.<p hidden>no",
        "/word/a.mht": archive,
        "a.rtf": r"{\rtf1 Caf\'e9.}",
        "a.txt": "Café.".encode("utf-16"),
        "a.docx": docx(paragraph(run("Café."))),
    }
    body = paragraph(run("One.")) + '<w:altChunk r:id="aFChunk"/>' + paragraph(run("Two."))
    for part in embedded.items():
        assert read(docx(body, aFChunk=part)).text == "One.\n\nCafé.\n\nTwo."
    assert read(docx(body)).warnings[0].kind == "unread part"


def test_notes_headers_and_comments_are_reported(read, docx):
    part = "<a><p><t>Two wo</t><t>rds</t></p></a>"
    parts = {kind: (f"{kind}.xml", part) for kind in ("footnotes", "header", "comments")}
    omitted = read(docx(paragraph(run("Body.")), **parts)).omitted
    assert omitted == {"notes": 2, "headers and footers": 2, "comments": 2}


def test_a_body_in_a_quotation_style_under_plain_headings_is_the_authors(read, docx):
    styles = '<w:style w:styleId="B"><w:name w:val="Block Text"/></w:style>'
    body = paragraph(run("A heading")) + paragraph(run("My words."), '<w:pStyle w:val="B"/>')
    assert read(docx(body, styles)).text == "A heading\n\nMy words."
