"""Finds what is not prose, in one text at a time and whatever its line breaks."""
