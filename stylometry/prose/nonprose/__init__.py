"""Detects non-prose in a single text, without relying on its line breaks."""
