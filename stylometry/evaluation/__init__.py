"""Metrics, cross-validation folds, labelled problems, and the validation of one case."""
