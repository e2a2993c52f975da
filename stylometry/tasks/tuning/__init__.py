"""Searches the settings of the k-NN verifier."""
