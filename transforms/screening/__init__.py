"""The stages of a screening."""
