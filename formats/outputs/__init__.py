"""The files that each job leaves in its output folder."""
