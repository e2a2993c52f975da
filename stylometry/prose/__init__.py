"""Finds shared text and non-prose, so that only the author's own prose is measured."""
