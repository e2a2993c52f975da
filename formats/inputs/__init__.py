"""Reads users' inputs: problem sets, corpora, truth files and answers."""
