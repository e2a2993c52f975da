"""Picks the reader for a document, by its content first and then by its extension."""

import hashlib
import re
from collections.abc import Callable
from functools import cache

from samehand.formats.documents import (
    docx,
    eml,
    epub,
    html,
    latex,
    mailbox,
    markdown,
    odt,
    pdf,
    rtf,
    saved,
    tei,
    text,
    xml_tree,
)
from samehand.formats.documents.extraction import DocumentType, Extracted, MarkupBudget, SourceFile
from samehand.formats.messages import Selection, exports, pooling
from samehand.formats.parsing import decoding
from samehand.formats.storage import limits
from samehand.formats.storage.files import Storage
from samehand.formats.storage.limits import one_line
from samehand.formats.storage.listing import WORKBOOK_SUFFIXES, printable, suffix
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.omissions import words_by_kind
from samehand.stylometry.core.records import Document
from samehand.stylometry.core.registry import Registry

# --- XML files: TEI, XHTML and flat OpenDocument are read, and every other kind is refused

_XML_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*+(?:<!--.*?-->\s*+)*+"
    rb"<(?:\?xml[\s-]|!DOCTYPE\s|TEI[\s>.]|teiCorpus|[\w:.-]++\s[^<>]*?\bxmlns[:=])",
    re.DOTALL,
)
_HEAD_BYTES = 4096


def _is_xml(data: bytes) -> bool:
    """Whether the bytes begin as XML does, in UTF-8 or UTF-16."""
    return _XML_OPENING.match(data[:_HEAD_BYTES].replace(b"\0", b"")) is not None


def _read_xml(source: SourceFile) -> Extracted:
    """Picks the reader by the root element."""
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
        return (
            tei.read_tree(root, budget).decoded_as(decoded)._replace(may_have_inline_markup=False)
        )
    if kind == "document" and odt.has_text(root):
        return odt.read_parts(source.name, root).decoded_as(decoded)
    if kind == "html" or root.tag.startswith("{http://www.w3.org/1999/xhtml}"):
        return html.read(source)
    raise InputError(
        f"{source.name}: is XML of an unknown kind (<{one_line(kind, 40)}>), in which the prose "
        "cannot be told from the rest; give it as TEI, HTML or plain text"
    )


# --- Choosing a reader

DOCUMENT_TYPES = Registry(
    "document type",
    "samehand.documents",
    {
        "pdf": DocumentType((".pdf",), pdf.read, pdf.recognises, is_text=False),
        "epub": DocumentType((".epub",), epub.read, epub.recognises, is_text=False),
        "docx": DocumentType(
            (".docx", ".docm", ".dotx"), docx.read, docx.recognises, is_text=False
        ),
        "odt": DocumentType((".odt", ".ott"), odt.read, odt.recognises, is_text=False),
        "rtf": DocumentType((".rtf",), rtf.read, rtf.recognises, is_text=False),
        "html": DocumentType((".html", ".htm", ".xhtml"), html.read, html.recognises),
        "xml": DocumentType((".xml", ".tei", ".fodt"), _read_xml, _is_xml),
        "eml": DocumentType((".eml", ".emlx", ".mbox", ".mbx"), eml.read, eml.recognises),
        "msg": DocumentType((".msg",), eml.read, mailbox.is_outlook_message, is_text=False),
        "latex": DocumentType((".tex", ".ltx", ".latex", ".rnw"), latex.read, latex.recognises),
        "markdown": DocumentType((".md", ".markdown", ".rmd", ".qmd"), markdown.read),
        "text": DocumentType((".txt", ".text", ""), text.read),
    },
)


def is_document_name(path: str) -> bool:
    """Whether the extension is that of a document, including formats that are refused."""
    ending = suffix(path)
    is_read = any(ending in each.suffixes for each in DOCUMENT_TYPES.values())
    return is_read or ending in _UNSUPPORTED_SUFFIXES or ending[1:].isdigit()


