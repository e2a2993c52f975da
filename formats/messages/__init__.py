"""Chats, SMS and posts as `Message` records, and one sender's messages as a text."""

from samehand.formats.messages.exports import Export, find_export, read_messages
from samehand.formats.messages.records import Message
from samehand.formats.messages.tables import Selection

__all__ = ["Export", "Message", "Selection", "find_export", "read_messages"]
