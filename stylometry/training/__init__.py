"""Learns calibrations from labelled problems."""
