"""Rebuilds the shipped model from texts by author. `rebuild` has the steps in order."""
