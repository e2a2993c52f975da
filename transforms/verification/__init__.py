"""The transforms from a problem to its verdict."""
