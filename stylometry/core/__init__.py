"""The records, errors and interfaces that every other folder builds on."""
