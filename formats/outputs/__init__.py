"""Each job's output files, with its figures and its HTML page."""
