"""An HTML mail as the plain text that its sender's program would have written."""

import re

from samehand.formats.documents.html import visible_text
from samehand.stylometry.core.omissions import Omissions

_TAG = re.compile(r"<(/?)(blockquote|div|hr|span|pre|table)\b[^<>]{0,2000}+>", re.IGNORECASE)
# Outlook, Yahoo, Thunderbird and Zimbra put an earlier message below these, unmarked.
_EARLIER_MESSAGE = re.compile(
    r"""(?:id|class)=["']?(?:[\w-]++ )*(?:x_|ydp\w{8})*(?:divRplyFwdMsg|OLK_SRC_BODY_SECTION|"""
    r"mail-editor-reference-message-container|yahoo_quoted|moz-forward-container|zwchr)",
)
_SIGNATURE = re.compile(r"""(?:id|class)=["']?(?:gmail_signature|moz-signature|Signature)["' >]""")
# Gmail's button for indenting makes a blockquote too.
_INDENT = re.compile(r"border:\s?none", re.IGNORECASE)
_CITED = re.compile(r"type=.?cite|gmail_quote|border-left", re.IGNORECASE)
_SEPARATOR = "<p>-----Original Message-----</p>"
_SIGNATURE_STAND_IN = "\ue000"
_SIGNATURE_MARKS = re.compile(
    rf"(?:^--\s*)?(?:{_SIGNATURE_STAND_IN}\s*+(?:--\s*\n)?)+", re.MULTILINE
)


def plain_text(markup: str, name: str, omissions: Omissions) -> str:
    """Quotations get ``>``, and an earlier message or a signature gets its usual mark above it."""
    is_indent: list[bool] = []

    def rewritten(tag: re.Match[str]) -> str:
        if tag[2].lower() == "blockquote":
            if tag[1]:
                return "</div>" if is_indent and is_indent.pop() else tag[0]
            is_indent.append(bool(_INDENT.search(tag[0])) and not _CITED.search(tag[0]))
            return "<div>" if is_indent[-1] else tag[0]
        if _EARLIER_MESSAGE.search(tag[0]):
            return _SEPARATOR + tag[0]
        if not is_indent and _SIGNATURE.search(tag[0]):
            return f"<p>{_SIGNATURE_STAND_IN}</p>{tag[0]}"
        return tag[0]

    text = visible_text(_TAG.sub(rewritten, markup), name, always_mark=True, omissions=omissions)
    if text.startswith(_SIGNATURE_STAND_IN):  # The writer typed inside the signature's box.
        text = text[1:]
    return _SIGNATURE_MARKS.sub("-- \n", text)
