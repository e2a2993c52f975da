"""Loads and validates configs, and resolves the model and the reference of a run."""
