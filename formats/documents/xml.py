"""XML files: TEI, XHTML and flat OpenDocument are read, and every other kind is refused."""

import re

from samehand.formats.documents import html, odt, tei, xml_tree
from samehand.formats.documents.extraction import Extracted, MarkupBudget, SourceFile
from samehand.formats.storage.limits import one_line
from samehand.stylometry.core.errors import InputError

_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*+(?:<!--.*?-->\s*+)*+"
    rb"<(?:\?xml[\s-]|!DOCTYPE\s|TEI[\s>.]|teiCorpus|[\w:.-]++\s[^<>]*?\bxmlns[:=])",
    re.DOTALL,
)
_HEAD_BYTES = 4096


def recognises(data: bytes) -> bool:
    """Whether the bytes begin as XML does, in UTF-8 or UTF-16."""
    return _OPENING.match(data[:_HEAD_BYTES].replace(b"\0", b"")) is not None


def read(source: SourceFile) -> Extracted:
    """The text, by the reader for the root element."""
    decoded = html.decode(source)
    markup = decoded.text.lstrip("\ufeff \t\n").encode("utf-8", "replace")
    if html.recognises(markup):
        return html.read(source)
    budget = MarkupBudget(source.name)
    try:
        root = xml_tree.parse(markup, budget, "utf-8")
    except SyntaxError as error:
        raise InputError(
            f"{source.name}: is not well-formed XML ({one_line(error.msg)})"
        ) from error
    kind = xml_tree.tag(root)
    if kind in tei.ROOTS:
        return tei.read_tree(root, budget).decoded_as(decoded)
    if kind == "document" and odt.has_text(root):
        return odt.read_parts(source.name, root).decoded_as(decoded)
    if kind == "html" or root.tag.startswith("{http://www.w3.org/1999/xhtml}"):
        return html.read(source)
    raise InputError(
        f"{source.name}: is XML of an unknown kind (<{one_line(kind, 40)}>), in which the prose "
        "cannot be told from the rest; give it as TEI, HTML or plain text"
    )
