"""Paths, listings, archives, limits, and folders that are replaced whole."""
