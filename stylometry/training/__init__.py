"""Fits calibrations and intervals to labelled problems. The model's own is `model.training`."""
