"""The default method: what many hands taught, joined with what a reference shows."""
