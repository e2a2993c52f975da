"""The default method, and the registry of all methods."""
