import pytest

from samehand.formats.documents import decode_document

WORD_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" '
    'xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape" '
    'xmlns:other="urn:example:other"'
)


@pytest.fixture(scope="session")
def read():
    def read(data, name="a"):
        return decode_document(data.encode() if isinstance(data, str) else data, name)

    return read


@pytest.fixture(scope="session")
def docx(zipped):
    """``parts`` maps the kind of each further part to its name and its content."""

    def docx(body, styles="", **parts):
        space = WORD_NAMESPACES
        links = "".join(
            f'<Relationship Id="{kind}" Type="urn:x/{kind}" Target="{name}"/>'
            for kind, (name, _) in parts.items()
        )
        return zipped(
            {
                "word/document.xml": f"<w:document {space}><w:body>{body}</w:body></w:document>",
                "word/styles.xml": f"<w:styles {space}>{styles}</w:styles>",
                "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>",
                **{f"word/{name.removeprefix('/word/')}": data for name, data in parts.values()},
            }
        )

    return docx


@pytest.fixture(scope="session")
def odt(zipped):
    def odt(body, styles="", manifest=""):
        space = (
            'xmlns:o="urn:office" xmlns:t="urn:text" xmlns:s="urn:style" xmlns:d="urn:drawing:1"'
        )
        content = f"<o:content {space}>{styles}<o:body><o:text>{body}</o:text></o:body></o:content>"
        return zipped({"content.xml": content, "META-INF/manifest.xml": f"<m>{manifest}</m>"})

    return odt


@pytest.fixture(scope="session")
def epub(zipped):
    """``pages`` maps each file's name to its body. The spine lists them all, unless given."""

    def epub(pages, spine=None, guide="", files=None, head=""):
        items = "".join(
            f'<item id="{name}" href="{name.replace(" ", "%20")}.xhtml" '
            f'media-type="application/xhtml+xml" properties="{name}"/>'
            for name in pages
        )
        spine = spine or "".join(f'<itemref idref="{name}"/>' for name in pages)
        book = f"<manifest>{items}</manifest><spine>{spine}</spine><guide>{guide}</guide>"
        page = f'<?xml version="1.0"?><html><head><title/>{head}</head><body>{{}}</body></html>'
        return zipped(
            {
                "META-INF/container.xml": '<c><rootfile full-path="b/book.opf"/></c>',
                "b/book.opf": f'<package xmlns="urn:opf">{book}</package>',
                **{f"b/{name}.xhtml": page.format(body) for name, body in pages.items()},
                **(files or {}),
            }
        )

    return epub


@pytest.fixture(scope="session")
def tei():
    def tei(body, front=""):
        header = "<teiHeader><title>An Edition</title></teiHeader>"
        text = f"<text>{front}<body>{body}</body></text>"
        return f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{header}{text}</TEI>'.encode()

    return tei


@pytest.fixture(scope="session")
def pdf():
    """A PDF in Courier. A page is a list of ``(text, x, y, size)`` or of drawing commands."""

    def draw(item):
        if isinstance(item, str):
            return item
        text, x, y, size = item
        return f"BT /F {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET"

    def pdf(*pages, trailer="", font="Courier"):
        font = f"<</Type/Font/Subtype/Type1/BaseFont/{font}/Encoding/WinAnsiEncoding>>"
        kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        ]
        for page in pages:
            content = "\n".join(map(draw, page))
            objects += [
                f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents {len(objects) + 2} 0 R"
                f"/Resources<</Font<</F {font}>>>>>>",
                f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
            ]
        body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
        return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()

    return pdf
