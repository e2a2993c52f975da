"""Moved to `samehand.stylometry.training.models`."""

from samehand.stylometry.training.models import Label, train

__all__ = ["Label", "train"]
