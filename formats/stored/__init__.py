"""What later releases must still open: models and re-evaluation states."""
