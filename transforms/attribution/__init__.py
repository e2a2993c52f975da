"""The transforms that rank candidate authors."""
