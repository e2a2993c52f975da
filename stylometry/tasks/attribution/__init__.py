"""Ranks candidate authors for a questioned text."""
