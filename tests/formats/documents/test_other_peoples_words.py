"""A tutor's tracked changes and comments are not measured as the student's."""

import io
import zipfile

import pytest

OWN = "We walked to the weir and back before it got dark."
CORE = "<p><creator>{}</creator></p>"


def run(text, name="t"):
    return f'<w:r><w:{name} xml:space="preserve">{text}</w:{name}></w:r>'


@pytest.fixture
def revised(docx, odt, zipped):
    """A file by ``author``, in which ``reviser`` made "was nice" into "proved delightful"."""

    def packed(data, name, content):

        with zipfile.ZipFile(io.BytesIO(data)) as old:
            return zipped({part: old.read(part) for part in old.namelist()} | {name: content})

    def as_docx(author, reviser):
        by = f'w:author="{reviser}"'
        body = (
            f"<w:p>{run(OWN + ' It ')}<w:del {by}>{run('was nice', 'delText')}</w:del>"
            f"<w:ins {by}>{run('proved delightful')}</w:ins>{run('.')}</w:p>"
        )
        return packed(docx(body), "docProps/core.xml", CORE.format(author))

    def as_odt(author, reviser):
        by = f"<o:change-info><o:creator>{reviser}</o:creator></o:change-info>"
        body = (
            f'<t:tracked-changes><t:changed-region t:id="d"><t:deletion>{by}<t:p>was nice</t:p>'
            f'</t:deletion></t:changed-region><t:changed-region t:id="i"><t:insertion>{by}'
            f"</t:insertion></t:changed-region></t:tracked-changes>"
            f'<t:p>{OWN} It <t:change t:change-id="d"/>'
            '<t:change-start t:change-id="i"/>proved delightful'
            '<t:change-end t:change-id="i"/>.</t:p>'
        )
        meta = f"<d><meta><initial-creator>{author}</initial-creator></meta></d>"
        return packed(odt(body), "meta.xml", meta)

    def as_rtf(author, reviser):
        return (
            rf"{{\rtf1{{\*\revtbl {{Unknown;}}{{{reviser};}}}}{{\info{{\author {author}}}}}{OWN} "
            r"It {\deleted\revauthdel1 was nice}{\revised\revauth1 proved delightful}.\par}"
        )

    def as_html(author, reviser):
        by = f'cite="mailto:{reviser.replace(" ", "%20")}"'
        return (
            f"<html><!--<o:Author>{author}</o:Author>--><p>{OWN} It <span class=msoDel>"
            f"<del {by}>was nice</del></span><ins {by}>proved delightful</ins>."
        )

    return {"docx": as_docx, "odt": as_odt, "rtf": as_rtf, "html": as_html}


KINDS = ["docx", "odt", "rtf", "html"]


@pytest.mark.parametrize("author", ["Student One", ""])
@pytest.mark.parametrize("kind", KINDS)
def test_another_person_s_changes_are_undone(read, revised, kind, author):
    document = read(revised[kind](author, "The Tutor"))
    assert document.text == f"{OWN} It was nice."
    assert document.omitted == {"other people's changes": 2}
    assert "those by The Tutor were undone" in document.warnings[0]


@pytest.mark.parametrize("kind", KINDS)
def test_the_writer_s_own_changes_are_accepted(read, revised, kind):
    document = read(revised[kind]("One, Student", "student one"))
    assert (document.text, document.warnings) == (f"{OWN} It proved delightful.", ())


def test_whoever_typed_it_all_with_tracking_on_is_the_writer(read, docx):
    cut = f'<w:del w:author="Tutor">{run(" Truly.", "delText")}</w:del>'
    body = f'<w:p><w:ins w:author="Student">{run(OWN)}{cut}</w:ins>'
    body += f'<w:ins w:author="Tutor">{run(" No.")}</w:ins></w:p>'
    assert read(docx(body)).text == f"{OWN} Truly."


def test_another_person_s_paragraph_breaks_moves_and_rows_are_undone(read, docx):
    def paragraph(content, mark=""):
        mark = mark and f'<w:pPr><w:rPr><w:{mark} w:author="T"/></w:rPr></w:pPr>'
        return f"<w:p>{mark}{content}</w:p>"

    row = '<w:tr><w:trPr><w:ins w:author="T"/></w:trPr><w:tc>{}</w:tc></w:tr>'
    body = [
        paragraph(f'<w:moveTo w:author="T">{run("Last. ")}</w:moveTo>{run("One ")}', "ins"),
        paragraph(run("sentence."), "del"),
        paragraph(f'{run(OWN)}<w:moveFrom w:author="T">{run(" Last.")}</w:moveFrom>'),
        f"<w:tbl>{row.format(paragraph(run('Mark: 62')))}</w:tbl>",
    ]
    assert read(docx("".join(body))).text == f"One sentence.\n\n{OWN} Last."


def test_google_docs_comments_and_notes_leave_its_web_page(read):
    page = (
        f'<html><body><p><span>{OWN}</span><sup><a href="#cmnt1" id="cmnt_ref1">[a]</a></sup>'
        '<sup><a href="#ftnt1" id="ftnt_ref1">[1]</a></sup></p><hr>'
        '<div><p><a href="#ftnt_ref1" id="ftnt1">[1]</a><span> In May.</span></p></div>'
        '<div>\n <p><a href="#cmnt_ref1" id="cmnt1">[a]</a><span>Which weir?</span></p>'
        "<p><span>And say why.</span></p></div>"
    )
    document = read(page)
    assert (document.text, set(document.omitted)) == (OWN, {"comments", "notes"})


def test_google_docs_comments_and_notes_leave_its_plain_text(read):
    export = (
        "It rained[a][b] all day.[1] He says “[a]fter the rain”.[c]\r\n________________ \r\n"
        "[1] In May.\r\n[a]Where?\r\nAnd when?\r\n[b]At home\r\n[c]Cite this."
    )
    document = read(export, "a.txt")
    assert document.text == "It rained all day. He says “[a]fter the rain”."
    assert document.omitted == {"comments": 7, "notes": 2}


@pytest.mark.parametrize(
    "text", ["Choose [a] or [b].\n[a] Stay.\n[b] Go.", "He says “[a]fter it”, and\n[a]fter that."]
)
def test_a_writer_s_own_bracketed_letters_stay(read, text):
    assert read(text, "a.txt").text == text
