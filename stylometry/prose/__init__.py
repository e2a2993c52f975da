"""Decides which words of a text are its author's own prose, and so get measured."""
