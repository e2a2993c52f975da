"""Ids on the lines of an answers or truth file, where a space parts an id from its value."""

import contextlib
import json
import re

from samehand.formats.parsing import tables

# What would break a line or drive a terminal; and what a reader would take for something else.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    r"""|^(?:[\s\u200b\ufeff"#,;{\[]|sep=|```|$)|[\s\u200b\ufeff,;|]\Z|[\s,;|]"?[YNyn-]"?\Z"""
)


def written_id(id: str) -> str:
    """The id itself; or, if a line could not hold it, the id as a JSON string."""
    return json.dumps(id) if _UNSAFE.search(id) else id


def read_id(written: str) -> str:
    """Undoes `written_id`, or else a spreadsheet's quotation marks."""
    if written.startswith('"'):
        with contextlib.suppress(ValueError):
            id: str = json.loads(written)
            if written_id(id) == written:
                return id
    return tables.unquote(written)
