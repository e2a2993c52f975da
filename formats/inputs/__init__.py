"""Reads problem sets, corpora, classes, posts, case files, feature tables and truth files."""
