"""Rebuilds the shipped model, for ``samehand train``. `rebuild` has the steps in order."""
