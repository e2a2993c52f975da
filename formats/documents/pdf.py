"""PDF files with a text layer. PDFium gives the lines; ``page_layout`` makes prose of them."""

import contextlib
import ctypes
import math
import re
import threading
from collections.abc import Iterator
from typing import Any

from samehand.formats.documents.extraction import Extracted, Source, join_paragraphs
from samehand.formats.documents.page_furniture import Line, without_furniture
from samehand.formats.documents.page_layout import paragraphs
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError

_PDFIUM = threading.Lock()  # It is not thread-safe, and workers run bundles in threads.
# PDFium gives a hyphen at a line's end as \x02, with no line break after it.
_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd\ufffe]")
_NOTE_MARK = re.compile(r"(?<=\S)\d{1,3}(?!\d)")
_OCR = "run OCR on it (with ocrmypdf, for instance) or give the original document"


def recognises(data: bytes) -> bool:
    return data[:64].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def read(source: Source) -> Extracted:
    with _PDFIUM:
        pages, scanned = _read_pages(source)
    everything = "".join(line.text for page in pages for line in page)
    if scanned == len(pages) or not everything:
        raise InputError(f"{source.name}: is a scan or has no text layer; {_OCR}")
    unmapped = len(_UNMAPPED.findall(everything))
    if unmapped > 0.1 * len(everything):
        raise InputError(f"{source.name}: its fonts do not say which letters they draw; {_OCR}")
    text = join_paragraphs(paragraphs(without_furniture(pages)))
    text, lost = _UNMAPPED.subn("", text)
    warnings = []
    if scanned:
        warnings.append(f"{scanned} of {len(pages)} pages are pictures, and were not read")
    if lost > 0.001 * len(text):
        warnings.append(f"{lost} characters could not be read from the PDF's fonts")
    return Extracted(text, warnings=tuple(warnings))


def _read_pages(source: Source) -> tuple[list[list[Line]], int]:
    """Each page's lines, and how many pages are pictures with next to no text."""
    import pypdfium2

    pages, scanned = [], 0
    try:
        with contextlib.closing(pypdfium2.PdfDocument(source.data)) as document:
            if len(document) > limits.PDF_PAGES:
                raise InputError(f"{source.name}: has over {limits.PDF_PAGES:,} pages; split it")
            for page in document:
                pages.append(list(_lines(page.get_textpage(), pypdfium2.raw)))
                if sum(len(line.text) for line in pages[-1]) < 40:
                    scanned += any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
                page.close()
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError(
                f"{source.name}: is encrypted; save a copy with no password"
            ) from error
        raise InputError(f"{source.name}: is a damaged PDF; export it again") from error
    return pages, scanned


def _lines(page: Any, raw: Any) -> Iterator[Line]:
    # Character by character, since the indices of PDFium's page text differ from its boxes'.
    handle, code_at = page.raw, raw.FPDFText_GetUnicode
    text = "".join([chr(min(code_at(handle, at), 0x10FFFF)) for at in range(page.count_chars())])
    for found in _LINE.finditer(text):
        content = found[0].rstrip()
        first, last = found.start(), found.start() + len(content) - 1
        left, _, inner, _ = page.get_charbox(first, loose=True)
        outer, _, right, _ = page.get_charbox(last, loose=True)
        middle = first + len(content) // 2
        while text[middle].isspace():  # Spaces that PDFium adds have no font.
            middle += 1
        size, baseline = _size(handle, middle, raw), _baseline(handle, middle, raw)
        for mark in reversed(list(_NOTE_MARK.finditer(content))):
            if _baseline(handle, first + mark.start(), raw) > baseline + 0.2 * size:
                content = content[: mark.start()] + content[mark.end() :]
        content = content.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield Line(
            content.replace("\x02", "-"),
            min(left, outer),
            max(right, inner),
            baseline,
            size,
            _is_artifact(handle, middle, raw),
        )


def _baseline(handle: Any, index: int, raw: Any) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(handle, index, x, y)
    return y.value if math.isfinite(y.value) else 0.0


def _size(handle: Any, index: int, raw: Any) -> float:
    """As printed: many writers set a font of size 1 and scale it."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    return size if 1 < size < 1000 else 1.0


def _is_artifact(handle: Any, index: int, raw: Any) -> bool:
    """A tagged PDF says itself which text is a header, a footer or a watermark."""
    item = raw.FPDFText_GetTextObject(handle, index)
    name, length = (ctypes.c_ushort * 16)(), ctypes.c_ulong()
    for number in range(raw.FPDFPageObj_CountMarks(item) if item else 0):
        mark = raw.FPDFPageObj_GetMark(item, number)
        raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), length)
        if bytes(name)[: length.value] == "Artifact\0".encode("utf-16-le"):
            return True
    return False
