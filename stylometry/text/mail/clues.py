"""Patterns for mail addresses, dates and times, in any language."""

import re

ADDRESS = re.compile(r"\w@\w|<[\w.+-]{1,64} at [\w.-]+>")
TIME = re.compile(r"(?<![\d:])[0-2]?\d[:h][0-5]\d(?!\d)|\b(?:kl|klo)\.? [0-2]?\d\.[0-5]\d")
DATE = re.compile(
    r"(?<!\d)(?:199\d|20\d\d|\d\d?[./-]\d\d?[./-]\d\d)(?!\d)",
)
"""A year in which there was mail, or a date in figures."""
LONGEST_LINE = 400
"""A longer line is prose, and no rule looks at it."""
