"""Samples and stores the reference texts, and has the linear algebra of the baseline methods."""
