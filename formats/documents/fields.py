"""Word's fields, in .docx and RTF: which of them show the author's own words."""

from samehand.formats.documents import causes
from samehand.formats.documents.causes import Cause

# The result of any other field is computed, or copied from elsewhere in the document.
_TYPED = {"HYPERLINK", "FORMTEXT", "FILLIN", "QUOTE", "IF", "INCLUDETEXT", ""}
_LISTS = {"TOC", "TOA", "INDEX", "BIBLIOGRAPHY"}


def why_generated(instruction: str) -> Cause | None:
    """Why the result of a field such as ``PAGE \\* Arabic`` is left out; None if it is read."""
    kind = "".join(instruction.split(maxsplit=1)[:1]).upper()
    if kind in _TYPED:
        return None
    return causes.CONTENTS if kind in _LISTS else causes.FIELD
