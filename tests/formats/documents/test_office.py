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
