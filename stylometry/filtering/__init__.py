"""Finds what cleaned texts share with others, and non-prose, so that neither is measured."""
