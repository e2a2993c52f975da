"""Tries the verifier on problems like one case, built from the reference, with known answers."""