def decode_document(data: bytes, name: str) -> Document:
    """Extracts a document from a file's bytes. ``name`` is for its extension and for errors."""
    name = printable(name)
    limits.check_size(name, len(data), limits.DOCUMENT_BYTES)
    found = _choose_reader(data, name)(SourceFile(data, name))
    if found.may_have_inline_markup:
        found = text.without_inline_markup(found, name)
    return Document(
        name,
        found.text,
        hashlib.sha256(data).hexdigest(),
        found.encoding,
        found.guessed,
        words_by_kind(found.left_out),
        (*found.warnings, *decoding.mojibake_warnings(found.text)),
        found.left_out,
        landmarks=found.landmarks,
    )


def read_document(storage: Storage, path: str, *, messages: Selection | None = None) -> Document:
    """Reads the document at ``path``; of a chat or a message table, the selected ``messages``.

    Raises ``InputError``, naming the file, if it cannot be read, or if it has several senders and
    none is selected.
    """
    if suffix(path) == saved.SUFFIX:
        return saved.parse(limits.read_limited(storage, path, limits.JSON_BYTES), path).document()
    data = None
    if suffix(path) not in exports.CONTAINER_SUFFIXES:
        data = limits.read_limited(storage, path, limits.DOCUMENT_BYTES)
    if data is None or exports.layout_of(data):
        export = exports.find_export(storage, path, messages)
        if export and not exports.unattached_texts(storage, export, is_document_name):
            return pooling.export_document(storage, export, messages or Selection())
    data = data or limits.read_limited(storage, path, limits.DOCUMENT_BYTES)
    return pooling.select_if_chat(decode_document(data, path), messages)


@cache
def _plugin_types() -> list[DocumentType]:
    return [DOCUMENT_TYPES[name] for name in DOCUMENT_TYPES if name not in DOCUMENT_TYPES.built_in]


def _choose_reader(data: bytes, name: str) -> Callable[[SourceFile], Extracted]:
    ending = suffix(name)
    # Another package's type may be a kind of XML or zip file, which would be refused below.
    for each in _plugin_types():
        if _matches_content(each, data) or (each.is_text and ending in each.suffixes):
            return each.read
    built_in = DOCUMENT_TYPES.built_in.values()
    by_suffix = next((t.read for t in built_in if t.is_text and ending in t.suffixes), None)
    by_content = next((t.read for t in built_in if _matches_content(t, data)), None)
    if by_content is None:
        _refuse_unsupported(data, name)
    # A fragment of a page looks like XML, but need not be well-formed.
    if by_content is _read_xml and by_suffix in (html.read, markdown.read) and b"<TEI" not in data:
        return by_suffix
    return by_content or by_suffix or text.read


def _matches_content(kind: DocumentType, data: bytes) -> bool:
    return kind.recognises is not None and kind.recognises(data)


_UNSUPPORTED_SUFFIXES = (".doc", ".pages", ".wpd")

_IMAGE = "is an image; run OCR on it and give the text"
_UNSUPPORTED = {
    decoding.OLE_SIGNATURE: "is an old Word .doc or another binary Office file; save it as .docx",
    decoding.ZIP_SIGNATURE: "is an archive, or a document in a format that is not read; give its "
    "text as .docx, .odt, PDF or plain text",
    b"\xffWPC": "is a WordPerfect file; save it as .docx",
    b"%!PS": "is PostScript; convert it to PDF",
    b"\x1f\x8b": "is compressed with gzip; unpack it",
    b"\x89PNG": _IMAGE,
    b"\xff\xd8\xff": _IMAGE,
    b"II*\0": _IMAGE,
    b"MM\0*": _IMAGE,
    b"GIF89a": _IMAGE,
    b"version https://git-lfs": "is a Git LFS pointer; fetch the file with git lfs pull",
}


def _refuse_unsupported(data: bytes, name: str) -> None:
    """Raises `InputError`, with advice, for an unsupported format such as an image."""
    for signature, advice in _UNSUPPORTED.items():
        if data.startswith(signature):
            if decoding.ENCRYPTED_OFFICE_MARKER in data:
                advice = "is protected by a password; save a copy without one"
            elif suffix(name) in WORKBOOK_SUFFIXES:
                advice = (
                    "is a workbook, and no columns for sender and text were found in it; name "
                    "them with --column, or give its text as .docx or plain text"
                )
            raise InputError(f"{name}: {advice}")
