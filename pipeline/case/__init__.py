"""Verification without Beam, and the reports on one case of verify, attribute or screen."""
