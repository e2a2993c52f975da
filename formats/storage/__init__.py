"""File access: local and bucket storage, zip archives, size limits, and atomic output folders."""
