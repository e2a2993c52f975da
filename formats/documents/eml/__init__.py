"""E-mail: what the sender typed, without headers, attachments or the messages it answers."""

from samehand.formats.documents.eml import outlook
from samehand.formats.documents.eml.reading import read, recognises

__all__ = ["outlook", "read", "recognises"]
